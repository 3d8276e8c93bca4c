//! Every use of an opcode that has a builtin, and a module with a kernel for each.

use brilgpu_builtins::foreign::{Call, Spelling, Team, Use};
use brilgpu_ir::opcode::{Class, Order, Output, Rounding, Scope, Slot, Suffix};
use brilgpu_ir::{Op, Opcode, Scalar, Space, Type};
use serde_json::Value;

const SPACES: [Space; 4] = [Space::Global, Space::Shared, Space::Private, Space::Generic];

pub struct Case {
    pub op: Op,
    pub operands: Vec<Type>,
    pub result: Option<Type>,
    pub team: Team,
    pub call: Call,
}

pub fn flag(spelling: Spelling) -> String {
    format!("--builtins {spelling:?}").to_lowercase()
}

pub fn cases(spelling: Spelling) -> Vec<Case> {
    let mut cases = Vec::new();
    for op in Op::all().flat_map(with_suffixes) {
        let teams =
            [Team::Whole, Team::Partial].into_iter().take(1 + op.signature().optional.iter().len());
        for (team, (operands, result)) in
            teams.flat_map(|team| signatures(op).into_iter().map(move |it| (team, it)))
        {
            // A barrier for some lanes has no builtin.
            let call = spelling.spell(&Use { op, operands: &operands, result, team });
            let call = call.filter(|_| team == Team::Whole || result.is_some());
            cases.extend(call.map(|call| Case { op, operands, result, team, call }));
        }
    }
    cases
}

fn with_suffixes(op: Op) -> Vec<Op> {
    let orders: &[_] = match op.code {
        Opcode::AtomicLoad => &[Order::Relaxed, Order::Acquire, Order::SeqCst],
        Opcode::AtomicStore => &[Order::Relaxed, Order::Release, Order::SeqCst],
        Opcode::Fence => &Order::ALL[1..],
        _ => Order::ALL,
    };
    let scopes = [Scope::Device, Scope::Group, Scope::System, Scope::Subgroup].into_iter().cycle();
    match op.info().suffixes.first() {
        Some(Suffix::Rounding) => {
            Rounding::ALL.iter().map(|&rounding| Op { rounding, ..op }).collect()
        }
        Some(Suffix::Order) => {
            orders.iter().zip(scopes).map(|(&order, scope)| Op { order, scope, ..op }).collect()
        }
        _ => vec![op],
    }
}

fn numbers(class: Class) -> impl Iterator<Item = Type> + Clone {
    let all = Scalar::ALL.into_iter().map(Type::of);
    all.filter(move |&ty| class.contains(ty) && (ty.is_int() || ty.is_float()))
}

fn signatures(op: Op) -> Vec<(Vec<Type>, Option<Type>)> {
    let signature = op.signature();
    let has_pointer = signature
        .operands
        .iter()
        .any(|slot| matches!(slot, Slot::Place | Slot::I32Place | Slot::Source));
    let is_atomic = op.info().family.name == "atomic";
    let ts: Vec<Type> = match op.code {
        _ if signature.irregular.is_some() || signature.labels > 0 => return Vec::new(),
        Opcode::InSpace => vec![Type::I8.pointer(Space::Generic)],
        // Every spelling compares and exchanges integers.
        Opcode::AtomicCas => numbers(Class::INT).collect(),
        _ if signature.t == Class::NONE => vec![Type::INT],
        _ => numbers(op.class()).collect(),
    };
    let spaces = SPACES.into_iter().filter(|&space| !is_atomic || space != Space::Private);
    let spaces = spaces.take(if has_pointer { SPACES.len() } else { 1 });
    let mut found = Vec::new();
    for (t, space) in ts.into_iter().flat_map(|t| spaces.clone().map(move |space| (t, space))) {
        let operand = |slot: &Slot| match *slot {
            Slot::Is(ty) => ty,
            Slot::Index => Type::I32,
            Slot::Place | Slot::Source => t.pointer(space),
            Slot::I32Place => Type::I32.pointer(space),
            Slot::T | Slot::Value => t,
        };
        let results = match (signature.output, op.code) {
            (Output::Nothing, _) => vec![None],
            (Output::Is(ty), _) => vec![Some(ty)],
            (Output::U, Opcode::Upsample) => {
                numbers(signature.u).filter(|u| u.bits() == 2 * t.bits()).map(Some).collect()
            }
            (Output::U, Opcode::Fptrunc) => {
                numbers(signature.u).filter(|u| u.bits() < t.bits()).map(Some).collect()
            }
            (Output::U, _) => numbers(signature.u).map(Some).collect(),
            _ => vec![Some(t)],
        };
        found.extend(
            results
                .into_iter()
                .map(|result| (signature.operands.iter().map(operand).collect(), result)),
        );
    }
    found
}

/// The kernel for case `n` is `@kn`. Its operands come out of memory, so nothing is known of them.
pub fn module(cases: &[Case]) -> String {
    let kernel = |(number, case): (usize, &Case)| {
        let (mut params, mut body) = (String::new(), String::from("  kernel;\n"));
        for (index, ty) in case.operands.iter().enumerate() {
            params += &format!("p{index}: ptr<{ty}>, ");
            body += &format!("  x{index}: {ty} = load p{index};\n");
        }
        let mut args: String = (0..case.operands.len()).map(|index| format!(" x{index}")).collect();
        if case.team == Team::Partial {
            body += "  here: int = subgroup.active;\n";
            args += " here";
        }
        body += &match case.result {
            Some(ty) => format!("  y: {ty} = {}{args};\n  store out y;\n", case.op),
            None => format!("  {}{args};\n", case.op),
        };
        format!("@k{number}({params}out: ptr<{}>) {{\n{body}}}\n", case.result.unwrap_or(Type::INT))
    };
    cases.iter().enumerate().map(kernel).collect()
}

/// The cases whose opcode is not in their kernel of a module in JSON, at the same types.
pub fn lost(cases: &[Case], json: &str) -> Vec<String> {
    let module: Value = serde_json::from_str(json).unwrap();
    let functions = module["functions"].as_array().unwrap().iter();
    let bodies: std::collections::HashMap<_, _> = functions
        .map(|it| (it["name"].as_str().unwrap(), it["instrs"].as_array().unwrap()))
        .collect();
    let is_lost = |&(number, case): &(usize, &Case)| {
        let body = bodies[format!("k{number}").as_str()];
        let type_of = |name: &Value| {
            body.iter().find(|instr| instr["dest"] == *name).map(|instr| &instr["type"])
        };
        let is = |given: Option<&Value>, ty: Option<&Type>| {
            ty.is_none_or(|ty| {
                ty.is_pointer() || given.is_some_and(|given| *given == ty.to_string())
            })
        };
        !body.iter().any(|instr| {
            let first = instr["args"].get(0).and_then(type_of);
            // A position has the width of its builtin.
            let result = case.result.filter(|_| !case.operands.is_empty());
            instr["op"] == case.op.to_string()
                && is(first, case.operands.first())
                && is(instr.get("type"), result.as_ref())
        })
    };
    let describe = |(_, case): (_, &Case)| format!("{} as {}", case.op, case.call.symbol);
    cases.iter().enumerate().filter(is_lost).map(describe).collect()
}
