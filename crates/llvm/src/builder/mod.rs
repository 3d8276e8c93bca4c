//! Writes a function one instruction at a time.
//!
//! Each method borrows its operands, works out the result's type and returns the result. Misuse
//! is a bug in the calling compiler, so it panics where it happens, before wrong code can exist.

mod arithmetic;
mod control;
mod intrinsic;
mod memory;
mod vector;

use std::collections::HashMap;

use crate::ir::{
    Attachment, Attribute, BasicBlock, Block, Callee, DebugInfo, Flags, Function, Instruction,
    Local, MetadataKind, Module, Name, NodeId, Operation, Place, Type, Value, ValueKind,
};

/// Gives a [`Function`] its body, and adds it to a module on [`finish`](Self::finish).
///
/// Flags and metadata apply to the instruction that was written last:
///
/// ```
/// # use brilgpu_llvm::*;
/// let mut module = Module::new();
/// let mut b = FunctionBuilder::new(&mut module, Function::new("next", Type::I32, [Type::I32]));
/// let next = b.binary(BinaryOp::Add, &b.parameter(0), &Value::i32(1));
/// b.flag(Flag::NoUnsignedWrap);
/// b.ret(&next);
/// b.finish();
/// assert!(module.to_string().contains("%v1 = add nuw i32 %v0, 1"));
/// ```
pub struct FunctionBuilder<'m> {
    module: &'m mut Module,
    function: Function,
    drafts: Vec<Draft>,
    current: Block,
    next_local: u32,
    last: Option<(Block, Part)>,
    /// Each phi's block, and its position in that block's head.
    phis: HashMap<Local, (Block, usize)>,
    location: Option<NodeId>,
}

/// A block in two parts, so that phis and allocas can be added late without moving anything.
struct Draft {
    comment: Option<Name>,
    head: Vec<Instruction>,
    body: Vec<Instruction>,
}

#[derive(Clone, Copy)]
enum Part {
    Head,
    Body,
}

impl Draft {
    fn part(&mut self, part: Part) -> &mut Vec<Instruction> {
        match part {
            Part::Head => &mut self.head,
            Part::Body => &mut self.body,
        }
    }

    fn is_terminated(&self) -> bool {
        self.body.last().is_some_and(|last| last.operation.is_terminator())
    }
}

impl<'m> FunctionBuilder<'m> {
    /// Starts in the entry block of `function`, which must have no body yet.
    pub fn new(module: &'m mut Module, function: Function) -> Self {
        assert!(function.blocks.is_empty(), "@{} already has a body", function.symbol.name);
        let mut builder = Self {
            module,
            next_local: function.parameters.len() as u32,
            function,
            drafts: Vec::new(),
            current: Block::ENTRY,
            last: None,
            phis: HashMap::new(),
            location: None,
        };
        builder.block("");
        builder
    }

    /// The module, for adding globals, declarations and metadata along the way.
    pub fn module(&mut self) -> &mut Module {
        self.module
    }

    /// The function's attributes, for adding to them along the way.
    pub fn attributes(&mut self) -> &mut Vec<Attribute> {
        &mut self.function.attributes
    }

    /// Gives later instructions this place, if the function has been described.
    pub fn locate(&mut self, described: Option<(&mut DebugInfo, NodeId)>, place: Place) {
        self.location = described.map(|(debug, scope)| debug.location(self.module, scope, place));
    }

    pub fn parameter(&self, index: usize) -> Value {
        Value::new(&self.function.parameters[index].ty, ValueKind::Local(Local(index as u32)))
    }

    /// Adds an empty block without switching to it. `comment` need not be unique.
    pub fn block(&mut self, comment: &str) -> Block {
        let comment = (!comment.is_empty()).then(|| comment.into());
        self.drafts.push(Draft { comment, head: Vec::new(), body: Vec::new() });
        Block(self.drafts.len() as u32 - 1)
    }

    /// Makes later instructions go to the end of `block`.
    pub fn switch_to(&mut self, block: Block) {
        self.current = block;
    }

    pub fn current_block(&self) -> Block {
        self.current
    }

    /// Whether the current block has its terminator.
    pub fn is_terminated(&self) -> bool {
        self.drafts[self.current.index()].is_terminated()
    }

    /// Appends any operation. One with no result gives a `void` value that nothing may use.
    pub fn emit(&mut self, operation: Operation) -> Value {
        assert!(
            !self.is_terminated(),
            "{} follows the end of {}",
            operation.opcode(),
            self.current
        );
        self.place(self.current, Part::Body, operation)
    }

    /// Adds flags to the last instruction.
    pub fn flag(&mut self, flags: impl Into<Flags>) {
        let last = self.last_instruction();
        last.flags = last.flags | flags;
    }

    /// Attaches metadata to the last instruction.
    pub fn attach(&mut self, kind: MetadataKind, node: NodeId) {
        self.last_instruction().attachments.push(Attachment { kind, node });
    }

    /// Adds the function to the module. Every block must have its terminator.
    pub fn finish(self) -> Callee {
        let Self { module, mut function, drafts, .. } = self;
        for (index, draft) in (0..).zip(drafts) {
            let name = &function.symbol.name;
            assert!(draft.is_terminated(), "{} of @{name} has no terminator", Block(index));
            let Draft { comment, head, mut body } = draft;
            body.splice(..0, head);
            function.blocks.push(BasicBlock { comment, instructions: body });
        }
        module.add_function(function)
    }

    fn place(&mut self, block: Block, part: Part, operation: Operation) -> Value {
        let ty = operation.result_type();
        let result = (ty != Type::Void).then(|| {
            self.next_local += 1;
            Local(self.next_local - 1)
        });
        let located = self.location.map(|node| Attachment { kind: MetadataKind::Debug, node });
        let attachments = located.into_iter().collect();
        let instruction = Instruction { result, operation, flags: Flags::NONE, attachments };
        self.drafts[block.index()].part(part).push(instruction);
        self.last = Some((block, part));
        Value { ty, kind: result.map_or(ValueKind::Poison, ValueKind::Local) }
    }

    fn last_instruction(&mut self) -> &mut Instruction {
        self.last
            .and_then(|(block, part)| self.drafts[block.index()].part(part).last_mut())
            .expect("no instruction has been written")
    }
}

/// For operands that print without their type, where LLVM would not notice a wrong constant.
#[track_caller]
fn expect_type(value: &Value, ty: &Type) {
    assert!(value.ty == *ty, "expected {ty}, found {value}");
}
