//! Matrices that are spread over a warp, written on shuffles.
//!
//! All are made of 8×8 tiles of 16-bit elements. A tile is one register in each lane: each *quad* of
//! four lanes has a row, and each lane two neighbours in it.

use super::form::{Form, parts};
use crate::Refusable;
use crate::ptx::operands::{extract, pack};
use crate::ptx::syntax::Arg;
use crate::ptx::translator::Translator;
use crate::ptx::types::Ty;
use brilgpu_builtins::nvidia::warp::{self, Members};
use brilgpu_ir::Opcode::*;
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Space, Type};

/// Where a lane's two elements are in a tile.
struct Place {
    row: Operand,
    columns: [Operand; 2],
}

impl Place {
    fn of_this_lane(b: &mut Builder) -> Self {
        let lane = warp::lane(b);
        let (row, in_quad) = (b.with(Lshr, &lane, 2), b.with(And, &lane, 3));
        let column = b.with(Shl, &in_quad, 1);
        Self { row, columns: [column.clone(), b.with(Add, &column, 1)] }
    }
}

fn whole_warp(form: &mut Form) -> Refusable<()> {
    form.has("aligned");
    form.require("sync").map(drop)
}

/// What the lane `index` of the quad that holds `row` has.
fn from_row(b: &mut Builder, value: &Operand, row: &Operand, index: &Operand) -> Operand {
    let first = b.with(Shl, row, 2);
    let lane = b.op(Add, [&first, index]);
    b.op(SubgroupShuffle, [value, &lane])
}

/// Element `index` of the 16-bit ones in a word.
fn element_of(b: &mut Builder, word: &Operand, index: &Operand, ty: Type) -> Operand {
    let start = b.with(Shl, index, 4);
    let start = b.resize(&start, word.ty, false);
    let lowered = b.op(Lshr, [word, &start]);
    extract(b, &lowered, 0, ty)
}

/// `ldmatrix` and `stmatrix`. Lane `8 * t + r` gives the address of row `r` of tile `t`.
pub fn transfer(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    whole_warp(form)?;
    form.require("m8n8")?;
    form.require("b16")?;
    form.one_of("shared shared::cta");
    let (count, is_transposed) =
        (usize::from(form.require("x1 x2 x4")?.as_bytes()[1] - b'0'), form.has("trans"));
    let (loads, [first, second]) = (form.name == "ldmatrix", form.operands()?);
    let (registers, address) = if loads { (first, second) } else { (second, first) };
    let Arg::Memory(_) = address else { return Err("an address must be in brackets".to_owned()) };
    // A number, since the lanes that give no row need not have an address.
    let (registers, rows) = (parts(registers, count)?, t.address_number(address, Type::I32)?);
    // The warp acts as one, so no lane may be ahead in what it does to these rows.
    let warp = Members::new(t.b, None);
    warp.wait(t.b);
    let Place { row, columns } = Place::of_this_lane(t.b);
    let (ty, places) = match is_transposed {
        true => (Type::I16, columns.map(|column| (column, row.clone())).to_vec()),
        false => (Type::I32, vec![(row, t.b.with(Lshr, &columns[0], 1))]),
    };
    let mut loaded = Vec::new();
    for (tile, register) in (0..).zip(registers) {
        let locate = |(row, index): &(Operand, Operand)| {
            let owner = t.b.with(Add, row, 8 * tile);
            let start = t.b.op(SubgroupShuffle, [&rows, &owner]);
            let start = t.b.reinterpret(&start, ty.pointer(Space::Shared));
            t.b.element(&start, ty, index)
        };
        let addresses: Vec<Operand> = places.iter().map(locate).collect();
        if loads {
            let values: Vec<Operand> =
                addresses.iter().map(|address| t.b.op(Load, [address])).collect();
            loaded.push(pack(t.b, &values));
            continue;
        }
        let word = t.read(register, Type::I32)?;
        for (start, address) in (0..).step_by(16).zip(&addresses) {
            let value = extract(t.b, &word, start, ty);
            t.b.effect(Store, [address, &value]);
        }
    }
    warp.wait(t.b);
    t.write_all(registers, &loaded, false)
}

