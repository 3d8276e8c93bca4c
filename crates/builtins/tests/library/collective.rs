//! Subgroup and group operations, among full, short, thinned and divided sets of items.

use crate::{FLOATS, INTEGERS, numbers, run, same_width_integer, scramble};
use brilgpu_ir::Scalar;
use brilgpu_ir::eval::{from_f64, to_f64};

const ROUNDS: usize = 2;

/// A launch of one group, in which some items return before the operation.
#[derive(Clone, Copy, Debug)]
struct Scene {
    shape: [usize; 3],
    subgroup_size: usize,
    stays: fn(usize) -> bool,
    team: Team,
}

/// Who takes part with an item.
#[derive(Clone, Copy, Debug)]
enum Team {
    Group,
    Subgroup,
    /// The lanes that are congruent modulo this, named by a mask of this type.
    Masked(usize, Scalar),
}

impl Scene {
    fn items(&self) -> usize {
        self.shape.iter().product()
    }

    fn live(&self) -> impl Iterator<Item = usize> {
        (0..self.items()).filter(|&item| (self.stays)(item))
    }

    fn team_of(&self, item: usize) -> impl Iterator<Item = usize> {
        let size = self.subgroup_size;
        self.live().filter(move |other| match self.team {
            Team::Group => true,
            Team::Subgroup => other / size == item / size,
            Team::Masked(teams, _) => {
                other / size == item / size && other % size % teams == item % size % teams
            }
        })
    }

    /// How an operation on `operand` is written in this scene.
    fn call(&self, name: &str, operand: &str) -> String {
        match self.team {
            Team::Group => format!("(group.{name} {operand})"),
            Team::Subgroup => format!("(subgroup.{name} {operand})"),
            Team::Masked(..) => format!("(subgroup.{name} {operand} (at masks (subgroup.lane)))"),
        }
    }

    /// Prints integer `expressions` of `v` in several rounds. It gives each round and item that
    /// printed, with the results.
    fn run(
        &self,
        ty: Scalar,
        value: impl Fn(usize, usize) -> u64,
        expressions: &[String],
    ) -> Vec<(usize, usize, Vec<u64>)> {
        let list = |count, element: &dyn Fn(usize) -> String| {
            (0..count).map(element).collect::<Vec<_>>().join(" ")
        };
        let (items, [x, y, z]) = (self.items(), self.shape);
        let values = list(ROUNDS * items, &|n| value(n / items, n % items).to_string());
        let stays = list(items, &|item| (self.stays)(item).to_string());
        let (teams, mask) = match self.team {
            Team::Masked(teams, mask) => (teams, mask.name()),
            _ => (1, "int"),
        };
        let masks = list(self.subgroup_size, &|lane| {
            let lanes = (lane % teams..self.subgroup_size).step_by(teams);
            lanes.map(|lane| 1u64 << lane).sum::<u64>().to_string()
        });
        let (t, bits, expressions_text) =
            (ty.name(), same_width_integer(ty), expressions.join(" "));
        let source = format!(
            "(data values (ptr.constant {bits}) ({ROUNDS} {items}) {values})
             (data stays (ptr.constant bool) () {stays})
             (data masks (ptr.constant {mask}) () {masks})
             (kernel test ()
               (let ((item (+ (local_id.x) (* {x} (+ (local_id.y) (* {y} (local_id.z)))))))
                 (unless (at stays item) (return))
                 (for (round 0 {ROUNDS})
                   (let ((v (bitcast {t} (at values round item))))
                     (print round item {expressions_text})))))
             (function main () (launch.3d test 1 1 1 {x} {y} {z}))"
        );
        let printed = numbers(&run(&source, self.subgroup_size as u64));
        let lines = printed.chunks(2 + expressions.len());
        assert_eq!(lines.len(), ROUNDS * self.live().count());
        lines.map(|line| (line[0] as usize, line[1] as usize, line[2..].to_vec())).collect()
    }
}

fn scenes() -> Vec<Scene> {
    let all: fn(usize) -> bool = |_| true;
    let most: fn(usize) -> bool = |item| item % 5 != 0;
    let scene = |shape, subgroup_size, stays, team| Scene { shape, subgroup_size, stays, team };
    vec![
        scene([1, 1, 1], 32, all, Team::Group),
        scene([64, 1, 1], 32, all, Team::Group),
        scene([7, 5, 3], 8, most, Team::Group),
        scene([100, 1, 1], 32, |item| item == 70, Team::Group),
        scene([3, 1, 1], 1, all, Team::Subgroup),
        scene([70, 1, 1], 64, all, Team::Subgroup),
        scene([7, 3, 2], 16, most, Team::Subgroup),
        scene([20, 1, 1], 8, all, Team::Masked(2, Scalar::I8)),
        scene([20, 1, 1], 16, all, Team::Masked(1, Scalar::I16)),
        scene([40, 1, 1], 32, most, Team::Masked(3, Scalar::I32)),
        scene([64, 1, 1], 64, all, Team::Masked(5, Scalar::Int)),
    ]
}

