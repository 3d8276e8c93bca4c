//! A function's blocks, and which writer takes each instruction.

use super::globals::{Globals, Variable};
use super::{Definition, Spelling, constant, kernel, llvm_type};
use brilgpu_ir::{Opcode, Target, Type};
use brilgpu_llvm::{
    self as llvm, Attribute, CallingConvention, CastOp, FunctionBuilder, Linkage, SimpleAttribute,
    Value,
};
use brilgpu_passes::portable::Portable;
use brilgpu_passes::ssa::{self, Block, Edge, Exit, Function, Kind};
use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Writer<'a, 'g> {
    pub b: FunctionBuilder<'a>,
    pub globals: &'a mut Globals<'g>,
    pub spelling: Spelling,
    pub portable: &'a Portable,
    pub function: &'a Function,
    /// Whether a pointer's number is that of its address in the generic space.
    pub has_generic_numbers: bool,
    unit: usize,
    values: FxHashMap<ssa::Value, Value>,
    blocks: FxHashMap<Block, llvm::Block>,
}

pub(super) fn declare(
    source: &brilgpu_ir::Function,
    symbol: &str,
    spelling: Spelling,
) -> llvm::Function {
    let params = source.params.iter().map(|&param| llvm_type(source.type_of(param), spelling));
    let result = source.result.map_or(llvm::Type::Void, |ty| llvm_type(ty, spelling));
    let mut function = llvm::Function::new(symbol, result, params);
    function.convention = CallingConvention::SpirFunction;
    function.attributes =
        vec![SimpleAttribute::Convergent.into(), SimpleAttribute::NoUnwind.into()];
    let params = function.parameters.iter_mut().map(|param| (&param.ty, &mut param.attributes));
    for (ty, attributes) in params.chain([(&function.result, &mut function.result_attributes)]) {
        attributes
            .extend((*ty == llvm::Type::I1).then_some(Attribute::from(SimpleAttribute::ZeroExt)));
    }
    function
}

pub(super) fn write(output: &mut llvm::Module, globals: &mut Globals, definition: &Definition) {
    let Definition { unit, symbol, portable } = definition;
    let (source, spelling, function) =
        (&globals.units[*unit][portable.id], globals.spelling, &portable.function);
    let mut declared = declare(source, symbol, spelling);
    if *unit != 0 {
        declared.symbol.linkage = Linkage::Internal;
    }
    declared.attributes.push(Attribute::text("no-builtins", ""));
    declared.attributes.extend(
        (spelling == Spelling::Canonical).then(|| Attribute::text(llvm::read::CANONICAL, "")),
    );
    let signature = portable.signature.as_ref();
    let places = signature
        .map(|signature| kernel::describe(output, &mut declared, (source, signature), spelling));

    let mut b = FunctionBuilder::new(output, declared);
    let used: FxHashSet<_> =
        portable.cfg.order().iter().flat_map(|&block| function.uses_in(block)).collect();
    let params = function.params.iter().enumerate().filter(|(_, param)| used.contains(param));
    let values = params.map(|(index, &param)| match signature.zip(places.as_ref()) {
        Some((signature, places)) => {
            (param, kernel::argument(&mut b, &signature.params[index], places[index], spelling))
        }
        None => (param, b.parameter(index)),
    });
    let (values, blocks, unit) = (values.collect(), FxHashMap::default(), *unit);
    let has_generic_numbers =
        spelling != Spelling::Canonical && function.makes_pointers_of_integers();
    Writer { b, globals, spelling, portable, function, has_generic_numbers, unit, values, blocks }
        .blocks();
}

impl Writer<'_, '_> {
    pub fn ty(&self, ty: Type) -> llvm::Type {
        llvm_type(ty, self.spelling)
    }

    fn blocks(mut self) {
        let (function, order) = (self.function, self.portable.cfg.order());
        self.blocks.insert(function.entry, llvm::Block::ENTRY);
        for &block in &order[1..] {
            let label = self.b.block("");
            self.blocks.insert(block, label);
            self.b.switch_to(label);
            for &param in &function[block].params {
                let phi = self.b.phi(&self.ty(function.ty(param)));
                self.values.insert(param, phi);
            }
        }
        for &block in order {
            self.b.switch_to(self.blocks[&block]);
            for &value in &function[block].insts {
                let result = self.instruction(value);
                self.values.extend(result.map(|result| (value, result)));
            }
            self.exit(&function[block].exit);
        }
        self.b.finish();
    }

