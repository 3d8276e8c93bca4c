//! Works out the bytes of a data definition, and checks the instructions that use data.

use super::Errors;
use crate::eval::eval;
use crate::format::Printf;
use crate::format::count;
use crate::opcode::Effect;
use crate::{
    Data, DataId, Function, Instr, Item, Module, Opcode, Relocation, Space, Target, Type, Var,
};
use cranelift_entity::SecondaryMap;

const MAX_BYTES: u64 = 1 << 30;

/// A number, or a byte offset into other data.
#[derive(Clone, Copy)]
struct Value {
    base: Option<DataId>,
    bits: u64,
}

type Values = SecondaryMap<Var, Option<Value>>;

pub(super) fn evaluate(function: &Function, errors: &mut Errors) -> Data {
    let (name, at) = (&function.name, &function.position);
    let spaces = [Space::Constant, Space::Global, Space::Shared].map(Some);
    let ty = function.result.filter(|ty| spaces.contains(&ty.space()) && !ty.mentions_any());
    if ty.is_none() || !function.params.is_empty() {
        errors.report(
            at,
            format!("`@{name}` is data, so it takes no parameters and has a pointer type"),
        );
        errors.note("the type is `ptr.constant<T>`, `ptr.global<T>` or `ptr.shared<T>`");
    }
    let mut data = Data {
        name: name.clone(),
        ty: ty.unwrap_or(Type::I8.pointer(Space::Constant)),
        size: 0,
        align: 1,
        bytes: Vec::new(),
        relocations: Vec::new(),
        library: false,
        internal: !function.is_public(),
        position: at.clone(),
    };
    let mut values = Values::new();
    for item in &function.body {
        let Item::Instr(instr) = item else { continue };
        let outcome = match instr.dest {
            _ if instr.op.code == Opcode::Internal => Ok(()),
            _ if data.size > 0 => Err("`data` must be the last instruction".to_owned()),
            Some(dest) => compute(function, instr, dest, &values).map(|v| values[dest] = Some(v)),
            None if instr.op.code == Opcode::Data => fill(&mut data, function, instr, &values),
            None => Err(not_constant(instr)),
        };
        if let Err(message) = outcome {
            errors.report(&instr.position, message);
            break;
        }
    }
    data
}

fn not_constant(instr: &Instr) -> String {
    format!("this `{}` cannot be used in data, which holds only constants", instr.op)
}

fn operands(function: &Function, instr: &Instr, values: &Values) -> Result<Vec<Value>, String> {
    let unassigned = |var: Var| format!("`{}` has no value yet", function.vars[var].name);
    instr.args.iter().map(|&var| values[var].ok_or_else(|| unassigned(var))).collect()
}

fn compute(
    function: &Function,
    instr: &Instr,
    dest: Var,
    values: &Values,
) -> Result<Value, String> {
    let args = operands(function, instr, values)?;
    match (instr.op.code, instr.target) {
        (Opcode::Const, _) => Ok(Value { base: None, bits: instr.value }),
        (Opcode::Address, Target::Data(id)) => Ok(Value { base: Some(id), bits: 0 }),
        (Opcode::Id | Opcode::Ptrcast, _) => Ok(args[0]),
        (Opcode::Ptradd, _) => {
            let elements = function.type_of(instr.args[1]).repr().signed(args[1].bits) as u64;
            let bits = args[0].bits.wrapping_add(elements.wrapping_mul(instr.ty.size()));
            Ok(Value { bits, ..args[0] })
        }
        _ => {
            let pure = matches!(instr.op.info().effect, Effect::Pure | Effect::Partial);
            let numbers = std::array::from_fn(|index| args.get(index).map_or(0, |arg| arg.bits));
            let bits = eval(instr.op, instr.ty.repr(), function.type_of(dest).repr(), numbers).ok();
            let bits = bits.filter(|_| pure && args.iter().all(|arg| arg.base.is_none()));
            bits.map(|bits| Value { base: None, bits }).ok_or_else(|| not_constant(instr))
        }
    }
}

fn fill(
    data: &mut Data,
    function: &Function,
    instr: &Instr,
    values: &Values,
) -> Result<(), String> {
    let element = data.ty.pointee().expect("data has a pointer type");
    let args = operands(function, instr, values)?;
    let elements = function.type_of(instr.args[0]).repr().signed(args[0].bits);
    let size = u64::try_from(elements).unwrap_or(0).saturating_mul(element.size());
    if !(1..=MAX_BYTES).contains(&size) {
        return Err(format!(
            "data holds from 1 element up to {MAX_BYTES} bytes, not {elements} elements"
        ));
    }
    if data.ty.space() == Some(Space::Shared) && args.len() > 1 {
        return Err("shared memory cannot have initial values".to_owned());
    }
    for (&var, value) in instr.args.iter().zip(args).skip(1) {
        let (name, ty) = (&function.vars[var].name, function.type_of(var));
        if ty.mentions_any() || (element != Type::I8 && !element.accepts(ty)) {
            return Err(format!(
                "`{name}` has type `{ty}`, but the elements have type `{element}`"
            ));
        }
        let offset = data.bytes.len() as u64;
        let addend = value.bits as i64;
        data.relocations.extend(value.base.map(|target| Relocation { offset, target, addend }));
        data.bytes.extend(&value.bits.to_le_bytes()[..ty.size() as usize]);
    }
    if data.bytes.len() as u64 > size {
        return Err(format!("the values do not fit in {}", count(elements as usize, "element")));
    }
    data.size = size;
    data.align = element.size().max(instr.op.align.unwrap_or(1).into());
    Ok(())
}

pub(super) fn check_uses(module: &Module, errors: &mut Errors) {
    for data in module.data.values() {
        let is_shared = |entry: &Relocation| module[entry.target].ty.space() == Some(Space::Shared);
        if data.relocations.iter().any(is_shared) {
            errors.report(&data.position, "data cannot hold the address of shared memory");
        }
    }
    for function in module.functions.values() {
        for instr in function.instrs().filter(|instr| instr.op.code != Opcode::Address) {
            // Data without a size has been reported.
            if let Target::Data(id) = instr.target
                && module[id].size > 0
                && let Err(message) = check_text(&module[id], function, instr)
            {
                errors.report(&instr.position, message);
            }
        }
    }
}

/// Checks a message, or the format of a `printf`.
fn check_text(text: &Data, function: &Function, instr: &Instr) -> Result<(), String> {
    if text.ty != Type::I8.pointer(Space::Constant) || !text.relocations.is_empty() {
        return Err(format!("`@{}` must be text, of type `ptr.constant<i8>`", text.name));
    }
    if instr.op.code != Opcode::Printf {
        return Ok(());
    }
    let format = Printf::parse(text.as_c_string()).map_err(|why| format!("bad format: {why}"))?;
    let (wanted, given) = (format.conversions().len(), instr.args.len());
    if wanted != given {
        return Err(format!("the format takes {}, not {given}", count(wanted, "value")));
    }
    for (conversion, &arg) in format.conversions().zip(&instr.args) {
        let (name, ty) = (&function.vars[arg].name, function.type_of(arg));
        if !conversion.accepts(ty) {
            return Err(format!(
                "`{name}` has type `{ty}`, which `%{}` cannot print",
                conversion.letter
            ));
        }
    }
    Ok(())
}
