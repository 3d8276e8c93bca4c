//! Strided accesses that are made together, as one wide access and shuffles.

use super::memory::Transfer;
use super::region::TileEmitter;
use super::values::Part;
use crate::lower::{Build, stored_type};
use brilgpu_ir::Type;
use brilgpu_llvm::{self as llvm, BinaryOp, CastOp, IntPredicate, Value};
use brilgpu_passes::ssa;
use brilgpu_passes::vector::Bundle;
use std::ops::Range;

/// The lanes that are dealt with at once, where a subgroup makes vectors wider than a processor's.
const OCTET: u32 = 8;

impl TileEmitter<'_, '_> {
    fn bundle_address(&mut self, bundle: &Bundle, transfer: Transfer, part: Part) -> Value {
        let stride = (bundle.period * transfer.ty.size()) as i64;
        let root = self.first_lane_address(bundle.root, bundle.near, part, stride);
        self.e.offset(&root, bundle.start)
    }

    /// Every member reads the whole, and LLVM keeps one of those loads.
    pub fn read_member(
        &mut self,
        load: ssa::Value,
        bundle: &Bundle,
        transfer: Transfer,
        part: Part,
    ) -> Value {
        let (lanes, period, element) = (self.tile.lanes, bundle.period, stored_type(transfer.ty));
        let &(_, place) =
            bundle.members.iter().find(|(member, _)| *member == load).expect("it is a member");
        let (address, transfer) =
            (self.bundle_address(bundle, transfer, part), Transfer { align: 1, ..transfer });
        let (size, is_whole) = (transfer.ty.size(), bundle.covered == period);
        if is_whole && size * period == 4 {
            let words =
                self.read_contiguous(&address, Transfer { ty: Type::I32, ..transfer }, part);
            let lowest = self.e.b.with(BinaryOp::LShr, &words, (8 * size * place) as i64);
            return self.e.b.convert(CastOp::Trunc, &lowest, &element);
        }
        let picks = (0..lanes).map(|lane| (lane * period + place) as u32);
        let active = transfer.mask.map(|mask| self.mask_for(mask, part, transfer.rows_differ));
        if is_whole && (size, period) == (4, 4) && lanes.is_multiple_of(OCTET.into()) {
            let octets = (0..lanes as u32).step_by(OCTET as usize).map(|first| {
                let start = self.e.offset(&address, 16 * i64::from(first));
                let rows =
                    self.read_rows(&start, transfer, active.as_ref().map(|all| (all, first)));
                self.column(&rows, place as u32)
            });
            let mut pieces: Vec<Value> = octets.collect();
            while let [first, _, ..] = &pieces[..] {
                let both = 0..2 * first.ty.lanes().expect("it is a vector");
                let join = |pair: &[Value]| self.e.b.shuffle(&pair[0], &pair[1], both.clone());
                pieces = pieces.chunks(2).map(join).collect();
            }
            return pieces.remove(0);
        }
        if let Some(active) = active {
            let needed = (0..lanes * period)
                .map(|at| if at % period < bundle.covered { at / period } else { lanes });
            let needed =
                self.e.b.shuffle(&active, &Value::zero(&active.ty), needed.map(|lane| lane as u32));
            let nothing = Value::zero(&element.vector((lanes * period) as u32));
            let whole = self.e.b.masked_load(&address, 1, &needed, &nothing);
            self.e.tag(transfer.memory);
            return self.e.b.shuffle(&whole, &nothing, picks);
        }
        // The second half ends where the last lane's elements do, so both are whole vectors.
        let (half, missing) = ((lanes * period / 2) as u32, (period - bundle.covered) as u32);
        let second = self.e.offset(&address, i64::from(half - missing) * size as i64);
        let [low, high] =
            [address, second].map(|start| self.read(&element.vector(half), &start, transfer));
        self.e.b.shuffle(&low, &high, picks.map(|at| if at < half { at } else { at + missing }))
    }

