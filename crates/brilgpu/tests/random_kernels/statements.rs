//! Random kernels that are valid and have no races.
//!
//! The output has a word for each item's last state, then for each size of element a region in
//! which an item owns two, and then cells that each take one kind of atomic.

use crate::expressions::{Generator, INPUT_WORDS};
use brilgpu_ir::Type;
use std::fmt::Write;

const ATOMICS: [&str; 8] = ["add", "sub", "smin", "smax", "umax", "or", "xor", "add"];
const PRIVATE_ELEMENTS: u64 = 8;

pub struct Case {
    pub seed: u64,
    pub source: String,
    pub groups: u64,
    pub items: [u64; 2],
    pub n: u64,
}

/// Who is sure to come to a statement together, of the items that have not returned.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Company {
    Nobody,
    Subgroup,
    Group,
}

#[derive(Clone, Copy)]
struct Place {
    company: Company,
    depth: u32,
    /// It is in a loop that items may leave one by one.
    may_break: bool,
}

struct Writer {
    g: Generator,
    items: u64,
    all_items: u64,
    subgroup_size: Option<u64>,
    has_barriers: bool,
    /// Of the private array and the shared one.
    elements: [Type; 2],
    /// How each region of the output is indexed.
    layouts: [u32; 4],
    names: u32,
}

impl Case {
    pub fn new(seed: u64, most_statements: u32, widest_subgroup: Option<u64>) -> Self {
        use Type as T;
        let mut g = Generator {
            rng: fastrand::Rng::with_seed(seed),
            types: vec![T::I32],
            counters: Vec::new(),
            helpers: Default::default(),
        };
        for _ in 0..2 {
            let ty = g.pick(&[
                T::BOOL,
                T::CHAR,
                T::I8,
                T::I16,
                T::INT,
                T::INT,
                T::F16,
                T::BF16,
                T::F32,
                T::F32,
                T::FLOAT,
            ]);
            g.types.extend((!g.types.contains(&ty)).then_some(ty));
        }
        let (items, groups, n) = (
            [g.pick(&[1, 3, 7, 8, 16, 20, 33, 64]), g.pick(&[1, 1, 1, 2, 3])],
            g.rng.u64(1..4),
            g.rng.u64(..9),
        );
        let wanted = g.pick(&[2, 4, 8, 16, 32, 32, 64]);
        let subgroup_size =
            widest_subgroup.map(|most| most.min(wanted)).filter(|_| g.rng.u32(..3) == 0);
        let (has_barriers, elements, layouts) =
            (g.rng.bool(), [(); 2].map(|()| g.any_type()), [(); 4].map(|()| g.rng.u32(..3)));
        let size = items[0] * items[1];
        let writer = Writer {
            g,
            items: size,
            all_items: size * groups,
            subgroup_size,
            has_barriers,
            elements,
            layouts,
            names: 0,
        };
        Self { seed, source: writer.kernel(most_statements), groups, items, n }
    }

    pub fn output_words(&self) -> u64 {
        9 * self.groups * self.items[0] * self.items[1] + ATOMICS.len() as u64
    }

    pub fn input(&self) -> impl Iterator<Item = u64> {
        let mut rng = fastrand::Rng::with_seed(!self.seed);
        (0..INPUT_WORDS).map(move |_| rng.u64(..) >> [0, 0, 40, 60][rng.usize(..4)])
    }

    /// A program in the form of `tests/kernels`, which prints a hash of the output.
    pub fn as_test(&self, source: &str, expected: &[u64]) -> String {
        let hash =
            expected.iter().fold(0u64, |hash, &word| hash.wrapping_mul(31).wrapping_add(word))
                as i64;
        let Self { groups, items: [x, y], n, seed, .. } = self;
        let (words, input) = (
            self.output_words(),
            self.input().map(|word| format!(" {word:#x}")).collect::<String>(),
        );
        format!(
            ";;; From the seed {seed}.\n;;;\n;;; OUT: {hash}\n\n{source}(data input (ptr.global int) (){input})\n
(function main ()
  (let ((host (alloc int {words})) (out (alloc.device int {words})) (hash 0))
    (mem.fill host 0 {words})
    (copy out host {words})
    (launch.2d k {groups} 1 {x} {y} input out {n})
    (copy host out {words})
    (for (i 0 {words}) (set! hash (+ (* hash 31) (at host i))))
    (print hash)
    (free host)
    (free out)))\n"
        )
    }
}

