//! Random expressions whose bits are the same on every device.
//!
//! Each type `T` has the variables `a.T` and `b.T`. `u` is the same throughout a group, `me` is the
//! item's number in its group, and `id` its number in the launch.

use brilgpu_ir::Type;
use std::collections::BTreeMap;

pub const INPUT_WORDS: u64 = 256;

pub struct Generator {
    pub rng: fastrand::Rng,
    /// Those that this kernel uses. The first is `i32`.
    pub types: Vec<Type>,
    /// Other `i32` variables that are in scope.
    pub counters: Vec<String>,
    pub helpers: BTreeMap<String, String>,
}

impl Generator {
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    pub fn any_type(&mut self) -> Type {
        self.pick(&self.types.clone())
    }

    pub fn integer_type(&mut self) -> Type {
        Some(self.any_type()).filter(|ty| ty.is_int()).unwrap_or(Type::I32)
    }

    pub fn variable(&mut self, ty: Type) -> String {
        format!("{}.{ty}", self.word("a b"))
    }

    pub fn constant(&mut self, ty: Type) -> String {
        match ty {
            Type::BOOL => self.word("true false").to_owned(),
            Type::CHAR => self.word("'a' 'é' '𝄞'").to_owned(),
            _ if ty.is_float() => {
                format!("(the {ty} {})", self.word("0.0 -0.0 1.0 -1.0 0.5 3.0 0.1 1000.0 inf"))
            }
            _ => {
                let (top, random) = (1u64 << (ty.bits() - 1), self.rng.u64(..));
                let bits =
                    self.pick(&[0, 1, 2, 3, 4, 7, 8, 15, 31, 32, u64::MAX, top, top - 1, random]);
                format!("(the {ty} {})", ty.repr().signed(ty.repr().wrap(bits)))
            }
        }
    }

    /// A float that is not a NaN, whose bits are unspecified. Anything else is left alone.
    pub fn tame(&mut self, ty: Type, value: String) -> String {
        if !ty.is_float() {
            return value;
        }
        let name = format!("tame.{ty}");
        self.helpers.insert(
            name.clone(),
            format!("(function {name} ((x {ty})) -> {ty} (select (= x x) x 2.5))"),
        );
        format!("({name} {value})")
    }

    /// As an `int`.
    pub fn bits(&mut self, ty: Type, value: String) -> String {
        match ty {
            Type::CHAR => format!("(char2int {value})"),
            _ if ty.is_float() => {
                format!("(int (bitcast {} {}))", integer_of(ty), self.tame(ty, value))
            }
            _ => format!("(int {value})"),
        }
    }

    /// An `i32` that is the same throughout a group.
    pub fn uniform(&mut self) -> String {
        let constant = self.rng.u32(..6);
        match self.rng.u32(..5) {
            0 => "n".to_owned(),
            1 => "(group_id.x i32)".to_owned(),
            2 => format!("({} u {constant})", self.word("add xor mul smin")),
            3 => format!("(i32 (at in {constant}))"),
            _ => "u".to_owned(),
        }
    }

    /// An `i32`, often with a regular step from item to item.
    pub fn index(&mut self, depth: u32) -> String {
        let constant = self.rng.i32(-3..9);
        match self.rng.u32(..if depth == 0 { 4 } else { 9 }) {
            0 | 1 => self
                .word("me id (local_id.x\ti32) (local_id.y\ti32) (global_id.x\ti32)")
                .replace('\t', " "),
            2 if !self.counters.is_empty() => {
                self.counters[self.rng.usize(..self.counters.len())].clone()
            }
            2 | 3 => self.uniform(),
            4 | 5 => format!(
                "({} {} {})",
                self.word("add add sub"),
                self.index(depth - 1),
                self.index(depth - 1)
            ),
            6 => format!(
                "({} {} {constant})",
                self.word("mul add xor or shl smax"),
                self.index(depth - 1)
            ),
            7 => format!(
                "({} {} {})",
                self.word("div rem udiv urem lshr"),
                self.index(depth - 1),
                constant.abs() + 1
            ),
            _ => self.expression(Type::I32, depth - 1),
        }
    }

    /// An index into that many elements, a power of two.
    pub fn within(&mut self, count: u64, depth: u32) -> String {
        let index = self.index(depth);
        match self.rng.u32(..4) {
            0 => format!("(sclamp {index} 0 {})", count - 1),
            1 => format!("(urem (int {index}) {count})"),
            _ => format!("(and {index} {})", count - 1),
        }
    }