    /// Eight lanes' four words, with those of lanes `n` and `n + 4` in vector `n`. A mask comes with
    /// the first of those lanes.
    fn read_rows(
        &mut self,
        address: &Value,
        transfer: Transfer,
        mask: Option<(&Value, u32)>,
    ) -> [Value; 4] {
        let element = stored_type(transfer.ty);
        let Some((active, first)) = mask else {
            return [0, 1, 2, 3].map(|lane| {
                let [low, high] = [lane, lane + 4].map(|lane| {
                    let start = self.e.offset(address, 16 * lane);
                    self.read(&element.vector(4), &start, transfer)
                });
                self.e.b.shuffle(&low, &high, 0..8)
            });
        };
        let needed = self.e.b.shuffle(active, active, (0..4 * OCTET).map(|at| first + at / 4));
        let nothing = Value::zero(&element.vector(4 * OCTET));
        let whole = self.e.b.masked_load(address, 1, &needed, &nothing);
        self.e.tag(transfer.memory);
        [0, 4, 8, 12]
            .map(|at| self.e.b.shuffle(&whole, &nothing, (at..at + 4).chain(at + 16..at + 20)))
    }

    /// One of four words, in steps that each stay within half a vector, where shuffles are cheap.
    fn column(&mut self, rows: &[Value; 4], place: u32) -> Value {
        let mut in_halves = |one: &Value, other: &Value, picks: [u32; 4]| {
            self.e.b.shuffle(one, other, picks.into_iter().chain(picks.map(|pick| pick + 4)))
        };
        let (pair, within) = (place & 2, 2 * (place & 1));
        let [first, second] = [0, 2]
            .map(|row| in_halves(&rows[row], &rows[row + 1], [pair, pair + 8, pair + 1, pair + 9]));
        in_halves(&first, &second, [within, within + 1, within + 8, within + 9])
    }

    /// The last member writes for all.
    pub fn write_member(&mut self, store: ssa::Value, bundle: &Bundle, transfer: Transfer) {
        if bundle.members.last().is_some_and(|&(last, _)| last != store) {
            return;
        }
        let mut members = bundle.members.clone();
        members.sort_by_key(|&(_, place)| place);
        let (lanes, period) = (self.tile.lanes as u32, bundle.period as u32);
        let rows_differ = members.iter().any(|&(member, _)| self.transfer(member).rows_differ);
        for part in self.parts(rows_differ) {
            let column = |this: &mut Self, index: usize| {
                let member = members[index.min(members.len() - 1)].0;
                let (vector, ty) =
                    (this.vector(this.function[member].args[1], part), this.transfer(member).ty);
                let bits = this.e.b.bits_of(ty, &vector);
                this.e.b.convert(CastOp::Trunc, &bits, &llvm::Type::Int(8 * ty.size() as u32))
            };
            let [first, second] = [0, 2].map(|index| {
                let (one, other) = (column(self, index), column(self, index + 1));
                self.e.b.shuffle(&one, &other, 0..2 * lanes)
            });
            let (address, transfer) =
                (self.bundle_address(bundle, transfer, part), Transfer { align: 1, ..transfer });
            let interleave = |this: &mut Self, some: Range<u32>| {
                let elements = some.start * period..some.end * period;
                this.e.b.shuffle(
                    &first,
                    &second,
                    elements.map(|at| at % period * lanes + at / period),
                )
            };
            let Some(mask) = transfer.mask else {
                let whole = interleave(self, 0..lanes);
                self.write(&whole, &address, transfer);
                continue;
            };
            // In pieces, since most of a wide vector's have every lane or none.
            let active = self.mask_for(mask, part, rows_differ);
            for start in (0..lanes).step_by(OCTET as usize) {
                let some = start..lanes.min(start + OCTET);
                let own = self.e.b.shuffle(&active, &active, some.clone());
                let needed = (0..some.len() as u32 * period).map(|at| at / period);
                let (needed, bits) = (self.e.b.shuffle(&own, &own, needed), self.as_bits(&own));
                let [write, after] = [""; 2].map(|name| self.e.b.block(name));
                let any = self.e.b.compare(IntPredicate::Ne, &bits, 0);
                self.e.b.cond_br(&any, write, after);
                self.e.b.switch_to(write);
                let place =
                    self.e.offset(&address, i64::from(start * period) * transfer.ty.size() as i64);
                let piece = interleave(self, some);
                self.write_if(&piece, &place, transfer, [&own, &needed]);
                self.e.b.br(after);
                self.e.b.switch_to(after);
            }
        }
    }
}
