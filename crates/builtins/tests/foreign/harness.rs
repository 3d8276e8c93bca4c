//! Declarations and values written as text, and kernels that call them.
//!
//! A declaration reads `v4f32 _Z3cosDv4_f(v4f32)`, and may end in an attribute's value. A pointer
//! is `ptr`, or the name of its space. A value is its lanes, with spaces between them.

use brilgpu_builtins::foreign::{Argument, Builtin, Declaration, Shape, recognise};
use brilgpu_interp::{Device, ReferenceDevice};
use brilgpu_ir::build::{Builder, Operand, ProgramBuilder};
use brilgpu_ir::eval::{from_f64, to_f64};
use brilgpu_ir::{Geometry, Limits, Module, Opcode, Scalar, Space, Type};
use std::sync::Arc;

const SUBGROUP_SIZE: u64 = 4;

pub fn shape(word: &str) -> Shape {
    let pointer = |space| Shape::Scalar(Type::I8.pointer(space));
    let scalar = |name: &str| Type::of(Scalar::from_name(name).expect(word));
    match word {
        "void" => Shape::Void,
        "image" => Shape::Other(word.to_owned()),
        "ptr" => pointer(Space::Generic),
        "global" => pointer(Space::Global),
        "shared" => pointer(Space::Shared),
        "constant" => pointer(Space::Constant),
        "private" => pointer(Space::Private),
        _ => match word.strip_prefix('v').zip(word.find(['i', 'f', 'b'])) {
            Some((_, end)) => Shape::Vector(scalar(&word[end..]), word[1..end].parse().unwrap()),
            None => Shape::Scalar(scalar(word)),
        },
    }
}

fn lanes(shape: &Shape) -> Vec<Type> {
    match *shape {
        Shape::Scalar(ty) => vec![ty],
        Shape::Vector(ty, count) => vec![ty; count],
        _ => Vec::new(),
    }
}

pub fn declared<T>(text: &str, ask: impl FnOnce(&Declaration) -> T) -> T {
    let (result, rest) = text.split_once(' ').unwrap();
    let (name, rest) = rest.split_once('(').unwrap();
    let (params, attribute) = rest.split_once(')').unwrap();
    let words = params.split(", ").filter(|word| !matches!(*word, "" | "..."));
    ask(&Declaration {
        name,
        attribute: attribute.strip_prefix(' '),
        params: &words.map(shape).collect::<Vec<_>>(),
        variadic: params.ends_with("..."),
        result: &shape(result),
    })
}

pub fn builtin(declaration: &str) -> Option<Builtin> {
    declared(declaration, recognise)
}

fn bits(ty: Type, word: &str) -> u64 {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).unwrap(),
        None if ty.is_float() => from_f64(ty.repr(), word.parse().expect(word)),
        None => ty.repr().wrap(word.parse::<i128>().expect(word) as u64),
    }
}

pub fn constants(b: &mut Builder, ty: Type, text: &str) -> Vec<Operand> {
    text.split_whitespace().map(|word| b.constant(ty, bits(ty, word))).collect()
}

/// Calls a builtin. `args` has a value for each parameter, with commas between them, and each `_`
/// takes the next of `operands`.
pub fn try_call(
    b: &mut Builder,
    declaration: &str,
    args: &str,
    operands: &[&Operand],
) -> Result<Vec<Operand>, String> {
    let (params, result) = declared(declaration, |d| (d.params.to_vec(), d.result.clone()));
    let mut operands = operands.iter();
    let argument = |(param, text): (&Shape, &str)| {
        let part = |(ty, word)| match word {
            "_" => b.reinterpret(operands.next().unwrap(), ty),
            _ => b.constant(ty, bits(ty, word)),
        };
        let parts = lanes(param).into_iter().zip(text.split_whitespace()).map(part).collect();
        Argument { parts, text: None }
    };
    let args: Vec<_> = params.iter().zip(args.split(',')).map(argument).collect();
    let parts = builtin(declaration).expect(declaration).expand(b, &args)?;
    assert_eq!(
        parts.iter().map(|part| part.ty).collect::<Vec<_>>(),
        lanes(&result),
        "{declaration}"
    );
    Ok(parts)
}

pub fn call(b: &mut Builder, declaration: &str, args: &str, operands: &[&Operand]) -> Vec<Operand> {
    try_call(b, declaration, args, operands).unwrap()
}

fn checked(program: ProgramBuilder, subject: &str) -> Module {
    brilgpu_ir::check(&program.finish()).unwrap_or_else(|errors| panic!("{subject}: {}", errors[0]))
}

