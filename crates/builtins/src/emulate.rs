//! Primitive opcodes done by library code, for a target that lacks them.
//!
//! The code is in `library/emulate/`. A function there is named by its opcode, its `T`, and a
//! cast's result: `fadd.rtz.f32`, `fptrunc.float.f16`. It may use other primitives, which are
//! emulated in turn, but never in a circle, and it uses no opcode of the library. What is done to
//! a narrower float never needs a `float`, unless the target has that.

use crate::entry::written;
use crate::{File, assemble, embed};
use brilgpu_ir::opcode::{Output, Rounding};
use brilgpu_ir::{Function, Instr, Module, Op, Opcode, Primitive, Type};
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::collections::BTreeSet;

const FILES: &[File] = &[
    embed!("emulate/integer.sexp"),
    embed!("emulate/soft-float.sexp"),
    embed!("emulate/rounding.sexp"),
    embed!("emulate/narrow.sexp"),
    embed!("emulate/word.sexp"),
];

/// These two have placeholders, for what is too various to list.
const ATOMIC: File = embed!("emulate/atomic.sexp");
const BLOCK: File = embed!("emulate/block.sexp");

/// Turns each instruction that the target `lacks` into a call of code that gives the same bits,
/// where there is such code. The module must be linked, and its ids stay valid.
///
/// An 8- or 16-bit atomic then touches all of the aligned 32-bit word around it.
pub fn emulate(module: &Module, lacks: impl Fn(Primitive) -> bool) -> Cow<'_, Module> {
    let emulation_of = |instr: &Instr, function: &Function| {
        let primitive = Primitive::of(instr, function);
        let last_operand = || instr.args.last().map(|&var| function.type_of(var));
        lacks(primitive).then(|| Emulation::new(primitive, last_operand(), &lacks))
    };
    let mut module = Cow::Borrowed(module);
    let mut undefined = FxHashSet::default();
    loop {
        let functions = module.functions().values();
        let wanted: BTreeSet<Emulation> = functions
            .flat_map(|function| {
                function.instrs().filter_map(|instr| emulation_of(instr, function))
            })
            .filter(|emulation| !undefined.contains(&emulation.name))
            .collect();
        if wanted.is_empty() {
            return module;
        }
        let sources: BTreeSet<_> = wanted.iter().flat_map(|one| &one.sources).collect();
        let sources = sources.into_iter().map(|(name, text)| (*name, text.as_str()));
        let files: Vec<_> =
            FILES.iter().map(|file| (file.name, file.text)).chain(sources).collect();
        let names = || wanted.iter().map(|emulation| emulation.name.clone());
        let (library, by_name) = assemble(&files, names().collect(), &module);
        undefined.extend(names().filter(|name| !by_name.contains_key(name)));
        if !by_name.is_empty() {
            module.to_mut().absorb_library(library, |instr, function| {
                by_name.get(&emulation_of(instr, function)?.name).copied()
            });
        }
    }
}

/// The function that would do an instruction.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Emulation {
    name: String,
    /// The names and texts of the files that it needs beside `FILES`.
    sources: Vec<(&'static str, String)>,
}

impl Emulation {
    fn new(
        primitive: Primitive,
        last_operand: Option<Type>,
        lacks: impl Fn(Primitive) -> bool,
    ) -> Self {
        use Opcode::*;
        let Primitive { op, operand, result } = primitive;
        let name = match (op.code, last_operand, result) {
            (MemCopy | MemFill, Some(count), _) => return Self::block(op, operand, count),
            (Atomic | AtomicCas | AtomicLoad | AtomicStore, ..)
                if operand.is_float() || operand.bits() < 32 =>
            {
                return Self::atomic(primitive);
            }
            (Fdiv | Sqrt | Fadd | Fsub | Fmul | Fma, ..) if can_use_float(primitive, &lacks) => {
                format!("{op}.f32.by-float")
            }
            (.., Some(to)) if op.signature().output == Output::U => format!("{op}.{operand}.{to}"),
            _ => format!("{op}.{operand}"),
        };
        Self { name, sources: Vec::new() }
    }

    fn atomic(Primitive { op, operand, result }: Primitive) -> Self {
        let (order, scope) = (op.order.word(), op.scope.word());
        let mut name = format!("{}.{order}.{scope}.{operand}", op.name());
        let mut sources = vec![fill(&ATOMIC, "ORDER SCOPE", &format!("{order} {scope}"))];
        if result.is_none() && op.code != Opcode::AtomicStore {
            let values = &["a", "b"][..op.signature().operands.len() - 1];
            let params: String =
                values.iter().map(|value| format!("({value} {operand})")).collect();
            let call = format!("({name} p {})", values.join(" "));
            name += ".without-result";
            let adapter = format!("(function {name} ((p (ptr {operand})) {params}) {call})");
            sources.push(("<library>/adapters", adapter));
        }
        Self { name, sources }
    }

    fn block(op: Op, element: Type, count: Type) -> Self {
        // A byte that is neither 0 nor 1 would not come through a `bool` unchanged.
        let is_bytes = op.code == Opcode::MemCopy && element == Type::BOOL;
        let element = if is_bytes { Type::I8 } else { element };
        let align = op.align.map_or(element.size(), |align| element.size().min(align.into()));
        let name = format!("align{align}.{element}.{count}");
        let words = format!("{name} {} align{align} {count}", written(&element.to_name()));
        let source = fill(&BLOCK, "NAME T ALIGN COUNT", &words);
        Self { name: format!("{}.{name}", op.name()), sources: vec![source] }
    }
}

/// Whether this is an `f32` operation that the library can do with the target's `float`: a quotient
/// or root to nearest, or a sum or product in another direction.
fn can_use_float(primitive: Primitive, lacks: impl Fn(Primitive) -> bool) -> bool {
    let has = |op, operand, result| !lacks(Primitive { op, operand, result: Some(result) });
    let is_nearest = primitive.op.rounding == Rounding::NearestEven;
    primitive.operand == Type::F32
        && is_nearest == matches!(primitive.op.code, Opcode::Fdiv | Opcode::Sqrt)
        && has(Opcode::Fpext.into(), Type::F32, Type::FLOAT)
        && has(primitive.op.code.into(), Type::FLOAT, Type::FLOAT)
        && has(Opcode::Fptrunc.into(), Type::FLOAT, Type::F32)
}

fn fill(file: &File, placeholders: &str, words: &str) -> (&'static str, String) {
    (file.name, format!("(each ({placeholders}) (({words})) {})", file.text))
}