pub fn transpose(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    whole_warp(form)?;
    ["m8n8", "trans", "b16"].into_iter().try_for_each(|word| form.require(word).map(drop))?;
    t.lanewise(Ty::untyped(32), form.with_sources(1)?, |b, operands| {
        let Place { row, columns } = Place::of_this_lane(b);
        let (index, half) = (b.with(Lshr, &row, 1), b.with(And, &row, 1));
        let halves = columns.map(|column| {
            let word = from_row(b, &operands[0], &column, &index);
            element_of(b, &word, &half, Type::I16)
        });
        pack(b, &halves)
    })
}

/// `mma`: `d = a * b + c`. Products are exact, and are added in `f32`, in an order of our own.
pub fn multiply(t: &mut Translator, form: &mut Form) -> Refusable<()> {
    whole_warp(form)?;
    let shape = form.require("m8n8k4 m16n8k8 m16n8k16")?;
    let layouts = [form.require("row col")?, form.require("row col")?];
    let (result, factor) = (form.ty("f16 f32")?.lane(), form.require("f16 bf16")?);
    let (_, addend) = (form.require(factor)?, form.ty("f16 f32")?.lane());
    let factor = if factor == "f16" { Type::F16 } else { Type::BF16 };
    let (words_of_a, words_of_b, sums) = match (shape, layouts) {
        ("m8n8k4", _) if factor == Type::BF16 || addend.bits() > result.bits() => {
            return Err("this shape does not take these types".to_owned());
        }
        ("m8n8k4", _) => (2, 2, 8),
        ("m16n8k8", ["row", "col"]) => (2, 1, 4),
        (_, ["row", "col"]) => (4, 2, 4),
        _ => return Err("this shape takes only .row.col".to_owned()),
    };
    let [dest, left, right, added] = form.operands()?;
    let in_word = |ty: Type| 4 / ty.size() as usize;
    let (left, right) = (words(t, left, words_of_a)?, words(t, right, words_of_b)?);
    let (added, b) = (words(t, added, sums / in_word(addend))?, &mut *t.b);
    let totals = if shape == "m8n8k4" {
        let quads = QuadPairs::new(b);
        let added = quads.addends(b, &added, addend, result);
        quads.product(b, [&left, &right], layouts, added, result)
    } else {
        let added = added.iter().flat_map(|word| widened(b, word, addend)).collect();
        tile_product(b, [&left, &right], factor, added)
    };
    let narrow =
        |x: &Operand| if result == Type::F32 { x.clone() } else { b.op_as(Fptrunc, result, [x]) };
    let totals: Vec<Operand> = totals.iter().map(narrow).collect();
    let totals: Vec<Operand> = totals.chunks(in_word(result)).map(|lanes| pack(b, lanes)).collect();
    t.write_all(parts(dest, totals.len())?, &totals, false)
}

fn words(t: &mut Translator, arg: &Arg, count: usize) -> Refusable<Vec<Operand>> {
    parts(arg, count)?.iter().map(|part| t.read(part, Type::I32)).collect()
}

/// The elements of a word, as `f32`.
fn widened(b: &mut Builder, word: &Operand, ty: Type) -> Vec<Operand> {
    let element = |start| match extract(b, word, start, ty) {
        x if ty == Type::F32 => x,
        x => b.op_as(Fpext, Type::F32, [&x]),
    };
    (0..word.ty.bits()).step_by(ty.bits() as usize).map(element).collect()
}

/// The shapes with 16 rows. `left` has an upper and a lower tile for each 8 of `k`, and `right` has
/// one tile, transposed. A lane sums its two places in the upper tile, and then in the lower.
fn tile_product(
    b: &mut Builder,
    [left, right]: [&[Operand]; 2],
    ty: Type,
    added: Vec<Operand>,
) -> Vec<Operand> {
    let Place { row, columns } = Place::of_this_lane(b);
    let start = |x: &Operand| {
        let sum = b.variable("sum", Type::F32);
        b.assign(&sum, x);
        sum
    };
    let sums: Vec<Operand> = added.iter().map(start).collect();
    let bounds = [0, 4, 1].map(|bound| b.int(Type::I32, bound));
    b.count(bounds.each_ref(), |b, index| {
        for (upper_and_lower, transposed) in left.chunks(2).zip(right) {
            let mut fetch = |word: &Operand, row: &Operand| {
                let word = from_row(b, word, row, index);
                widened(b, &word, ty)
            };
            let rows = [0, 1].map(|tile| fetch(&upper_and_lower[tile], &row));
            let columns = [0, 1].map(|side| fetch(transposed, &columns[side]));
            for (place, sum) in sums.iter().enumerate() {
                for (x, y) in rows[place / 2].iter().zip(&columns[place % 2]) {
                    b.emit(Fma, Some(sum), None, [x, y, sum]);
                }
            }
        }
    });
    sums
}

