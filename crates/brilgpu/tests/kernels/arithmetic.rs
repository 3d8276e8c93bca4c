//! Every primitive arithmetic opcode, at every type and over edge values, in a kernel.
//! The host works out the same expressions, and the bits must agree.

use crate::simulated::{CARDS, run_on};
use brilgpu_ir::eval::from_f64;
use brilgpu_ir::opcode::{Effect, Output, Rounding, Side, Slot, Suffix};
use brilgpu_ir::{Op, Opcode, Scalar, Type};
use libtest_mimic::{Failed, Trial};
use std::path::Path;
use std::{fs, io};

/// An expression over the operands `a`, `b` and `c`, and its type.
type Expression = (String, Type);

fn types() -> impl Iterator<Item = Type> {
    Scalar::ALL.into_iter().filter(|&scalar| scalar != Scalar::Any).map(Type::of)
}

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for ty in types() {
        for in_pairs in [true, false].into_iter().filter(|&pairs| pairs || ty != Type::CHAR) {
            let name = format!("{ty}{}", if in_pairs { "" } else { "-with-constants" });
            let trial = |prefix: &str, devices: &'static [&str]| {
                let name = name.clone();
                Trial::test(format!("{prefix}arithmetic/{name}"), move || {
                    compare(&name, ty, in_pairs, devices)
                })
            };
            trials.push(trial("", &["cpu --width 1", "cpu --width 8"]));
            trials.push(trial("opencl/", &["opencl"]).with_ignored_flag(true));
            trials.push(trial("hsail/", &["hsail"]).with_ignored_flag(true));
            trials.push(trial("cuda/", CARDS).with_ignored_flag(true));
        }
    }
    trials
}

/// `math.mad` is left out, since a device may round it once or twice.
fn primitives(ty: Type) -> impl Iterator<Item = Op> {
    Op::all().filter(move |op| {
        let (info, signature) = (op.info(), op.signature());
        let is_arithmetic = matches!(info.effect, Effect::Pure | Effect::Partial)
            && info.side == Side::Both
            && !info.library
            && signature.irregular.is_none()
            && !matches!(op.code, Opcode::Undef | Opcode::Ptradd | Opcode::Mad);
        let only_takes = |slot: &Slot| *slot == Slot::Is(ty);
        let is_fixed = !signature.operands.is_empty() && signature.operands.iter().all(only_takes);
        is_arithmetic && (signature.t.contains(ty) || is_fixed)
    })
}

fn result_types(op: Op, from: Type) -> Vec<Type> {
    let signature = op.signature();
    let is_allowed = |to: &Type| match op.code {
        Opcode::Trunc | Opcode::Fptrunc => to.bits() < from.bits(),
        Opcode::Zext | Opcode::Sext | Opcode::Fpext => to.bits() > from.bits(),
        Opcode::Bitcast => to.bits() == from.bits(),
        _ => true,
    };
    match signature.output {
        Output::Is(ty) => vec![ty],
        Output::U => types().filter(|&to| signature.u.contains(to)).filter(is_allowed).collect(),
        _ => vec![from],
    }
}

/// Keeps clear of what the language leaves open or calls an error.
fn apply(name: &str, op: Op, ty: Type, result: Type, operands: [&str; 3]) -> Expression {
    use Opcode::*;
    let [a, b, c] = operands;
    let text = match op.code {
        Div | Rem | Udiv | Urem => format!("({name} {a} (select (= {b} 0) 1 {b}))"),
        Int2char => format!("({name} (if (ult {a} 0xd800) {a} 0x10ffff))"),
        Select => format!("(select (< (bits.{ty} {a}) (bits.{ty} {c})) {b} {c})"),
        Fmin | Fmax => format!("(if (and (= {a} 0) (= {b} 0)) 0 ({name} {a} {b}))"),
        Fptosi | Fptoui => {
            let span = 2f64.powi(result.bits() as i32);
            let least = if op.code == Fptosi { -span / 2.0 } else { 0.0 };
            let whole = format!("(math.trunc (float {a}))");
            let fits = format!("(and (>= {whole} {least:e}) (< {whole} {:e}))", least + span);
            format!("(if {fits} ({name} {a}) 0)")
        }
        _ => format!("({name} {})", operands[..op.signature().operands.len()].join(" ")),
    };
    (text, result)
}

