//! Finds `@main`, and reads the words of a command line as its arguments.

use crate::Fault;
use brilgpu_ir::eval::from_f64;
use brilgpu_ir::format::count;
use brilgpu_ir::{Diagnostic, FuncId, Function, FunctionKind, Module, Scalar, Type, Var, Variable};

pub fn find_main(module: &Module) -> Result<FuncId, Fault> {
    let main = module.find("main").ok_or_else(|| Fault::new("there is no `@main` to run"))?;
    if module[main].kind != FunctionKind::Plain {
        let message = "`@main` must be a host function with a body";
        return Err(Diagnostic::at(&module[main].position, message).into());
    }
    Ok(main)
}

pub fn parse_arguments(main: &Function, words: &[String]) -> Result<Vec<u64>, Fault> {
    let refuse = |message| Fault::from(Diagnostic::at(&main.position, message));
    if words.len() != main.params.len() {
        let wanted = count(main.params.len() as u64, "argument");
        return Err(refuse(format!("`@main` takes {wanted}, not {}", words.len())));
    }
    let argument = |(&param, word): (&Var, &String)| {
        let Variable { name, ty } = &main.vars[param];
        parse_value(word, *ty).map_err(|wanted| {
            refuse(format!("`{name}` has type `{ty}`, so it takes {wanted}, not `{word}`"))
        })
    };
    main.params.iter().zip(words).map(argument).collect()
}

/// The word's value, or else what the word should have been.
pub fn parse_value(word: &str, ty: Type) -> Result<u64, String> {
    match ty.repr() {
        _ if ty.is_pointer() => Err("nothing that a command line can give".to_owned()),
        Scalar::Bool => word.parse::<bool>().map(u64::from).or(Err("`true` or `false`".to_owned())),
        Scalar::Char => word.parse::<char>().map(u64::from).or(Err("one character".to_owned())),
        scalar if scalar.is_float() => {
            word.parse().map(|value| from_f64(scalar, value)).or(Err("a number".to_owned()))
        }
        scalar => {
            // Stock Bril's `int` is signed. The narrow types may be written either way.
            let least = i64::MIN >> (64 - scalar.bits());
            let most = scalar.wrap(u64::MAX).min(i64::MAX as u64) as i64;
            let value = word.parse::<i64>().ok().filter(|value| (least..=most).contains(value));
            let value = value.ok_or_else(|| format!("an integer from {least} to {most}"))?;
            Ok(scalar.wrap(value as u64))
        }
    }
}
