//! The structured layer, elaborated to plain Bril in one pass from left to right.
//!
//! ```text
//! (set! (at y i) (* 2 x))      %1: ptr<f32> = ptradd y i;
//!                              %2: f32 = const 2;
//!                              %3: f32 = fmul %2 x;
//!                              store %1 %3;
//! ```
//!
//! Types flow up from variables. A [`value`] that has none of its own, such as that `2`, waits
//! until something uses it. After an error the walk goes on with the next statement or operand.

mod arithmetic;
mod body;
mod call;
mod control;
mod convert;
mod data;
mod instruction;
mod memory;
mod value;
mod variables;

pub(super) use data::DataHeader;

use super::definitions::{Definitions, Global, Keyword};
use super::header::Header;
use super::operator::Operator;
use super::tree::{Kind, Tree};
use super::{Output, Parsed};
use body::Body;
use brilgpu_ir::ast::{Function, Param};
use brilgpu_ir::{Diagnostic, Op, Opcode, Scalar, Type};
use control::Loop;
use rustc_hash::FxHashMap;
use value::Value;
use variables::Variables;

/// What the surrounding form wants of an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Want {
    Value,
    Effect,
}

/// What an expression turned out to give.
enum Gives<'a> {
    Value(Value<'a>),
    Nothing,
    /// Control does not come out of it.
    Never,
}

/// The state of one definition's elaboration.
struct Elaborator<'a> {
    definitions: &'a Definitions<'a>,
    output: &'a mut Output,
    name: &'a str,
    result: Option<Type>,
    body: Body,
    variables: Variables,
    loops: Vec<Loop>,
    /// The data that holds each string.
    texts: FxHashMap<&'a str, String>,
}

/// Adds a function, kernel, declaration or data to the output, after the data for its strings.
pub(super) fn define<'a>(
    keyword: Keyword,
    tree: &'a Tree<'a>,
    definitions: &'a Definitions<'a>,
    output: &'a mut Output,
) -> Parsed<()> {
    if keyword == Keyword::Data {
        let header = DataHeader::of(tree, &definitions.constants)?;
        if definitions.constants.get(header.name).is_some() {
            return Err(tree.error(format!("`{}` names both data and a constant", header.name)));
        }
        let mut elaborator = Elaborator::new(header.name, Some(header.ty), definitions, output);
        elaborator.data(&header, tree)?;
        elaborator.finish(Vec::new(), tree);
        return Ok(());
    }
    let (name, header) = Header::of(tree)?;
    let prototype = header.prototype()?;
    let mut elaborator = Elaborator::new(name, prototype.result, definitions, output);
    let mut params = Vec::new();
    for (&(name, written), &ty) in header.params.iter().zip(&prototype.params) {
        if elaborator.variables.is_bound(name) {
            return Err(written.error(format!("there are two parameters named `{name}`")));
        }
        params.push(Param { name: elaborator.variables.declare(name, ty, None), ty: ty.to_name() });
    }
    match (keyword, header.body) {
        (Keyword::Extern, [first, ..]) => return Err(first.error("an `extern` has no body")),
        (Keyword::Extern, []) => elaborator.body.effect(Opcode::Extern, Vec::new(), tree),
        (_, body) => {
            if keyword == Keyword::Kernel {
                elaborator.body.effect(Opcode::Kernel, Vec::new(), &tree.operands()[0]);
            }
            elaborator.function_body(body, tree)?;
        }
    }
    elaborator.finish(params, tree);
    Ok(())
}

impl<'a> Elaborator<'a> {
    fn new(
        name: &'a str,
        result: Option<Type>,
        definitions: &'a Definitions<'a>,
        output: &'a mut Output,
    ) -> Self {
        let (body, variables, loops, texts) = Default::default();
        Self { definitions, output, name, result, body, variables, loops, texts }
    }

    fn finish(self, params: Vec<Param>, definition: &Tree) {
        let keyword_and_name = definition.span.to(definition.operands()[0].span);
        self.output.program.functions.push(Function {
            name: self.name.to_owned(),
            params,
            result: self.result.map(Type::to_name),
            body: self.body.finish(),
            position: definition.source.position(keyword_and_name),
        });
    }