impl Writer {
    fn kernel(mut self, most_statements: u32) -> String {
        let ([own, shared], items) = (self.elements, self.items);
        let mut head = format!(
            "(me (+ (local_id.x i32) (* (local_size.x i32) (local_id.y i32)))) (id (+ me (* {items} (group_id.x i32))))
             (u (+ n (group_id.x i32))) (own (alloc.private {own} {PRIVATE_ELEMENTS})) (tile (alloc.shared {shared} {items}))"
        );
        for ty in self.g.types.clone() {
            _ = write!(head, "\n(a.{ty} {}) (b.{ty} {})", self.g.fresh(ty, 0), self.g.fresh(ty, 0));
        }
        let mut body =
            self.subgroup_size.map_or(String::new(), |size| format!("(subgroup.require {size})\n"));
        _ = writeln!(
            body,
            "(for (i 0 {PRIVATE_ELEMENTS}) (set! (at own i) a.{own})) (set! (at tile me) b.{shared})"
        );
        let count = self.g.rng.u32(2..most_statements + 1);
        body += &self.block(count, Place { company: Company::Group, depth: 3, may_break: false });
        if self.has_barriers && self.g.rng.u32(..4) == 0 {
            // Items meet at this barrier in different iterations, and leave one by one.
            let (rounds, step) = (self.g.within(4, 1), self.assignment());
            _ = writeln!(
                body,
                "(for (i 0 {rounds}) (when {} (barrier) (continue)) {step})",
                self.g.expression(Type::BOOL, 1)
            );
        }
        let finish = self.finish();
        let helpers: String = self.g.helpers.values().map(|helper| format!("{helper}\n")).collect();
        format!(
            "(kernel k ((in (ptr int)) (out (ptr int)) (n i32))\n(let ({head})\n{body}{finish}))\n{helpers}"
        )
    }