    pub fn expression(&mut self, ty: Type, depth: u32) -> String {
        let (choice, below) =
            (self.rng.u32(..if depth == 0 { 4 } else { 16 }), depth.saturating_sub(1));
        match choice {
            0 => self.constant(ty),
            1..=3 if self.types.contains(&ty) => self.variable(ty),
            1..=3 if ty == Type::BOOL => self.condition(0),
            1..=5 => self.fresh(ty, below),
            6 => {
                let [yes, no] = [(); 2].map(|()| self.expression(ty, below));
                format!(
                    "({} {} {yes} {no})",
                    self.word("select if"),
                    self.expression(Type::BOOL, below)
                )
            }
            7 | 8 => self.conversion(ty, below),
            _ if ty == Type::BOOL => self.condition(below),
            _ if ty == Type::CHAR => self.conversion(ty, below),
            _ if ty.is_float() => self.float_arithmetic(ty, below),
            _ => self.integer_arithmetic(ty, below),
        }
    }

    /// Made of the input or of the item's place, and of no variable if `depth` is 0.
    pub fn fresh(&mut self, ty: Type, depth: u32) -> String {
        match ty {
            Type::BOOL => format!("(< {} {})", self.index(depth), self.rng.u32(..24)),
            Type::CHAR => format!("(int2char (int (and {} 0xfff)))", self.index(depth)),
            _ if self.rng.bool() => format!("({ty} {})", self.index(depth)),
            _ => format!("(at (ptrcast (ptr {ty}) in) {})", self.within(INPUT_WORDS, depth)),
        }
    }

    fn conversion(&mut self, to: Type, depth: u32) -> String {
        let from = self.any_type();
        let value = self.expression(from, depth);
        match (from.is_float(), to.is_float()) {
            _ if to == Type::BOOL => format!("(= (and {} 1) 0)", self.bits(from, value)),
            _ if to == Type::CHAR => format!("(int2char (and {} 0x7fff))", self.bits(from, value)),
            (true, true) if from != to && from.bits() == to.bits() => {
                format!("({to} (f32 {value}))")
            }
            (true, true) => format!("({to} {value})"),
            (true, false) if self.rng.bool() => {
                format!("({} {to} {value})", self.word("fptosi.sat fptoui.sat"))
            }
            (false, true) if from.is_int() => {
                format!("({} {to} {value})", self.word("sitofp uitofp"))
            }
            (false, false) if from.is_int() && from.bits() < to.bits() => {
                format!("({} {to} {value})", self.word("zext sext"))
            }
            _ => format!("({to} {})", self.bits(from, value)),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let ty = self.any_type();
        let [a, b] = [(); 2].map(|()| self.expression(ty, depth));
        match self.rng.u32(..5) {
            0 => format!("({} {} {})", self.word("< >= = ult"), self.index(depth), self.index(0)),
            1 => format!("(= (and {} {}) 0)", self.index(depth), 1 << self.rng.u32(..5)),
            2 if depth > 0 => format!(
                "({} {} (not {}))",
                self.word("and or xor"),
                self.condition(depth - 1),
                self.condition(depth - 1)
            ),
            _ if ty == Type::BOOL => format!("({} {a} {b})", self.word("and or xor = !=")),
            _ if ty.is_int() => {
                format!("({} {a} {b})", self.word("< <= > >= = != ult ule ugt uge"))
            }
            _ => format!("({} {a} {b})", self.word("< <= > >= = !=")),
        }
    }

    fn integer_arithmetic(&mut self, ty: Type, depth: u32) -> String {
        let [a, b] = [(); 2].map(|()| self.expression(ty, depth));
        match self.rng.u32(..10) {
            0 => format!("({} {a})", self.word("not abs popcount clz ctz bitreverse bswap")),
            1 => format!("({} {a} (or {b} 1))", self.word("div rem udiv urem")),
            2 => format!(
                "({} {a} {b})",
                self.word("smul_hi umul_hi sadd_sat usub_sat shadd uabs_diff rotate")
            ),
            _ => format!(
                "({} {a} {b})",
                self.word("add add sub mul and or xor shl lshr ashr smin smax umin umax")
            ),
        }
    }

    fn float_arithmetic(&mut self, ty: Type, depth: u32) -> String {
        let [a, b] = [(); 2].map(|()| self.expression(ty, depth));
        match self.rng.u32(..12) {
            0 | 1 => format!(
                "({} {a})",
                self.word("fneg math.fabs math.sqrt math.floor math.ceil math.trunc math.rint")
            ),
            2 => format!("(math.fma {a} {b} {})", self.expression(ty, 0)),
            // Adding zero hides which of two zeros was picked.
            3 => format!(
                "(+ ({} {} {}) 0.0)",
                self.word("math.fmin math.fmax"),
                self.tame(ty, a),
                self.tame(ty, b)
            ),
            4 => format!("(math.copysign {a} {})", self.tame(ty, b)),
            _ => format!("({} {a} {b})", self.word("fadd fsub fmul fadd fmul fdiv")),
        }
    }
}

pub fn integer_of(ty: Type) -> Type {
    [Type::I8, Type::I16, Type::I32, Type::INT][ty.size().ilog2() as usize]
}