    /// A variable of the module is given its name only here, when it is used.
    pub fn value(&mut self, value: ssa::Value) -> Value {
        let (inst, unit) = (&self.function[value], self.unit);
        match inst.kind {
            _ if let Some(written) = self.values.get(&value) => written.clone(),
            Kind::Const(bits) => constant(&self.ty(self.function.ty(value)), bits),
            Kind::Op(_, Target::Data(id)) => self.globals.data(unit, id),
            Kind::Op(..) => self.globals.dynamic_shared(),
            Kind::Text(text) => {
                let address = self.globals.text("text", &self.portable.texts[text]);
                self.values.entry(value).or_insert(address).clone()
            }
            Kind::Array(_, array) => {
                let (layout, own) = (
                    self.function.array_layout(value),
                    (self.portable.id, usize::MAX - array.index()),
                );
                let (function, place) =
                    self.portable.array_sources.get(&array).copied().unwrap_or(own);
                let element = self.function.ty(value).pointee().expect("an array is a pointer");
                self.globals.shared_array(
                    Variable::SharedArray(unit, function, place, layout.0),
                    element,
                    layout,
                )
            }
            _ => constant(&self.ty(self.function.ty(value)), 0),
        }
    }

    /// The value, and if it is a pointer, in the space of `ty`.
    pub fn fitted(&mut self, value: ssa::Value, ty: &llvm::Type) -> Value {
        let value = self.value(value);
        self.in_space_of(value, ty)
    }

    pub fn in_space_of(&mut self, value: Value, ty: &llvm::Type) -> Value {
        match value.kind {
            _ if value.ty == *ty => value,
            llvm::ValueKind::Zero => Value::zero(ty),
            _ => self.b.cast(CastOp::AddrSpaceCast, &value, ty),
        }
    }

    fn instruction(&mut self, value: ssa::Value) -> Option<Value> {
        let inst = &self.function[value];
        match (inst.kind, inst.opcode()?) {
            (_, Opcode::Address | Opcode::SharedDynamic | Opcode::AllocShared) => None,
            (_, Opcode::AllocPrivate) => {
                let (ty, align) =
                    self.globals.array(inst.ty?.pointee()?, self.function.array_layout(value));
                Some(self.b.alloca(&ty, align))
            }
            (Kind::Op(_, Target::Func(id)), _) => {
                let symbol = self.globals.declaration(self.unit, id);
                let declared = declare(&self.globals.units[self.unit][id], &symbol, self.spelling);
                let callee = self.b.module().add_function(declared);
                let args = inst.args.iter().zip(&callee.ty.parameters);
                let args: Vec<Value> = args.map(|(&arg, ty)| self.fitted(arg, ty)).collect();
                Some(self.b.call(&callee, &args))
            }
            _ => Some(match super::builtin::call_for(self.portable, value, self.spelling) {
                Some(call) => self.builtin(value, &call),
                None => self.native(value),
            }),
        }
    }

    fn exit(&mut self, exit: &Exit) {
        match exit {
            Exit::Return(None) => self.b.ret_void(),
            Exit::Return(Some(result)) => {
                let ty = self.globals.units[self.unit][self.portable.id]
                    .result
                    .expect("it has a result");
                let result = self.fitted(*result, &self.ty(ty));
                self.b.ret(&result);
            }
            Exit::Jump(edge) => {
                let to = self.follow(edge);
                self.b.br(to);
            }
            Exit::Branch(condition, [yes, no]) => {
                // A phi tells edges apart by their blocks.
                let detour = (yes.to == no.to).then(|| self.b.block(""));
                let (condition, taken) = (self.value(*condition), self.follow(yes));
                let otherwise = detour.unwrap_or_else(|| self.follow(no));
                self.b.cond_br(&condition, taken, otherwise);
                if let Some(detour) = detour {
                    self.b.switch_to(detour);
                    self.exit(&Exit::Jump(no.clone()));
                }
            }
        }
    }

    fn follow(&mut self, edge: &Edge) -> llvm::Block {
        for (param, &arg) in self.function[edge.to].params.iter().zip(&edge.args) {
            let phi = self.values[param].clone();
            let arg = self.fitted(arg, &phi.ty);
            self.b.add_incoming(&phi, &arg, self.b.current_block());
        }
        self.blocks[&edge.to]
    }
}