    fn finish(&mut self) -> String {
        let variables = self
            .g
            .types
            .clone()
            .into_iter()
            .flat_map(|ty| ["a", "b"].map(|name| (ty, format!("{name}.{ty}"))));
        let hash = variables.fold("(int u)".to_owned(), |hash, (ty, name)| {
            format!("(+ (* {hash} 33) {})", self.g.bits(ty, name))
        });
        format!("(set! (at out id) {hash})")
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn block(&mut self, count: u32, place: Place) -> String {
        (0..count).map(|_| self.statement(place) + "\n").collect()
    }

    fn inner(&mut self, place: Place) -> String {
        let count = self.g.rng.u32(1..4);
        self.block(count, Place { depth: place.depth - 1, ..place })
    }

    fn assignment(&mut self) -> String {
        let ty = self.g.any_type();
        format!("(set! {} {})", self.g.variable(ty), self.g.expression(ty, 2))
    }

    fn statement(&mut self, place: Place) -> String {
        let (is_together, may_nest) = (place.company == Company::Group, place.depth > 0);
        match self.g.rng.u32(..27) {
            0..=3 if may_nest => self.branch(place),
            4..=6 if may_nest => self.repetition(place),
            7 | 8 if may_nest && place.may_break => format!(
                "(when {} ({}))",
                self.g.expression(Type::BOOL, 1),
                self.g.word("break continue")
            ),
            9 if place.depth < 3 || self.g.rng.bool() => {
                let ty = self.g.any_type();
                let (condition, value) = (self.g.expression(Type::BOOL, 2), self.g.variable(ty));
                format!("(when {condition} (set! (at out id) {}) (return))", self.g.bits(ty, value))
            }
            10..=13 => self.access(),
            14 => self.atomic(),
            15 => self.tangle(is_together),
            16..=18 if is_together && self.has_barriers => self.across_the_group(),
            19..=21 if place.company >= Company::Subgroup && self.subgroup_size.is_some() => {
                self.across_lanes()
            }
            22 if is_together => format!("(set! u {})", self.g.uniform()),
            23 | 24 if may_nest => self.relay(place),
            _ => self.assignment(),
        }
    }

    /// A loop in which a variable's old value outlives its new one, perhaps across a barrier.
    fn relay(&mut self, place: Place) -> String {
        let (ty, end) = (self.g.any_type(), self.g.uniform());
        let wait =
            if place.company == Company::Group && self.has_barriers { "(barrier)" } else { "" };
        let (new, between) = (
            self.g.expression(ty, 2),
            self.statement(Place { depth: place.depth - 1, may_break: false, ..place }),
        );
        format!(
            "(for (round 0 (and {end} 3)) (let ((old a.{ty})) (set! a.{ty} {new}) {wait} {between} (set! b.{ty} old)))"
        )
    }

    /// An `i32` that is the same for as many as stay together.
    fn shared_by(&mut self, place: Place) -> (String, Place) {
        match self.g.rng.u32(..5) {
            0 | 1 => (self.g.uniform(), place),
            2 if self.subgroup_size.is_some() => {
                let company = if place.company == Company::Nobody {
                    place.company
                } else {
                    Company::Subgroup
                };
                ("(subgroup.id i32)".to_owned(), Place { company, ..place })
            }
            _ => (self.g.index(2), Place { company: Company::Nobody, ..place }),
        }
    }

    fn branch(&mut self, place: Place) -> String {
        let (value, place) = self.shared_by(place);
        let condition = match place.company {
            Company::Nobody => self.g.expression(Type::BOOL, 2),
            _ => format!("({} (and {value} 3) {})", self.g.word("< = >"), self.g.rng.u32(..3)),
        };
        match self.g.rng.bool() {
            true => format!("(when {condition}\n{})", self.inner(place)),
            false => format!(
                "(if {condition} (begin\n{}) (begin\n{}))",
                self.inner(place),
                self.inner(place)
            ),
        }
    }

    fn repetition(&mut self, place: Place) -> String {
        let ((value, place), counter) = (self.shared_by(place), self.name("i"));
        let end = if self.g.rng.u32(..4) == 0 {
            "(the i32 3)".to_owned()
        } else {
            format!("(and {value} 3)")
        };
        let may_break = place.company == Company::Nobody || self.g.rng.u32(..4) == 0;
        self.g.counters.push(counter.clone());
        let body = self.inner(Place {
            may_break,
            company: if may_break { Company::Nobody } else { place.company },
            ..place
        });
        self.g.counters.pop();
        format!("(for ({counter} 0 {end})\n{body})")
    }

    /// The address of an element of the output that only this item has.
    fn owned(&mut self, ty: Type) -> String {
        let (region, all) = (ty.size().ilog2() as usize, self.all_items);
        let which = if self.g.rng.bool() {
            self.g.word("0 1").to_owned()
        } else {
            format!("(and {} 1)", self.g.index(1))
        };
        let index = match self.layouts[region] {
            0 => format!("(+ id (* {which} {all}))"),
            1 => format!("(+ (* id 2) {which})"),
            _ => format!("(- {} id (* {which} {all}))", 2 * all - 1),
        };
        format!(
            "(ptradd (ptrcast (ptr {ty}) (ptradd out {})) {index})",
            all * (1 + 2 * region as u64)
        )
    }

    fn access(&mut self) -> String {
        let is_number = |ty: Type| ty.is_int() || ty.is_float();
        let (ty, choice) = (self.g.any_type(), self.g.rng.u32(..6));
        let own = format!("(ptradd own {})", self.g.within(PRIVATE_ELEMENTS, 1));
        let (ty, address) = match choice {
            0 | 1 if is_number(ty) => (ty, self.owned(ty)),
            2 => (self.elements[1], "(ptradd tile me)".to_owned()),
            3 if is_number(self.elements[0]) => {
                let (ty, condition) = (self.elements[0], self.g.expression(Type::BOOL, 1));
                (ty, format!("(select {condition} {} (ptrcast (ptr {ty}) {own}))", self.owned(ty)))
            }
            _ => (self.elements[0], own),
        };
        if self.g.rng.bool() {
            return format!("(set! {} (at {address}))", self.g.variable(ty));
        }
        let value = self.g.expression(ty, 2);
        format!("(set! (at {address}) {})", self.g.tame(ty, value))
    }

    /// What it finds depends on the order, so that is dropped.
    fn atomic(&mut self) -> String {
        let cell = self.g.rng.usize(..ATOMICS.len());
        let ty =
            [Type::I32, Type::INT, Type::I32, Type::I16, Type::I32, Type::INT, Type::I32, Type::I8]
                [cell];
        let (element, value) = (self.g.within(8 / ty.size(), 1), self.g.index(2));
        format!(
            "(atomic.{} (ptradd (ptrcast (ptr {ty}) (ptradd out {})) {element}) ({ty} {value}))",
            ATOMICS[cell],
            9 * self.all_items + cell as u64
        )
    }

    fn across_the_group(&mut self) -> String {
        let (shared, ty) = (self.elements[1], self.g.integer_type());
        match self.g.rng.u32(..16) {
            0 => format!(
                "(set! {} (group.{}.{} {}))",
                self.g.variable(ty),
                self.g.word("reduce scan exscan"),
                self.g.word("add smax xor"),
                self.g.variable(ty)
            ),
            1 => format!(
                "(set! u (select (group.{} {}) u 3))",
                self.g.word("any all"),
                self.g.expression(Type::BOOL, 1)
            ),
            2..=5 => "(barrier)".to_owned(),
            _ => {
                let (value, other) = (self.g.expression(shared, 1), self.g.index(1));
                format!(
                    "(set! (at tile me) {value}) (barrier) (set! {} (at tile (urem {other} {}))) (barrier)",
                    self.g.variable(shared),
                    self.items
                )
            }
        }
    }

    fn across_lanes(&mut self) -> String {
        let (ty, size) = (self.g.any_type(), self.subgroup_size.unwrap());
        let is_masked = self.g.rng.u32(..3) == 0;
        let mask = if is_masked { " mask" } else { "" };
        let operation = match self.g.rng.u32(..5) {
            0 => format!("(set! {} (i32 (subgroup.ballot {}{mask})))", self.g.variable(Type::I32), self.g.expression(Type::BOOL, 1)),
            1 if ty.is_int() => {
                let (form, combine) = (self.g.word("reduce scan exscan"), self.g.word("add umin or"));
                format!("(set! {} (subgroup.{form}.{combine} {}{mask}))", self.g.variable(ty), self.g.variable(ty))
            }
            2 => format!("(set! a.i32 (select (subgroup.{} {}{mask}) a.i32 b.i32))", self.g.word("any all"), self.g.expression(Type::BOOL, 1)),
            _ => format!(
                "(let ((lane (int {})) (there (subgroup.ballot true{mask})))
                   (set! {} (subgroup.shuffle {} (select (= (and (lshr there lane) 1) 1) lane (subgroup.lane)){mask})))",
                self.g.within(size, 1),
                self.g.variable(ty),
                self.g.variable(ty)
            ),
        };
        if !is_masked {
            return operation;
        }
        format!(
            "(let ((joins {}) (mask (subgroup.ballot joins))) (when joins {operation}))",
            self.g.expression(Type::BOOL, 1)
        )
    }