/// `m8n8k4`: four products at once, each on a quad and the quad 16 lanes above it. Of eight rows or
/// columns, the lower quad has the first four.
struct QuadPairs {
    lane: Operand,
}

impl QuadPairs {
    fn new(b: &mut Builder) -> Self {
        Self { lane: warp::lane(b) }
    }

    /// The row and column of this lane's result `index`.
    fn place(&self, b: &mut Builder, index: i64, result: Type) -> [Operand; 2] {
        let upper = b.with(Lshr, &self.lane, 4);
        let first_row = b.with(Shl, &upper, 2);
        // The bits of each that come from the lane. The rest come from the index.
        let (row_bits, column_bits) = if result == Type::F16 { (3, 0) } else { (1, 2) };
        let [row, column] = [(row_bits, 3), (column_bits, 7)].map(|(from_lane, all)| {
            let own = b.with(And, &self.lane, from_lane);
            b.with(Or, &own, index & all & !from_lane)
        });
        [b.op(Or, [&first_row, &row]), column]
    }

    /// `value` of the lane that is `in_quad` in the quad that has this row or column.
    fn fetch(
        &self,
        b: &mut Builder,
        value: &Operand,
        line: &Operand,
        in_quad: &Operand,
    ) -> Operand {
        let (pair, upper) = (b.with(And, &self.lane, 12), b.with(And, line, 4));
        let upper = b.with(Shl, &upper, 2);
        let quad = b.op(Or, [&pair, &upper]);
        let lane = b.op(Or, [&quad, in_quad]);
        b.op(SubgroupShuffle, [value, &lane])
    }

    /// The addends, in the places of the results.
    fn addends(&self, b: &mut Builder, words: &[Operand], ty: Type, result: Type) -> Vec<Operand> {
        if ty == result {
            return words.iter().flat_map(|word| widened(b, word, ty)).collect();
        }
        let halves = [&words[..2], &words[2..4]].map(|half| pack(b, half));
        let addend = |index: i64| {
            let [row, column] = self.place(b, index, result);
            let (in_quad, column) = (b.with(And, &row, 3), b.with(And, &column, 3));
            let half = self.fetch(b, &halves[index as usize / 4], &row, &in_quad);
            let x = element_of(b, &half, &column, Type::F16);
            b.op_as(Fpext, Type::F32, [&x])
        };
        (0..8).map(addend).collect()
    }

    fn product(
        &self,
        b: &mut Builder,
        factors: [&[Operand]; 2],
        layouts: [&str; 2],
        added: Vec<Operand>,
        result: Type,
    ) -> Vec<Operand> {
        let factors = factors.map(|words| pack(b, words));
        // A lane has either a whole line, or one `k` of four lines.
        let has_lines = [layouts[0] == "row", layouts[1] == "col"];
        let total = |(index, added): (i64, Operand)| {
            let lines = self.place(b, index, result);
            (0..4).fold(added, |sum, k| {
                let [x, y] = [0, 1].map(|side| {
                    let (k, line) = (b.int(Type::I32, k), b.with(And, &lines[side], 3));
                    let (in_quad, element) = if has_lines[side] { (line, k) } else { (k, line) };
                    let four = self.fetch(b, &factors[side], &lines[side], &in_quad);
                    let x = element_of(b, &four, &element, Type::F16);
                    b.op_as(Fpext, Type::F32, [&x])
                });
                b.op(Fma, [&x, &y, &sum])
            })
        };
        (0..).zip(added).map(total).collect()
    }
}
