//! Turns `.param` variables into registers, so that pointers can be followed through them.
//!
//! ```text
//! ld.param.u64 %rd1, [k_param_0+8];   =>   mov.u64 %rd1, k_param_0.8;
//! ```
//!
//! A kernel's struct is cut into the pieces that its code reads. One whose address is taken stays
//! in memory, and so does a struct that is passed between functions.

use super::syntax::{Arg, Function, Instruction, Module, Reg, Register, StateSpace, Statement};
use super::syntax::{Var, Variable};
use super::types::Ty;
use super::uses::Uses;
use cranelift_entity::PrimaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A little over what any NVIDIA card takes.
pub const MAX_KERNEL_PARAM_BYTES: u64 = 32 << 10;

pub struct Split {
    /// By offset.
    pub pieces: Vec<(u64, Reg)>,
    /// The code uses memory, into which the pieces must first be stored.
    pub is_in_memory: bool,
}

/// An `ld.param` or `st.param` at a place that is known.
struct Access<'i, 'a> {
    variable: Var,
    offset: u64,
    ty: Ty,
    type_word: &'a str,
    values: &'i [Arg<'a>],
}

/// Registers that hold the address of a parameter, and serve only to load from it.
type Aliases = FxHashMap<Reg, Var>;
type Variables<'a> = PrimaryMap<Var, Variable<'a>>;

/// Gives how each kernel's parameters were split.
pub fn to_registers(module: &mut Module) -> FxHashMap<Var, Split> {
    let mut kernel_params = FxHashMap::default();
    for function in &mut module.functions {
        let aliases = aliases(function, &module.variables);
        let mut splits = split(function, &module.variables, &aliases);
        if let Some(body) = function.body.take() {
            let rewrite = |statement| rewrite(statement, &splits, &aliases, &function.registers);
            function.body = Some(body.into_iter().flat_map(rewrite).collect());
        }
        for formal in function.results.iter_mut().chain(&mut function.params) {
            match *formal {
                Arg::Variable(id) if function.is_kernel => {
                    kernel_params.extend(splits.remove_entry(&id));
                }
                _ => pass_register(formal, &splits),
            }
        }
    }
    kernel_params
}

fn aliases(function: &Function, variables: &Variables) -> Aliases {
    let uses = Uses::new(function);
    let alias = |register| match uses.only_writer(register)? {
        Instruction { name: "mov", args, .. } => match args[..] {
            [_, Arg::Variable(id)] if variables[id].space == StateSpace::Param => {
                Some((register, id))
            }
            _ => None,
        },
        _ => None,
    };
    let mut aliases: Aliases = function.registers.keys().filter_map(alias).collect();
    let all = aliases.clone();
    let loads = |reader: &&Instruction| reader.name == "ld" && access(reader, &all).is_some();
    aliases.retain(|&register, _| uses.readers[register].iter().all(loads));
    aliases
}

fn access<'i, 'a>(instruction: &'i Instruction<'a>, aliases: &Aliases) -> Option<Access<'i, 'a>> {
    let (("ld", [value, Arg::Memory(address)]) | ("st", [Arg::Memory(address), value])) =
        (instruction.name, &instruction.args[..])
    else {
        return None;
    };
    let (space, type_word, values) = match (&instruction.modifiers[..], value) {
        (&[space, "v2" | "v4", ty], Arg::Vector(values)) => (space, ty, &values[..]),
        (&[space, "b128"], Arg::Vector(values)) => (space, "b64", &values[..]),
        (&[space, ty], value) => (space, ty, std::slice::from_ref(value)),
        _ => return None,
    };
    let (base, offset) = address.split_offset();
    let variable = match (base, StateSpace::named(space)?) {
        (Arg::Variable(variable), StateSpace::Param) => *variable,
        (Arg::Register(register), StateSpace::Param) => *aliases.get(register)?,
        _ => return None,
    };
    let ty = Ty::named(type_word).filter(|&ty| ty != Ty::PREDICATE)?;
    Some(Access { variable, offset: offset.try_into().ok()?, ty, type_word, values })
}

impl Access<'_, '_> {
    fn offsets(&self) -> impl Iterator<Item = u64> {
        (0..self.values.len() as u64).map(|lane| self.offset + lane * self.ty.size())
    }
}

fn defines_alias(instruction: &Instruction, aliases: &Aliases) -> bool {
    matches!(instruction.args.first(), Some(Arg::Register(dest)) if aliases.contains_key(dest))
}