fn on_variables(ty: Type) -> Vec<Expression> {
    let mut expressions = Vec::new();
    for op in primitives(ty) {
        let mut names = vec![op.name()];
        if op.info().suffixes.contains(&Suffix::Rounding) {
            let directed = Rounding::ALL.iter().filter(|&&mode| mode != Rounding::NearestEven);
            names.extend(directed.map(|mode| format!("{}.{}", op.name(), mode.word())));
        }
        for result in result_types(op, ty) {
            let each = names.iter().map(|name| apply(name, op, ty, result, ["a", "b", "c"]));
            expressions.extend(each);
        }
    }
    expressions
}

/// Binary opcodes with a constant on either side, or one variable on both, which folding rewrites.
fn with_constants(ty: Type) -> Vec<Expression> {
    let literals: &[&str] = match ty {
        Type::BOOL => &["false", "true"],
        _ if ty.is_float() => &["0.0", "-0.0", "1", "-1", "3", "inf"],
        _ => &["0", "1", "-1", "7", "64"],
    };
    let mut expressions = Vec::new();
    for op in primitives(ty).filter(|op| op.signature().operands.len() == 2) {
        let with =
            |a: &str, b: &str| apply(&op.name(), op, ty, result_types(op, ty)[0], [a, b, ""]);
        expressions.push(with("a", "a"));
        for literal in literals {
            let constant = format!("(the {ty} {literal})");
            expressions.extend([with("a", &constant), with(&constant, "a")]);
        }
    }
    expressions
}

fn edge_values(ty: Type) -> Vec<u64> {
    let top = 1u64 << (ty.bits() - 1);
    let mut values = match ty {
        Type::BOOL => vec![0, 1],
        Type::CHAR => vec![0, 0x61, 0xff, 0xffff, 0x10000, 0x10ffff],
        _ if ty.is_float() => {
            let bits = |value: f64| from_f64(ty.repr(), value);
            let (one, infinity) = (bits(1.0), bits(f64::INFINITY));
            let least_normal = bits(2.0) - one;
            let mut values = vec![0, 1, least_normal - 1, least_normal, one - 1, one, one + 1];
            values.extend([infinity - 1, infinity, infinity + 1, top - 1]);
            values.extend([top, top | 1, top | one, top | (infinity - 1), top | infinity]);
            let fractions = [0.1, -0.5, 1.5, 2.5, -3.0, 127.5, -128.9, 255.9, 65519.99, 6e-8];
            let powers = [15, 31, 32, 63, 64].map(|power| 2f64.powi(power));
            // Just above a tie of f16 and of bf16: rounding through f32 would lose the excess.
            let ties = [11, 8].map(|digits| 1.0 + 2f64.powi(-digits) + 2f64.powi(-40));
            values.extend(fractions.into_iter().chain(powers).chain(ties).map(bits));
            values
        }
        _ => {
            let width = u64::from(ty.bits());
            let mut values = vec![0, 1, 2, 7, width - 1, width, width + 1, top - 1, top, top + 1];
            values.extend([!0, !1, !6, 0x0123_4567_89ab_cdef, 257, 2049, 65519, 65520]);
            // Just above a tie of bf16, of f32 and of float.
            let above_tie = |digits: u32| top >> 1 | (top >> 1) >> digits | 1;
            values.extend([8, 24, 53].map(above_tie));
            values.into_iter().map(|value| ty.repr().wrap(value)).collect()
        }
    };
    values.sort_unstable();
    values.dedup();
    values
}

/// Values travel as the bits of an `int`. All NaNs count as one result.
const CONVERSIONS: &str = "
(function value.bool ((bits int)) -> bool (!= bits 0))
(function value.char ((bits int)) -> char (char bits))
(each T (i8 i16 i32 int) (function value.T ((bits int)) -> T (T bits)))
(each T (bool char i8 i16 i32 int)
  (function bits.T ((v T)) -> int (int v))
  (function is-nan.T ((bits int)) -> bool false))
(each (T BITS) ((f16 i16) (bf16 i16) (f32 i32) (float int))
  (function value.T ((bits int)) -> T (bitcast (BITS bits)))
  (function bits.T ((v T)) -> int (int (bitcast BITS v)))
  (function is-nan.T ((bits int)) -> bool (!= (value.T bits) (value.T bits))))