    /// Blocks that jump among each other at random, and so make loops with several entries.
    fn tangle(&mut self, is_together: bool) -> String {
        let (name, blocks) = (self.name("tangle"), self.g.rng.u32(2..5));
        let waits = is_together && self.has_barriers && self.g.rng.bool();
        let mut text = format!(
            "(flat {name} ((x i32) (route i32)) -> i32\n(def zero i32 (const 0)) (def one i32 (const 1)) (def fuel i32 (const 5))\n"
        );
        for block in 0..=blocks {
            let [yes, no] = [(); 2].map(|()| self.g.rng.u32(1..=blocks));
            let wait = if waits && self.g.rng.bool() { "(barrier)" } else { "" };
            _ = writeln!(
                text,
                ".b{block} (def k i32 (const {})) (def x i32 ({} x k)) {wait} (def fuel i32 (sub fuel one)) (def more bool (gt fuel zero)) (br more .c{block} .done)
                 .c{block} (def bit i32 (and route one)) (def route i32 (lshr route one)) (def odd bool (eq bit one)) (br odd .b{yes} .b{no})",
                self.g.rng.u32(2..99),
                self.g.word("add mul xor")
            );
        }
        self.g.helpers.insert(name.clone(), text + ".done (ret x))");
        let route = if waits { self.g.uniform() } else { self.g.index(1) };
        format!(
            "(set! {} ({name} {} {route}))",
            self.g.variable(Type::I32),
            self.g.variable(Type::I32)
        )
    }
}
