//! Calls: of the module's functions, and of those that the driver provides.

use super::form::Form;
use crate::ptx::function::{Formal, PRIVATE_BYTES, Signature};
use crate::ptx::syntax::Arg;
use crate::ptx::translator::Translator;
use crate::storage::aligned;
use crate::{Refusable, unsupported};
use brilgpu_builtins::nvidia::printf::{fail_assertion, vprintf};
use brilgpu_ir::build::Operand;
use brilgpu_ir::{Opcode, Space, Type};

pub fn is_system_call(name: &str) -> bool {
    matches!(name, "vprintf" | "__assertfail" | "malloc" | "free")
}

pub fn call<'t>(t: &mut Translator<'t, '_>, form: &mut Form<'t>) -> Refusable<()> {
    form.has("uni");
    let (results, rest) = match form.args {
        [Arg::List(results), rest @ ..] => (&results[..], rest),
        rest => (&[][..], rest),
    };
    let (name, args) = match rest {
        [Arg::Name(name)] => (*name, &[][..]),
        [Arg::Name(name), Arg::List(args)] => (*name, &args[..]),
        _ => return Err(unsupported("a call through a function pointer")),
    };
    let source = t.source;
    let &index = source
        .module
        .function_names
        .get(name)
        .ok_or_else(|| format!("`{name}` is not declared"))?;
    let (callee, symbol) = (&source.module.functions[index], &source.symbols.functions[index]);
    if callee.body.is_none() && is_system_call(name) {
        return system_call(t, name, results, args);
    }
    if callee.is_kernel {
        return Err(format!("`{name}` is a kernel"));
    }
    if source.symbols.recursive_calls.contains(&(t.index, index)) {
        return Err(unsupported(format!("recursion, as in this call of `{name}`,")));
    }
    let signature = Signature::of(source, callee)?;
    if (results.len(), args.len()) != (signature.results.len(), signature.params.len()) {
        return Err(format!("`{name}` is declared with other parameters or results"));
    }

    let exited = symbol.may_exit.then(|| exit_flag(t));
    let (mut passed, mut scalar_results) = (Vec::from_iter(exited.clone()), Vec::new());
    for (arg, &formal) in results.iter().zip(&signature.results) {
        match formal {
            Formal::Bytes(size) => passed.push(t.passed_bytes(arg, size)?),
            Formal::Scalar(ty) if signature.direct_result().is_none() => {
                let size = t.b.constant(Type::INT, ty.size());
                let place = t.b.op_as(
                    aligned(Opcode::AllocPrivate, Type::I8, ty.size()),
                    PRIVATE_BYTES,
                    [&size],
                );
                scalar_results.push((arg, t.b.point_to(&place, ty)));
                passed.push(place);
            }
            Formal::Scalar(_) => {}
        }
    }
    for (arg, &formal) in args.iter().zip(&signature.params) {
        passed.push(match formal {
            Formal::Scalar(ty) => t.read_passed(arg, ty)?,
            Formal::Bytes(size) => t.passed_bytes(arg, size)?,
        });
    }
    let direct = signature.direct_result().map(|ty| t.b.variable("v", ty));
    t.b.emit(Opcode::Call, direct.as_ref(), Some(&symbol.name), &passed);
    exited.map_or(Ok(()), |flag| leave_if_set(t, &flag))?;
    for (arg, place) in scalar_results {
        let value = t.b.op(Opcode::Load, [&place]);
        t.write_passed(arg, &value)?;
    }
    direct.map_or(Ok(()), |value| t.write_passed(&results[0], &value))
}

/// A function passes its caller's flag on, and a kernel makes one.
fn exit_flag(t: &mut Translator) -> Operand {
    t.exited.clone().unwrap_or_else(|| {
        let (one, no) = (t.b.int(Type::INT, 1), t.b.constant(Type::BOOL, 0));
        let flag = t.b.op_as(Opcode::AllocPrivate, Type::BOOL.pointer(Space::Private), [&one]);
        t.b.effect(Opcode::Store, [&flag, &no]);
        flag
    })
}

fn leave_if_set(t: &mut Translator, flag: &Operand) -> Refusable<()> {
    let (is_set, [leave, stay]) =
        (t.b.op(Opcode::Load, [flag]), ["leave", "stay"].map(|hint| t.b.label(hint)));
    t.b.branch(&is_set, &leave, &stay);
    t.b.place(&leave);
    t.leave()?;
    t.b.place(&stay);
    Ok(())
}

fn system_call<'t>(
    t: &mut Translator<'t, '_>,
    name: &str,
    results: &[Arg],
    args: &'t [Arg<'t>],
) -> Refusable<()> {
    match (name, args) {
        ("vprintf", [format, values]) => {
            let values = t.pointer(&Arg::Memory(values.clone().into()), Space::Generic)?;
            t.for_text_at(format, |t, format| {
                let count = vprintf(t.b, format, &values)?;
                results.iter().try_for_each(|result| t.write_passed(result, &count))
            })
        }
        ("__assertfail", [condition, ..]) => t.for_text_at(condition, |t, condition| {
            fail_assertion(t.b, condition);
            Ok(())
        }),
        _ => Err(unsupported(format!("calling `{name}` on the device"))),
    }
}
