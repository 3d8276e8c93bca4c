//! Calls, phis and terminators.

use super::{FunctionBuilder, Part, expect_type};
use crate::ir::{Block, Call, Callee, Operation, Type, Value, ValueKind};

impl FunctionBuilder<'_> {
    /// Calls a function of the module, a [`Callee::indirect`] or a [`Callee::inline_asm`].
    pub fn call<'v>(
        &mut self,
        callee: &Callee,
        arguments: impl IntoIterator<Item = &'v Value>,
    ) -> Value {
        self.call_with(Call::new(callee, arguments))
    }

    /// Makes a call that has attributes or bundles.
    pub fn call_with(&mut self, call: Call) -> Value {
        self.emit(Operation::Call { call: Box::new(call), tail: None })
    }

    /// A phi with no incoming values yet. It joins the phis at the top of the current block.
    pub fn phi(&mut self, ty: &Type) -> Value {
        let block = self.current;
        assert_ne!(block, Block::ENTRY, "the entry block cannot have a phi");
        let position = self.drafts[block.index()].head.len();
        let phi =
            self.place(block, Part::Head, Operation::Phi { ty: ty.clone(), incoming: Vec::new() });
        let ValueKind::Local(local) = phi.kind else { panic!("a phi cannot be void") };
        self.phis.insert(local, (block, position));
        phi
    }

    pub fn is_phi(&self, value: &Value) -> bool {
        matches!(value.kind, ValueKind::Local(local) if self.phis.contains_key(&local))
    }

    /// Makes `phi` take `value` on one edge from `predecessor`.
    #[track_caller]
    pub fn add_incoming(&mut self, phi: &Value, value: &Value, predecessor: Block) {
        expect_type(value, &phi.ty);
        if let ValueKind::Local(local) = phi.kind
            && let Some(&(block, position)) = self.phis.get(&local)
            && let Operation::Phi { incoming, .. } =
                &mut self.drafts[block.index()].head[position].operation
        {
            incoming.push((value.clone(), predecessor));
        } else {
            panic!("{phi} is not a phi");
        }
    }

    pub fn br(&mut self, target: Block) {
        self.emit(Operation::Br(target));
    }

    pub fn cond_br(&mut self, condition: &Value, if_true: Block, if_false: Block) {
        self.emit(Operation::CondBr { condition: condition.clone(), if_true, if_false });
    }

    pub fn switch(
        &mut self,
        value: &Value,
        default: Block,
        cases: impl IntoIterator<Item = (i64, Block)>,
    ) {
        let cases = cases.into_iter().map(|(case, target)| (Value::int(&value.ty, case), target));
        self.emit(Operation::Switch { value: value.clone(), default, cases: cases.collect() });
    }

    pub fn ret(&mut self, value: &Value) {
        self.emit(Operation::Ret(Some(value.clone())));
    }

    pub fn ret_void(&mut self) {
        self.emit(Operation::Ret(None));
    }

    pub fn unreachable(&mut self) {
        self.emit(Operation::Unreachable);
    }
}
