//! Turns parts of a checked module back into a program that checks and means the same.

use crate::ast::{self, Literal};
use crate::eval::to_f64;
use crate::{Data, DataId, FuncId, Item, Module, Op, Opcode, Scalar, Target, Type};
use rustc_hash::FxHashMap;

/// Hands out names that differ from each other.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// Each name taken, with the last number tried after it.
    taken: FxHashMap<String, usize>,
}

impl Names {
    pub fn reserve(&mut self, name: &str) {
        self.taken.entry(name.to_owned()).or_default();
    }

    /// `wanted` if it is free, and otherwise `wanted.N`.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.taken.contains_key(&name) {
            let tries = self.taken.entry(wanted.to_owned()).or_default();
            *tries += 1;
            name = format!("{wanted}.{tries}");
        }
        self.reserve(&name);
        name
    }
}

fn define(dest: &str, ty: Type, op: impl Into<Op>, args: Vec<String>) -> ast::Instr {
    let (op, dest) = (op.into().to_string(), Some(dest.to_owned()));
    ast::Instr { op, dest, ty: Some(ty.to_name()), args, ..ast::Instr::default() }
}

/// Instructions that give `dest` these bits. Pointers, infinities and NaNs have no literal, so
/// they go through an integer.
pub fn spell_constant(dest: &str, ty: Type, bits: u64, names: &mut Names) -> Vec<ast::Instr> {
    let literal = match ty.repr() {
        _ if ty.is_pointer() => None,
        Scalar::Bool => Some(Literal::Bool(bits != 0)),
        Scalar::Char => Some(Literal::Char(char::from_u32(bits as u32).unwrap_or_default())),
        Scalar::F32 => {
            // The shortest digits for an `f32` read better, where they survive the trip.
            let value = f32::from_bits(bits as u32);
            let short = value.to_string().parse().ok().filter(|&short: &f64| short as f32 == value);
            Some(short.unwrap_or(value.into())).filter(|x| x.is_finite()).map(Literal::Float)
        }
        float if float.is_float() => {
            Some(to_f64(float, bits)).filter(|x| x.is_finite()).map(Literal::Float)
        }
        int => Some(Literal::Int(int.signed(bits).into())),
    };
    if literal.is_some() {
        return vec![ast::Instr { value: literal, ..define(dest, ty, Opcode::Const, vec![]) }];
    }
    let integer = [Type::I16, Type::I32].into_iter().find(|int| int.bits() == ty.bits());
    let source = names.fresh(&format!("{dest}.bits"));
    let mut instrs = spell_constant(&source, integer.unwrap_or(Type::INT), bits, names);
    let cast = if ty.is_pointer() { Opcode::Inttoptr } else { Opcode::Bitcast };
    instrs.push(define(dest, ty, cast, vec![source]));
    instrs
}

impl Module {
    pub fn name_of(&self, target: Target) -> Option<&str> {
        match target {
            Target::None => None,
            Target::Func(id) => Some(&self[id].name),
            Target::Data(id) => Some(&self[id].name),
        }
    }

    pub fn unparse_function(&self, id: FuncId) -> ast::Function {
        let function = &self[id];
        let name = |&var: &crate::Var| function.vars[var].name.clone();
        let item = |item: &Item| match item {
            Item::Label(label) => {
                ast::Item::Label { name: function.labels[*label].clone(), position: None }
            }
            Item::Instr(instr) => ast::Item::Instr(ast::Instr {
                op: instr.op.to_string(),
                dest: instr.dest.as_ref().map(name),
                ty: instr.dest.map(|dest| function.type_of(dest).to_name()),
                args: instr.args.iter().map(name).collect(),
                funcs: self.name_of(instr.target).map(str::to_owned).into_iter().collect(),
                labels: instr.labels.iter().map(|&label| function.labels[label].clone()).collect(),
                value: (instr.op.code == Opcode::Const)
                    .then(|| spell_constant("", instr.ty, instr.value, &mut Names::default()))
                    .and_then(|spelled| spelled[0].value),
                position: instr.position.clone(),
            }),
        };
        let param = |var| ast::Param { name: name(var), ty: function.type_of(*var).to_name() };
        ast::Function {
            name: function.name.clone(),
            params: function.params.iter().map(param).collect(),
            result: function.result.map(Type::to_name),
            body: function.body.iter().map(item).collect(),
            position: function.position.clone(),
        }
    }

    pub fn unparse_data(&self, id: DataId) -> ast::Function {
        let Data { name, ty, size, align, bytes, relocations, position, .. } = &self[id];
        let element = ty.pointee().expect("data has a pointer type");
        let mut names = Names::default();
        let count = names.fresh("count");
        let mut body = spell_constant(&count, Type::INT, size / element.size(), &mut names);
        let mut values = vec![count];
        let mut relocations = relocations.iter().peekable();
        let mut offset = 0;
        while offset < bytes.len() {
            let value = names.fresh("v");
            if let Some(relocation) = relocations.next_if(|next| next.offset == offset as u64) {
                let target = &self[relocation.target];
                let [start, cast, addend, moved] = ["p", "p", "n", "p"].map(|n| names.fresh(n));
                let byte_pointer = Type::I8.pointer(crate::Space::Generic);
                let funcs = vec![target.name.clone()];
                body.push(ast::Instr {
                    funcs,
                    ..define(&start, target.ty, Opcode::Address, vec![])
                });
                body.push(define(&cast, byte_pointer, Opcode::Ptrcast, vec![start]));
                body.extend(spell_constant(
                    &addend,
                    Type::INT,
                    relocation.addend as u64,
                    &mut names,
                ));
                body.push(define(&moved, byte_pointer, Opcode::Ptradd, vec![cast, addend]));
                let ty = if element.is_pointer() { element } else { byte_pointer };
                body.push(define(&value, ty, Opcode::Ptrcast, vec![moved]));
                offset += 8;
            } else {
                let own = &bytes[offset..offset + element.size() as usize];
                let bits = own.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                body.extend(spell_constant(&value, element, bits, &mut names));
                offset += own.len();
            }
            values.push(value);
        }
        let op = Op {
            align: (*align != element.size()).then_some(*align as u16),
            ..Opcode::Data.into()
        };
        body.push(ast::Instr { op: op.to_string(), args: values, ..ast::Instr::default() });
        ast::Function {
            name: name.clone(),
            params: Vec::new(),
            result: Some(ty.to_name()),
            body: body.into_iter().map(ast::Item::Instr).collect(),
            position: position.clone(),
        }
    }
}
