//! Accesses to host memory, which nothing checks, and the arrays that are not on the heap.

use super::abi::HOST_TAG;
use super::body::{Emitter, HARDWARE, Slot};
use super::define;
use crate::lower::{Build, arithmetic, stored_type};
use brilgpu_ir::opcode::Combine;
use brilgpu_ir::{DataId, Instr, Opcode};
use brilgpu_llvm::IntPredicate::{Eq, Ne, Sgt, Slt};
use brilgpu_llvm::{
    self as llvm, Access, BinaryOp, CastOp, FunctionBuilder, Global, Operation, Value,
};

fn tagged(b: &mut FunctionBuilder, address: &Value) -> Value {
    b.gep(&llvm::Type::I8, address, [&Value::i64(HOST_TAG as i64)])
}

fn untagged(b: &mut FunctionBuilder, pointer: &Value) -> Value {
    b.gep(&llvm::Type::I8, pointer, [&Value::i64(-(HOST_TAG as i64))])
}

/// The interpreter aligns every array as far as an access can ask, and we do not, so a promise of
/// more than the element's alignment is ignored.
fn access_of(instr: &Instr) -> Access {
    let size = instr.ty.size();
    Access::aligned(instr.op.align.map_or(size, |align| size.min(align.into())))
        .volatile(instr.op.volatile)
}

impl Emitter<'_> {
    /// A load, or a store if there is a value.
    pub fn access(&mut self, instr: &Instr, args: &[Value]) -> Option<Value> {
        let b = &mut self.b;
        let address = untagged(b, &args[0]);
        let Some(value) = args.get(1) else {
            let stored = b.load(&stored_type(instr.ty), &address, access_of(instr));
            return Some(b.unpack(instr.ty, &stored));
        };
        let stored = b.pack(instr.ty, value);
        b.store(&stored, &address, access_of(instr));
        None
    }

    /// No other thread sees the host's memory, so plain accesses will do.
    pub fn atomic(&mut self, instr: &Instr, args: &[Value]) -> Value {
        let old = self.access(instr, &args[..1]).expect("a load has a result");
        let (b, ty) = (&mut self.b, instr.ty);
        let new = match instr.op.combine().map(Combine::opcode) {
            Some(Some(code)) => {
                arithmetic(b, HARDWARE, code, ty, ty, &[old.clone(), args[1].clone()])
            }
            Some(None) => args[1].clone(),
            None => {
                let [found, expected] = [&old, &args[1]].map(|value| b.bits_of(ty, value));
                let matches = b.icmp(Eq, &found, &expected);
                b.select(&matches, &args[2], &old)
            }
        };
        self.access(instr, &[args[0].clone(), new]);
        old
    }

    /// `mem.copy` or `mem.fill`.
    pub fn whole_block(&mut self, instr: &Instr, args: &[Value]) {
        let count = self.b.convert(CastOp::SExt, &args[2], &llvm::Type::I64);
        let is_negative = self.b.compare(Slt, &count, 0);
        self.fail_if(&is_negative, args);
        if instr.op.code == Opcode::MemFill {
            return self.fill(instr, args, &count);
        }
        let b = &mut self.b;
        let [to, from] = [0, 1].map(|index| untagged(b, &args[index]));
        let bytes = b.with(BinaryOp::Mul, &count, instr.ty.size() as i64);
        b.move_or_set([&to, &from, &bytes], 1);
    }

    fn fill(&mut self, instr: &Instr, args: &[Value], count: &Value) {
        let (before, [test, body, done]) =
            (self.b.current_block(), [""; 3].map(|name| self.b.block(name)));
        self.b.br(test);
        self.b.switch_to(test);
        let index = self.b.phi(&count.ty);
        let has_more = self.b.icmp(Slt, &index, count);
        self.b.cond_br(&has_more, body, done);
        self.b.switch_to(body);
        let element = self.b.gep(&stored_type(instr.ty), &args[0], [&index]);
        self.access(instr, &[element, args[1].clone()]);
        let next = self.b.with(BinaryOp::Add, &index, 1);
        self.b.add_incoming(&index, &Value::i64(0), before);
        self.b.add_incoming(&index, &next, body);
        self.b.br(test);
        self.b.switch_to(done);
    }

    /// The array is put on the stack when a call first reaches the instruction.
    pub fn private_array(&mut self, instr: &Instr, args: &[Value]) -> Value {
        let [pointer, length] =
            [llvm::Type::PTR, llvm::Type::I64].map(|ty| Slot::new(&mut self.b, ty));
        let count = self.b.convert(CastOp::SExt, &args[0], &llvm::Type::I64);
        let earlier = length.read(&mut self.b);
        let words = [args[0].clone(), earlier.clone()];
        let (is_first, [first, again, done]) =
            (self.b.compare(Eq, &earlier, 0), [""; 3].map(|name| self.b.block(name)));
        self.b.cond_br(&is_first, first, again);

        self.b.switch_to(again);
        let has_changed = self.b.icmp(Ne, &count, &earlier);
        self.fail_if(&has_changed, &words);
        self.b.br(done);

        self.b.switch_to(first);
        let room = self.stack_room();
        let most = self.b.with(BinaryOp::SDiv, &room, instr.ty.size() as i64);
        let (too_few, too_many) = (self.b.compare(Slt, &count, 1), self.b.icmp(Sgt, &count, &most));
        let is_impossible = self.b.binary(BinaryOp::Or, &too_few, &too_many);
        self.fail_if(&is_impossible, &words);
        let array = zeroed_on_stack(&mut self.b, instr, &count);
        pointer.write(&mut self.b, &array);
        length.write(&mut self.b, &count);
        self.b.br(done);

        self.b.switch_to(done);
        pointer.read(&mut self.b)
    }

    /// The device library's data is read where its code runs, so the host has a copy.
    pub fn table(&mut self, id: DataId) -> Value {
        let data = &self.module[id];
        assert!(data.relocations.is_empty(), "the library's tables hold only numbers");
        let address = self.shared.tables.entry(id).or_insert_with(|| {
            let mut bytes = data.bytes.clone();
            bytes.resize(data.size as usize, 0);
            let table =
                Global { constant: true, ..Global::new(id.to_string(), Value::bytes(&bytes)) };
            define(self.b.module(), table, data.align)
        });
        tagged(&mut self.b, address)
    }
}

/// Unwritten values may be computed with, which LLVM's undefined ones may not always be.
fn zeroed_on_stack(b: &mut FunctionBuilder, instr: &Instr, count: &Value) -> Value {
    let bytes = b.with(BinaryOp::Mul, count, instr.ty.size() as i64);
    let address = b.emit(Operation::Alloca {
        ty: llvm::Type::I8,
        count: Some(bytes.clone()),
        align: instr.op.align.map_or(1, u64::from).max(instr.ty.size()),
        address_space: 0,
        in_alloca: false,
        swift_error: false,
    });
    let operands = [&address, &Value::zero(&llvm::Type::I8), &bytes, &Value::bool(false)];
    b.intrinsic("llvm.memset", [&address.ty, &bytes.ty], &llvm::Type::Void, operands);
    tagged(b, &address)
}