    fn function_body(&mut self, body: &'a [Tree<'a>], definition: &'a Tree<'a>) -> Parsed<()> {
        let Some(result) = self.result else { return self.sequence(body, Want::Effect).map(drop) };
        let last = body.last().unwrap_or(definition);
        match self.sequence(body, Want::Value)? {
            Gives::Value(value) => {
                let value = self.body.pass(value, result)?;
                self.body.effect(Opcode::Ret, vec![value], last);
                Ok(())
            }
            Gives::Never => Ok(()),
            Gives::Nothing => {
                Err(last.error(format!("`{}` must end with a value of type `{result}`", self.name)))
            }
        }
    }

    /// Reports an error now, so that the caller can go on. Reporting it again changes nothing.
    fn noted<T>(&mut self, outcome: Parsed<T>) -> Parsed<T> {
        outcome.inspect_err(|error| self.output.errors.report(error.clone()))
    }

    /// Forms in order, giving what the last does.
    fn sequence(&mut self, forms: &'a [Tree<'a>], want: Want) -> Parsed<Gives<'a>> {
        let Some((last, statements)) = forms.split_last() else { return Ok(Gives::Nothing) };
        for statement in statements {
            let outcome = self.expression(statement, Want::Effect);
            self.output.errors.keep(outcome);
        }
        let outcome = self.expression(last, want);
        self.noted(outcome)
    }

    fn value(&mut self, tree: &'a Tree<'a>) -> Parsed<Value<'a>> {
        let outcome = match self.expression(tree, Want::Value) {
            Ok(Gives::Value(value)) => return Ok(value),
            Ok(_) => Err(no_value(tree)),
            Err(error) => Err(error),
        };
        self.noted(outcome)
    }

    fn values(&mut self, trees: &'a [Tree<'a>]) -> Parsed<Vec<Value<'a>>> {
        let all: Vec<_> = trees.iter().map(|tree| self.value(tree)).collect();
        all.into_iter().collect()
    }

    fn expression(&mut self, tree: &'a Tree<'a>, want: Want) -> Parsed<Gives<'a>> {
        if self.output.errors.is_full() {
            return Err(tree.error("too many errors"));
        }
        let gives = match tree.form() {
            Some((head, _)) => self.form(head, tree, want)?,
            None => Gives::Value(self.atom(tree)?),
        };
        if want == Want::Effect && matches!(gives, Gives::Value(_)) {
            return Err(tree
                .error("this value is not used")
                .note("`set!` assigns, and a function gives a result only if it has `-> TYPE`"));
        }
        Ok(gives)
    }

    fn atom(&mut self, tree: &'a Tree<'a>) -> Parsed<Value<'a>> {
        match &tree.kind {
            Kind::Literal(literal) => Ok(self.body.literal(*literal, tree)),
            Kind::Text(_) => self.data_address(tree),
            Kind::Symbol(name) if self.variables.is_bound(name) => self.read(name, tree),
            Kind::Symbol(name) => match self.definitions.constants.get(name) {
                Some(literal) => Ok(self.body.literal(literal?, tree)),
                None if self.definitions.named(name).is_some() => self.data_address(tree),
                None => Err(tree.error(format!("`{name}` is not defined"))),
            },
            _ => Err(tree.expected("an expression")),
        }
    }

    /// The file's own functions come first, so that no new form or opcode can break a program.
    fn form(&mut self, head: &'a str, tree: &'a Tree<'a>, want: Want) -> Parsed<Gives<'a>> {
        if let Some(Global::Function(prototype)) = self.definitions.global(head)? {
            return self.call(head, prototype, tree.operands(), tree, want);
        }
        let value: fn(&mut Self, &'a Tree<'a>) -> Parsed<Value<'a>> = match head {
            "begin" => return self.sequence(tree.operands(), want),
            "let" => return self.bind(tree, want),
            "set!" => return self.assign(None, tree),
            "if" | "when" | "unless" | "cond" => return self.conditional(head, tree, want),
            "while" => return self.while_loop(tree),
            "for" => return self.for_loop(tree),
            "break" | "continue" => return self.leave_iteration(head, tree),
            "return" => return self.leave_function(tree),
            "and" | "or" => Self::logical,
            "at" => Self::element,
            "view" => Self::view,
            "the" => Self::stated,
            _ => return self.operation(head, tree, want),
        };
        value(self, tree).map(Gives::Value)
    }

    fn operation(&mut self, head: &'a str, tree: &'a Tree<'a>, want: Want) -> Parsed<Gives<'a>> {
        if let Some(operator) = Operator::named(head) {
            return self.operator(operator, tree).map(Gives::Value);
        }
        let updating = head.strip_suffix('=').and_then(Operator::named);
        if let Some(operator) = updating.filter(|operator| !operator.compares()) {
            return self.assign(Some(operator), tree);
        }
        if let Some(scalar) = Scalar::from_name(head) {
            return self.conversion(Type::of(scalar), tree).map(Gives::Value);
        }
        let op = Op::parse(head).map_err(|message| self.unknown(head, message, tree))?;
        self.instruction(op, tree, want)
    }

    fn unknown(&self, head: &str, opcode_problem: String, tree: &Tree) -> Diagnostic {
        let at = tree.list().map_or(tree, |elements| &elements[0]);
        if self.variables.is_bound(head) || self.definitions.named(head).is_some() {
            return at
                .error(format!("`{head}` is not a function"))
                .note("an element of an array is written `(at ARRAY INDEX)`");
        }
        let error = match opcode_problem.strip_prefix("unknown opcode ") {
            Some(rest) => at.error(format!("unknown function or opcode {rest}")),
            None => at.error(opcode_problem),
        };
        match Op::resembling(head) {
            Some(name) => error.note(format!("did you mean `{name}`?")),
            None => error,
        }
    }
}

fn no_value(tree: &Tree) -> Diagnostic {
    tree.error("a value is needed here, and this form gives none")
}

/// Refuses a number of operands outside the range.
fn expect_count(subject: &str, given: usize, least: usize, most: usize, at: &Tree) -> Parsed<()> {
    let wanted = brilgpu_ir::format::miscount("operand", given, least, most);
    wanted.map_or(Ok(()), |wanted| Err(at.error(format!("`{subject}` takes {wanted}"))))
}