(each T (bool char i8 i16 i32 int f16 bf16 f32 float)
  (function agree.T ((x int) (y int)) -> bool (or (= x y) (and (is-nan.T x) (is-nan.T y)))))";

/// A program that prints a line for each disagreement, then how many results it compared.
fn program(ty: Type, expressions: &[Expression], values: &[u64], items: usize) -> String {
    let (count, edges) = (expressions.len(), values.len());
    let numbered = || expressions.iter().enumerate();
    let stores: String = numbered()
        .map(|(k, (text, result))| format!("(set! (at out {k} i) (bits.{result} {text}))\n"))
        .collect();
    let tests: String = numbered()
        .map(|(k, (_, result))| {
            let (found, wanted) = (format!("(at found {k} i)"), format!("(at wanted {k} i)"));
            format!(
                "(unless (agree.{result} {found} {wanted}) (report {k} in i {found} {wanted}))\n"
            )
        })
        .collect();
    let values: String = values.iter().map(|value| format!(" {value}")).collect();
    format!(
        r#"{CONVERSIONS}
(data edges (ptr.constant int) (){values})
(function operand ((in (ptr int)) (i int) (which int)) -> int
  (let ((row (/ i {edges})))
    (at in (% (cond ((= which 0) i) ((= which 1) row) (else (+ (* 5 i) (* 3 row)))) {edges}))))
(function compute ((in (ptr int)) (out (ptr int)) (i int))
  (let ((out (view out {count} {items}))
        (a (value.{ty} (operand in i 0)))
        (b (value.{ty} (operand in i 1)))
        (c (value.{ty} (operand in i 2))))
    {stores}))
(kernel each-item ((out (ptr int)))
  (when (< (global_id.x) {items}) (compute edges out (global_id.x))))
(function report ((k int) (in (ptr int)) (i int) (found int) (wanted int))
  (printf "%d a = %#x, b = %#x, c = %#x gave %#x, not %#x\n"
          k (operand in i 0) (operand in i 1) (operand in i 2) found wanted))
(function main ()
  (let ((in (alloc int {edges})) (out (alloc.device int {count} {items}))
        (found (alloc int {count} {items})) (wanted (alloc int {count} {items})))
    (copy in edges {edges})
    (launch each-item (+ (/ {items} 64) 1) 64 out)
    (copy found out (* {count} {items}))
    (for (i 0 {items})
      (compute in wanted i)
      {tests})
    (print (* {count} {items}))
    (free in) (free out) (free found) (free wanted)))"#
    )
}

/// Leaves the program where the check of a GPU collects it, as a test that states its output.
fn keep(name: &str, source: &str, expressions: &[Expression], results: usize) -> io::Result<()> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("arithmetic");
    let key = expressions.iter().enumerate().map(|(k, (text, _))| format!(";;; {k}: {text}\n"));
    let text = format!(";;; OUT: {results}\n{}{source}\n", key.collect::<String>());
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(format!("{name}.sexp")), text)
}

fn compare(name: &str, ty: Type, in_pairs: bool, devices: &[&str]) -> Result<(), Failed> {
    let expressions = if in_pairs { on_variables(ty) } else { with_constants(ty) };
    assert!(!expressions.is_empty());
    let values = edge_values(ty);
    let items = values.len().pow(if in_pairs { 2 } else { 1 });
    let source = program(ty, &expressions, &values, items);
    keep(name, &source, &expressions, expressions.len() * items)?;
    let mut report = String::new();
    for device in devices {
        let output = run_on(device).words("- --from sexp").input(&source).succeeds();
        let mut lines: Vec<&str> = output.lines().collect();
        assert_eq!(lines.pop(), Some(&*(expressions.len() * items).to_string()));
        for (index, (text, result)) in expressions.iter().enumerate() {
            let prefix = format!("{index} ");
            if let Some(first) = lines.iter().find_map(|line| line.strip_prefix(&prefix)) {
                report += &format!("{device}: {text} as {result}: {first}\n");
            }
        }
    }
    if report.is_empty() { Ok(()) } else { Err(report.into()) }
}