fn split(
    function: &mut Function,
    variables: &Variables,
    aliases: &Aliases,
) -> FxHashMap<Var, Split> {
    let (mut accessed, mut in_memory) =
        (BTreeMap::<Var, Vec<(u64, Ty)>>::new(), FxHashSet::default());
    for instruction in function.instructions().filter(|own| !defines_alias(own, aliases)) {
        if let Some(access) = access(instruction, aliases) {
            let (size, whole) = (access.ty.size(), variables[access.variable].size());
            if !access.offsets().all(|offset| offset % size == 0 && offset + size <= whole) {
                in_memory.insert(access.variable);
            }
            let places = access.offsets().map(|offset| (offset, access.ty));
            accessed.entry(access.variable).or_default().extend(places);
            continue;
        }
        for arg in &instruction.args {
            arg.each_leaf(&mut |leaf| match *leaf {
                Arg::Variable(id) if instruction.name == "call" => {
                    _ = accessed.entry(id).or_default()
                }
                Arg::Variable(id) => _ = in_memory.insert(id),
                _ => {}
            });
        }
    }
    let mut kernel_params = FxHashSet::default();
    for formal in function.results.iter().chain(&function.params) {
        if let Arg::Variable(id) = *formal {
            accessed.entry(id).or_default();
            kernel_params.extend(function.is_kernel.then_some(id));
        }
    }
    let split_one = |(id, places)| {
        let (variable, is_in_memory): (&Variable, _) = (&variables[id], in_memory.contains(&id));
        let can_split = match kernel_params.contains(&id) {
            true => variable.size() <= MAX_KERNEL_PARAM_BYTES,
            false => {
                variable.space == StateSpace::Param && variable.elements.is_none() && !is_in_memory
            }
        };
        let ty = variable.ty.ok().filter(|&ty| can_split && ty != Ty::PREDICATE)?;
        let pieces = match variable.elements {
            None => vec![(0, ty)],
            Some(_) if is_in_memory => words(variable),
            Some(_) => widest(places, variable),
        };
        // Compilers put the function's whole symbol before `param_0`.
        let short =
            variable.name.strip_prefix(function.name).and_then(|rest| rest.strip_prefix('_'));
        let short = short.unwrap_or(variable.name);
        let name =
            |offset| variable.elements.map_or(short.to_owned(), |_| format!("{short}.{offset}"));
        let register =
            |(offset, ty)| (offset, function.registers.push(Register { name: name(offset), ty }));
        Some((id, Split { pieces: pieces.into_iter().map(register).collect(), is_in_memory }))
    };
    accessed.into_iter().filter_map(split_one).collect()
}

fn words(variable: &Variable) -> Vec<(u64, Ty)> {
    let bytes = 1 << (variable.align | variable.size() | 8).trailing_zeros();
    (0..variable.size() / bytes).map(|word| (word * bytes, Ty::untyped(8 * bytes as u32))).collect()
}

/// The places that lie inside no other, and a last byte if the struct needs one to have its size.
fn widest(mut places: Vec<(u64, Ty)>, variable: &Variable) -> Vec<(u64, Ty)> {
    places.sort_by_key(|&(offset, ty)| (offset, Reverse(ty.size())));
    let mut end = 0;
    places.retain(|&(offset, ty)| {
        let is_new = offset >= end;
        end = end.max(offset + ty.size());
        is_new
    });
    if end.next_multiple_of(variable.align) < variable.size() {
        places.push((variable.size() - 1, Ty::untyped(8)));
    }
    places
}

fn rewrite<'a>(
    statement: Statement<'a>,
    splits: &FxHashMap<Var, Split>,
    aliases: &Aliases,
    registers: &PrimaryMap<Reg, Register>,
) -> Vec<Statement<'a>> {
    let Statement::Instruction(mut instruction) = statement else { return vec![statement] };
    let in_registers = |id: &Var| splits.get(id).filter(|split| !split.is_in_memory);
    if let [Arg::Register(dest), ..] = instruction.args[..]
        && aliases.get(&dest).and_then(in_registers).is_some()
    {
        return Vec::new();
    }
    if let Some(access) = access(&instruction, aliases)
        && let Some(Split { pieces, .. }) = in_registers(&access.variable)
    {
        let mov = |(offset, value): (u64, &Arg<'a>)| {
            let (start, register) =
                pieces[pieces.partition_point(|&(start, _)| start <= offset) - 1];
            let piece = match registers[register].ty.size() == access.ty.size() {
                true => Arg::Register(register),
                false => Arg::Field(register, 8 * (offset - start) as u32),
            };
            let value = value.clone();
            let args =
                if instruction.name == "ld" { vec![value, piece] } else { vec![piece, value] };
            let modifiers = vec![access.type_word];
            Statement::Instruction(Instruction {
                name: "mov",
                modifiers,
                args,
                ..instruction.clone()
            })
        };
        return access.offsets().zip(access.values).map(mov).collect();
    }
    for arg in instruction.args.iter_mut().filter(|_| instruction.name == "call") {
        if let Arg::List(passed) = arg {
            passed.iter_mut().for_each(|arg| pass_register(arg, splits));
        }
    }
    vec![Statement::Instruction(instruction)]
}

fn pass_register(arg: &mut Arg, splits: &FxHashMap<Var, Split>) {
    if let Arg::Variable(id) = arg
        && let Some(&[(0, register)]) = splits.get(id).map(|split| &split.pieces[..])
    {
        *arg = Arg::Register(register);
    }
}