/// A way of combining: its word, its identity and its function, all on bits.
type Combination = (&'static str, u64, Box<dyn Fn(u64, u64) -> u64>);

fn combinations(ty: Scalar) -> Vec<Combination> {
    let float = |word, identity, combine: fn(f64, f64) -> f64| -> Combination {
        let on_bits = move |a, b| from_f64(ty, combine(to_f64(ty, a), to_f64(ty, b)));
        (word, from_f64(ty, identity), Box::new(on_bits))
    };
    let sign = 1 << (ty.bits() - 1);
    if ty.is_float() {
        return vec![
            float("fadd", 0.0, |a, b| a + b),
            float("fmul", 1.0, |a, b| a * b),
            float("fmin", f64::INFINITY, f64::min),
            float("fmax", f64::NEG_INFINITY, f64::max),
        ];
    }
    vec![
        ("add", 0, Box::new(u64::wrapping_add)),
        ("mul", 1, Box::new(u64::wrapping_mul)),
        ("smin", sign - 1, Box::new(move |a, b| ty.signed(a).min(ty.signed(b)) as u64)),
        ("smax", sign, Box::new(move |a, b| ty.signed(a).max(ty.signed(b)) as u64)),
        ("umin", ty.wrap(u64::MAX), Box::new(u64::min)),
        ("umax", 0, Box::new(u64::max)),
        ("and", u64::MAX, Box::new(|a, b| a & b)),
        ("or", 0, Box::new(|a, b| a | b)),
        ("xor", 0, Box::new(|a, b| a ^ b)),
    ]
}

/// Odd integers, whose products never vanish, and floats that combine exactly in any order.
fn ordinary_value(ty: Scalar, round: usize, item: usize) -> u64 {
    let bits = scramble((item * ROUNDS + round) as u64);
    let floats = [1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 2.0, -0.5];
    if ty.is_float() { from_f64(ty, floats[bits as usize % 8]) } else { ty.wrap(bits | 1) }
}

fn check_combining(scene: Scene, ty: Scalar, value: impl Fn(usize, usize) -> u64) {
    let combinations = combinations(ty);
    let calls = combinations.iter().flat_map(|(word, ..)| {
        ["reduce", "scan", "exscan"].map(|kind| scene.call(&format!("{kind}.{word}"), "v"))
    });
    let calls: Vec<_> =
        calls.map(|call| format!("(bitcast {} {call})", same_width_integer(ty))).collect();
    let canonical =
        |bits| Some(ty.wrap(bits)).filter(|&b| !ty.is_float() || !to_f64(ty, b).is_nan());
    for (round, item, results) in scene.run(ty, &value, &calls) {
        for ((word, identity, combine), actual) in combinations.iter().zip(results.chunks(3)) {
            let below =
                |end| scene.team_of(item).filter(move |&o| o < end).map(|o| value(round, o));
            let expected = [
                below(usize::MAX).reduce(combine).unwrap(),
                below(item + 1).reduce(combine).unwrap(),
                below(item).fold(*identity, combine),
            ];
            let actual = [actual[0], actual[1], actual[2]].map(canonical);
            assert_eq!(actual, expected.map(canonical), "{word} {ty:?}, item {item} of {scene:?}");
        }
    }
}

#[test]
fn reductions_and_scans_at_every_type() {
    for scene in scenes() {
        for ty in INTEGERS.into_iter().chain(FLOATS) {
            check_combining(scene, ty, |round, item| ordinary_value(ty, round, item));
        }
    }
}

#[test]
fn absent_items_leave_negative_zero_and_nan_alone() {
    for scene in scenes() {
        check_combining(scene, Scalar::F32, |round, _| [-0.0, f32::NAN][round].to_bits().into());
    }
}

#[test]
fn the_largest_group_scans() {
    for stays in [|_| true, |item| item % 3 == 1] {
        let scene = Scene { shape: [32, 32, 1], subgroup_size: 32, stays, team: Team::Group };
        let calls = ["reduce.add", "scan.add"].map(|name| scene.call(name, "v"));
        for (_, item, results) in scene.run(Scalar::Int, |_, item| item as u64, &calls) {
            let sum_below = |end| scene.live().filter(|&other| other < end).sum::<usize>() as u64;
            assert_eq!(results, [sum_below(1024), sum_below(item + 1)]);
        }
    }
}

#[test]
fn votes() {
    let vote = |round, item| u64::from(round == 1 && item % 37 == 33);
    for scene in scenes() {
        let calls = [scene.call("any", "(= v 1)"), scene.call("all", "(= v 0)")];
        let calls = calls.map(|call| format!("(int {call})"));
        for (round, item, results) in scene.run(Scalar::I8, vote, &calls) {
            let any = scene.team_of(item).any(|other| vote(round, other) == 1);
            assert_eq!(results, [u64::from(any), u64::from(!any)], "item {item} of {scene:?}");
        }
    }
}

#[test]
fn broadcasts_at_every_type() {
    let stays = |item| item != 0;
    let scene = Scene { shape: [7, 3, 2], subgroup_size: 8, stays, team: Team::Group };
    let numbers = INTEGERS.into_iter().chain(FLOATS).map(Scalar::name);
    for index in INTEGERS.map(Scalar::name) {
        let from =
            |value: &str| scene.call("broadcast", &format!("{value} ({index} (- 41 round))"));
        let mut calls: Vec<_> = numbers.clone().map(|ty| from(&format!("({ty} v)"))).collect();
        calls.push(from("(char v)"));
        calls.push(format!("(at {})", from("(address (at values round item))")));
        calls.push(format!("(select {} (- 41 round) 0)", from("(> v 39)")));
        let calls: Vec<_> = calls.iter().map(|call| format!("(int {call})")).collect();
        for (round, _, results) in scene.run(Scalar::I32, |_, item| item as u64, &calls) {
            assert_eq!(results, vec![41 - round as u64; calls.len()]);
        }
    }
}
