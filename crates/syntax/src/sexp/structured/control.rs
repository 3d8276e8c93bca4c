//! Conditionals and loops. Each has one entry and one label where its paths meet again, so the
//! control flow that comes out is always reducible.

use super::body::Spot;
use super::value::{State, Untyped, Value, expect_type, mismatch};
use super::{Elaborator, Gives, Want, expect_count, no_value};
use crate::sexp::Parsed;
use crate::sexp::tree::{Kind, Tree};
use brilgpu_ir::ast::Literal;
use brilgpu_ir::opcode::Class;
use brilgpu_ir::{Op, Opcode, Type};
use std::slice;

/// The labels that `continue` and `break` jump to.
pub(super) struct Loop {
    next: String,
    end: String,
}

/// One path of a conditional.
struct Arm<'a> {
    /// The condition, and the value of it that chooses this arm. The last arm may have none.
    test: Option<(&'a Tree<'a>, bool)>,
    body: &'a [Tree<'a>],
    at: &'a Tree<'a>,
}

/// The temporary in which the arms of a conditional leave their values.
struct Merge<'a> {
    name: String,
    types: Vec<(Type, &'a Tree<'a>)>,
    waiting: Vec<Untyped<'a>>,
    copies: Vec<Spot>,
}

/// The variables of a `for`.
struct Counter {
    name: String,
    ty: Type,
    end: String,
    step: String,
    direction: Direction,
}

enum Direction {
    Up,
    Down,
    /// Down if this variable is true.
    Either(String),
}