/// The opcodes that a call becomes, apart from constants and pointer casts. Each `_` in `args` is a
/// value that is not known, and with no `args` none is.
pub fn opcodes(declaration: &str, args: &str) -> Result<String, String> {
    let params = declared(declaration, |d| d.params.iter().map(lanes).collect::<Vec<_>>());
    let unknown: Vec<_> = params.iter().map(|lanes| "_ ".repeat(lanes.len())).collect();
    let args = if args.is_empty() { unknown.join(",") } else { args.to_owned() };
    let mut program = ProgramBuilder::default();
    let mut b = program.function("caller", None, None);
    let words = args.split([',', ' ']).filter(|word| !word.is_empty());
    let blanks = params.iter().flatten().zip(words).filter(|(_, word)| *word == "_");
    let operands: Vec<_> = blanks.map(|(&ty, _)| b.param("x", ty)).collect();
    try_call(&mut b, declaration, &args, &operands.iter().collect::<Vec<_>>())?;
    b.finish();
    let module = checked(program, declaration);
    let ops = module.functions().values().flat_map(|function| function.instrs().map(|i| i.op));
    let ops = ops.filter(|op| !matches!(op.code, Opcode::Const | Opcode::Ptrcast));
    Ok(ops.map(|op| op.to_string()).collect::<Vec<_>>().join(" "))
}

/// What a kernel prints on the interpreter.
pub fn output(geometry: Geometry, body: impl FnOnce(&mut Builder)) -> String {
    let mut program = ProgramBuilder::default();
    let mut b = program.function("test", None, None);
    b.effect(Opcode::Kernel, []);
    body(&mut b);
    b.finish();
    let module = Arc::new(brilgpu_builtins::link(checked(program, "the kernel")));
    let (kernel, _) = module.functions().iter().find(|(_, f)| f.name == "test").unwrap();
    let mut device = ReferenceDevice::new(module.clone(), Limits::host(1, SUBGROUP_SIZE)).unwrap();
    let mut out = Vec::new();
    device.launch(kernel, &geometry, &[], &mut out).unwrap_or_else(|fault| panic!("{fault}"));
    String::from_utf8(out).unwrap()
}

/// Each item's values, in the order of the items, with commas between items.
pub fn per_item(items: [u64; 3], body: impl FnOnce(&mut Builder) -> Vec<Operand>) -> String {
    let printed = output(Geometry::new([1; 3], items), |b| {
        let values = body(b);
        let item = call(b, "i64 _Z19get_local_linear_idv()", "", &[]);
        b.effect(Opcode::Print, item.iter().chain(&values));
    });
    let mut lines: Vec<_> = printed.lines().map(|line| line.split_once(' ').unwrap()).collect();
    lines.sort_by_key(|(item, _)| item.parse::<u64>().unwrap());
    lines.iter().map(|(_, values)| *values).collect::<Vec<_>>().join(", ")
}

/// Asserts the values that one item computes. A float may be `slack` representable steps away.
#[track_caller]
pub fn assert_near(slack: u64, expected: &str, body: impl FnOnce(&mut Builder) -> Vec<Operand>) {
    let mut types = Vec::new();
    let printed = per_item([1; 3], |b| {
        let values = body(b);
        types = values.iter().map(|value| value.ty).collect();
        let as_integer = |value: &Operand| {
            let same_width = [Type::I16, Type::I32, Type::INT]
                .into_iter()
                .find(|ty| ty.bits() == value.ty.bits());
            let bits = b.reinterpret(value, same_width.unwrap_or(value.ty));
            b.resize(&bits, Type::INT, false)
        };
        values.iter().map(as_integer).collect()
    });
    assert_eq!(types.len(), expected.split(' ').count(), "{expected}");
    for ((ty, found), word) in types.into_iter().zip(printed.split(' ')).zip(expected.split(' ')) {
        let (found, wanted) = (bits(Type::INT, found), bits(ty, word));
        let agrees = match word {
            "nan" => to_f64(ty.repr(), found).is_nan(),
            _ => found.abs_diff(wanted) <= slack,
        };
        assert!(agrees, "{word} of `{expected}` is {wanted:#x} as {ty}, but found {found:#x}");
    }
}

#[track_caller]
pub fn assert_gives(declaration: &str, args: &str, expected: &str) {
    assert_near(0, expected, |b| call(b, declaration, args, &[]));
}

/// A private array that holds exactly these values.
pub fn array(b: &mut Builder, ty: Type, values: &str) -> Operand {
    let values = constants(b, ty, values);
    let count = b.int(Type::INT, values.len() as i64);
    let array = b.op_as(Opcode::AllocPrivate, ty.pointer(Space::Private), [&count]);
    for (index, value) in values.iter().enumerate() {
        let place = at(b, &array, index);
        b.effect(Opcode::Store, [&place, value]);
    }
    array
}

fn at(b: &mut Builder, array: &Operand, index: usize) -> Operand {
    let index = b.int(Type::INT, index as i64);
    b.op(Opcode::Ptradd, [array, &index])
}

pub fn contents(b: &mut Builder, array: &Operand, count: usize) -> Vec<Operand> {
    let element = |index| {
        let place = at(b, array, index);
        b.op(Opcode::Load, [&place])
    };
    (0..count).map(element).collect()
}