fn arms<'a>(head: &str, tree: &'a Tree<'a>) -> Parsed<Vec<Arm<'a>>> {
    let single = |test, form| Arm { test, body: slice::from_ref(form), at: form };
    match (head, tree.operands()) {
        ("if", [test, then]) => Ok(vec![single(Some((test, true)), then)]),
        ("if", [test, then, other]) => {
            Ok(vec![single(Some((test, true)), then), single(None, other)])
        }
        ("if", _) => Err(tree.malformed("(if TEST THEN [ELSE])")),
        ("when" | "unless", [test, body @ ..]) => {
            Ok(vec![Arm { test: Some((test, head == "when")), body, at: tree }])
        }
        ("cond", clauses @ [.., last]) => {
            let arm = |at: &'a Tree<'a>| match at.list() {
                Some([test, body @ ..]) if !test.is("else") => {
                    Ok(Arm { test: Some((test, true)), body, at })
                }
                Some([_, body @ ..]) if std::ptr::eq(at, last) => Ok(Arm { test: None, body, at }),
                _ => Err(at.expected("`(TEST BODY...)`, or at the end `(else BODY...)`")),
            };
            clauses.iter().map(arm).collect()
        }
        ("cond", []) => Err(tree.malformed("(cond (TEST BODY...)... [(else BODY...)])")),
        _ => Err(tree.malformed(&format!("({head} TEST BODY...)"))),
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn condition(&mut self, tree: &'a Tree<'a>) -> Parsed<String> {
        let value = self.value(tree)?;
        let outcome = self.body.pass(value, Type::BOOL);
        self.noted(outcome)
    }

    /// Branches on a condition. An error in it is reported, and what it guards is still read.
    fn branch_on(&mut self, test: &'a Tree<'a>, labels: [&str; 2]) {
        let condition = self.condition(test).unwrap_or_default();
        self.body.branch(condition, labels, test);
    }

    pub(super) fn conditional(
        &mut self,
        head: &str,
        tree: &'a Tree<'a>,
        want: Want,
    ) -> Parsed<Gives<'a>> {
        let arms = arms(head, tree)?;
        let is_total = arms.last().is_some_and(|arm| arm.test.is_none());
        if want == Want::Value && !is_total {
            return Err(no_value(tree).note("it has no arm for when no test holds"));
        }
        let end = self.body.new_label(&format!("{head}.end"));
        let name = if want == Want::Value { self.body.temporary() } else { String::new() };
        let mut merge = Merge { name, types: Vec::new(), waiting: Vec::new(), copies: Vec::new() };
        let mut outcomes = Vec::new();
        for (index, arm) in arms.iter().enumerate() {
            let is_last = index + 1 == arms.len();
            let next = if is_last { end.clone() } else { self.body.new_label("else") };
            if let Some((test, sense)) = arm.test {
                let then = self.body.new_label("then");
                self.branch_on(test, if sense { [&then, &next] } else { [&next, &then] });
                self.body.label(&then, arm.at);
            }
            outcomes.push(self.arm(arm, want, &mut merge));
            if !is_last {
                self.body.jump(&end, tree);
            }
            self.body.label_if_used(&next, tree);
        }
        let comes_out = outcomes.into_iter().collect::<Parsed<Vec<_>>>()?.contains(&true);
        match want {
            _ if is_total && !comes_out => Ok(Gives::Never),
            Want::Effect => Ok(Gives::Nothing),
            Want::Value => self.merged(merge, tree).map(Gives::Value),
        }
    }

    /// Says whether control comes out of the arm.
    fn arm(&mut self, arm: &Arm<'a>, want: Want, merge: &mut Merge<'a>) -> Parsed<bool> {
        match self.sequence(arm.body, want)? {
            Gives::Never => return Ok(false),
            Gives::Nothing if want == Want::Effect => {}
            Gives::Nothing => return self.noted(Err(no_value(arm.body.last().unwrap_or(arm.at)))),
            Gives::Value(value) => {
                let at = value.at;
                merge.types.extend(value.ty().map(|ty| (ty, at)));
                let source = self.body.take(value, &mut merge.waiting);
                merge.copies.push(self.body.copy(&merge.name, None, source, at));
            }
        }
        Ok(true)
    }

    fn merged(&mut self, merge: Merge<'a>, at: &'a Tree<'a>) -> Parsed<Value<'a>> {
        let Merge { name, types, mut waiting, copies } = merge;
        let select = Op::from(Opcode::Select).signature();
        let join = |a, b| select.bind(&[None, Some(a), Some(b)], None).t.unwrap_or(a);
        let Some(ty) = types.iter().map(|&(ty, _)| ty).reduce(join) else {
            waiting.extend(copies.into_iter().map(|spot| Untyped::new(spot, Class::ALL, at)));
            return Ok(Value::untyped(name, waiting, at));
        };
        types.into_iter().try_for_each(|(found, at)| expect_type(ty, found, at))?;
        self.body.settle(&waiting, ty)?;
        copies.into_iter().for_each(|spot| self.body.instr_at(spot).ty = Some(ty.to_name()));
        Ok(Value::typed(name, ty, at))
    }

    pub(super) fn while_loop(&mut self, tree: &'a Tree<'a>) -> Parsed<Gives<'a>> {
        let [test, body @ ..] = tree.operands() else {
            return Err(tree.malformed("(while TEST BODY...)"));
        };
        let [top, inside, end] =
            ["while", "while.body", "while.end"].map(|name| self.body.new_label(name));
        self.body.label(&top, tree);
        self.loops.push(Loop { next: top.clone(), end: end.clone() });
        if !matches!(test.kind, Kind::Literal(Literal::Bool(true))) {
            self.branch_on(test, [&inside, &end]);
            self.body.label(&inside, tree);
        }
        self.loop_body(body);
        self.body.jump(&top, tree);
        Ok(if self.body.label_if_used(&end, tree) { Gives::Nothing } else { Gives::Never })
    }

    /// Reads the body of the innermost loop, and leaves that loop.
    fn loop_body(&mut self, body: &'a [Tree<'a>]) {
        let outcome = self.sequence(body, Want::Effect);
        self.output.errors.keep(outcome);
        self.loops.pop();
    }

    pub(super) fn for_loop(&mut self, tree: &'a Tree<'a>) -> Parsed<Gives<'a>> {
        let shape = || tree.malformed("(for (NAME START END [STEP]) BODY...)");
        let (header, body) = tree.operands().split_first().ok_or_else(shape)?;
        let Some((name, bounds @ ([_, _] | [_, _, _]))) = header.form() else {
            return Err(shape());
        };
        let counter = self.counter(name, bounds, header);
        let counter = self.noted(counter);
        let [top, inside, next, end] =
            ["for", "for.body", "for.next", "for.end"].map(|name| self.body.new_label(name));
        self.body.label(&top, tree);
        match &counter {
            Ok(counter) => self.test_counter(counter, [&inside, &end], header),
            Err(error) => self.variables.declare_faulty(name, error.clone()),
        }
        self.body.label(&inside, tree);
        self.loops.push(Loop { next: next.clone(), end: end.clone() });
        self.loop_body(body);
        self.variables.unbind(name);
        let Counter { name, ty, step, .. } = counter?;
        self.body.label_if_used(&next, tree);
        let stepped = self.body.compute(Opcode::Add, &[&name, &step], ty, header);
        self.body.assign(&name, ty, stepped, header);
        self.body.jump(&top, tree);
        self.body.label(&end, tree);
        Ok(Gives::Nothing)
    }

    /// Evaluates the bounds once, and declares the variable.
    fn counter(&mut self, name: &str, bounds: &'a [Tree<'a>], at: &'a Tree<'a>) -> Parsed<Counter> {
        let bounds = self.values(bounds)?;
        let ty = bounds.iter().find_map(Value::ty).unwrap_or(Type::INT);
        if !ty.is_int() {
            return Err(mismatch("bounds that are integers", ty, at));
        }
        let mut bounds = bounds.into_iter();
        let [start, end, step] =
            [(); 3].map(|()| bounds.next().unwrap_or(Value::number(Literal::Int(1), at)));
        let known_sign = match step.state {
            State::Number(Literal::Int(0)) => return Err(step.at.error("the step cannot be 0")),
            State::Number(Literal::Int(step)) => Some(ty.repr().signed(step as u64).signum()),
            _ => None,
        };
        let (end, step) = (self.body.keep(end, ty)?, self.body.keep(step, ty)?);
        let direction = match known_sign {
            Some(1) => Direction::Up,
            Some(_) => Direction::Down,
            None => {
                let zero = self.body.constant(Literal::Int(0), ty, at);
                Direction::Either(self.body.compute(Opcode::Lt, &[&step, &zero], Type::BOOL, at))
            }
        };
        let start = self.body.pass(start, ty)?;
        let name = self.variables.declare(name, ty, None);
        self.body.assign(&name, ty, start, at);
        Ok(Counter { name, ty, end, step, direction })
    }

    fn test_counter(&mut self, counter: &Counter, labels: [&str; 2], at: &Tree) {
        let Counter { name, end, direction, .. } = counter;
        let mut compare = |opcode| self.body.compute(opcode, &[name, end], Type::BOOL, at);
        let goes_on = match direction {
            Direction::Up => compare(Opcode::Lt),
            Direction::Down => compare(Opcode::Gt),
            Direction::Either(down) => {
                let (above, below) = (compare(Opcode::Gt), compare(Opcode::Lt));
                self.body.compute(Opcode::Select, &[down, &above, &below], Type::BOOL, at)
            }
        };
        self.body.branch(goes_on, labels, at);
    }

    /// `break` and `continue`.
    pub(super) fn leave_iteration(&mut self, head: &str, tree: &Tree) -> Parsed<Gives<'a>> {
        expect_count(head, tree.operands().len(), 0, 0, tree)?;
        let outside = || tree.error(format!("this `{head}` is not inside a loop"));
        let Loop { next, end } = self.loops.last().ok_or_else(outside)?;
        self.body.jump(if head == "break" { end } else { next }, tree);
        Ok(Gives::Never)
    }

    pub(super) fn leave_function(&mut self, tree: &'a Tree<'a>) -> Parsed<Gives<'a>> {
        let args = match (self.result, tree.operands()) {
            (None, []) => Vec::new(),
            (Some(ty), [value]) => {
                let value = self.value(value)?;
                vec![self.body.pass(value, ty)?]
            }
            (None, _) => return Err(tree.error(format!("`{}` has no result to return", self.name))),
            (Some(ty), _) => return Err(tree.error(format!("one `{ty}` must be returned here"))),
        };
        self.body.effect(Opcode::Ret, args, tree);
        Ok(Gives::Never)
    }
}
