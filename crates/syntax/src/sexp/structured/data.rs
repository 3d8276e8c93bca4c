//! Data definitions, and the data that strings become.

use super::Elaborator;
use super::body::{Body, instr};
use super::memory::admit_dimensions;
use super::value::Value;
use crate::sexp::Parsed;
use crate::sexp::constant::Constants;
use crate::sexp::definitions::Global;
use crate::sexp::header::known_type;
use crate::sexp::tree::{Kind, Tree};
use brilgpu_ir::ast::{Function, Instr, Literal};
use brilgpu_ir::{Op, Opcode, Space, Type};
use rustc_hash::FxHashMap;

const TEXT: Type = Type::I8.pointer(Space::Constant);

/// `(data NAME TYPE (SIZE...) VALUE...)`
pub(in crate::sexp) struct DataHeader<'a> {
    op: Op,
    pub name: &'a str,
    pub ty: Type,
    /// None where the values are to be counted.
    pub dimensions: Vec<i128>,
    values: &'a [Tree<'a>],
}

impl<'a> DataHeader<'a> {
    pub fn of(tree: &'a Tree<'a>, constants: &Constants) -> Parsed<Self> {
        let shape = || tree.malformed("(data NAME POINTER-TYPE (SIZE...) VALUE...)");
        let Some((head, [name, written, sizes, values @ ..])) = tree.form() else {
            return Err(shape());
        };
        let ty = known_type(written)?;
        if !matches!(ty.space(), Some(Space::Constant | Space::Global | Space::Shared)) {
            return Err(
                written.expected("`(ptr.constant T)`, `(ptr.global T)` or `(ptr.shared T)`")
            );
        }
        let size = |tree| match constants.evaluate(tree)? {
            Literal::Int(size @ 1..=0xffff_ffff) => Ok(size),
            _ => Err(tree.expected("a positive size")),
        };
        let dimensions: Vec<_> =
            sizes.list().ok_or_else(shape)?.iter().map(size).collect::<Parsed<_>>()?;
        admit_dimensions(dimensions.len(), sizes)?;
        let op = Op::parse(head).map_err(|message| tree.error(message))?;
        Ok(Self { op, name: name.name()?, ty, dimensions, values })
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn data(&mut self, header: &DataHeader<'a>, at: &Tree) -> Parsed<()> {
        let element = header.ty.pointee().expect("the header has a pointer type");
        let (mut args, mut bytes) = (Vec::new(), 0);
        for tree in header.values {
            if let (Kind::Text(text), Type::I8) = (&tree.kind, element) {
                args.extend(text_bytes(&mut self.body, text, tree));
                bytes += text.len() as u64 + 1;
                continue;
            }
            let value = self.value(tree)?;
            // Bytes may be given as values of any type, which is how a struct is written.
            let ty = value.ty().filter(|_| element == Type::I8).unwrap_or(element);
            args.push(self.body.pass(value, ty)?);
            bytes += ty.size();
        }
        let stated = header.dimensions.iter().copied().reduce(i128::saturating_mul);
        let count = stated.unwrap_or((bytes / element.size()).into());
        args.insert(0, self.body.constant(Literal::Int(count), Type::INT, at));
        self.body.effect(header.op, args, at);
        Ok(())
    }

    /// The data that a string or a name stands for, with its type and dimensions.
    pub(super) fn named_data(&mut self, tree: &'a Tree<'a>) -> Parsed<(String, Type, &'a [i128])> {
        if let Kind::Text(text) = &tree.kind {
            return Ok((self.text_data(text, tree), TEXT, &[]));
        }
        let name = tree.symbol().ok_or_else(|| tree.expected("a string or the name of data"))?;
        match self.definitions.global(name)? {
            Some(Global::Data(ty, dimensions)) => Ok((name.to_owned(), *ty, dimensions)),
            Some(Global::Function(_)) => {
                Err(tree.error(format!("`{name}` is a function: call it with `({name} ...)`")))
            }
            None => Err(tree.error(format!("there is no data named `{name}`"))),
        }
    }

    pub(super) fn data_address(&mut self, at: &'a Tree<'a>) -> Parsed<Value<'a>> {
        let (data, ty, sizes) = self.named_data(at)?;
        let sizes = sizes.iter().filter(|_| sizes.len() > 1);
        let sizes = sizes.map(|&size| Value::number(Literal::Int(size), at)).collect();
        let shape = self.dimensions(sizes, at)?;
        let address = Instr { funcs: vec![data], ..instr(Opcode::Address, Vec::new(), at) };
        Ok(Value::shaped(self.body.define(address, Some(ty)).0, ty, shape, at))
    }

    fn text_data(&mut self, text: &'a str, at: &Tree) -> String {
        if let Some(name) = self.texts.get(text) {
            return name.clone();
        }
        let name = self.text_name();
        let mut body = Body::default();
        let mut args = vec![body.constant(Literal::Int(text.len() as i128 + 1), Type::INT, at)];
        args.extend(text_bytes(&mut body, text, at));
        body.effect(Opcode::Data, args, at);
        self.output.program.functions.push(Function {
            name: name.clone(),
            params: Vec::new(),
            result: Some(TEXT.to_name()),
            body: body.finish(),
            position: at.position(),
        });
        self.texts.insert(text, name.clone());
        name
    }

    /// Named after its user, so that the strings of files that are linked do not collide.
    fn text_name(&mut self) -> String {
        let wanted = format!("{:.200}.text", self.name);
        let mut candidates = std::iter::repeat_with(|| self.output.text_names.fresh(&wanted));
        candidates.find(|name| self.definitions.named(name).is_none()).expect("they never end")
    }
}

/// A temporary for each byte of a string and for the zero that ends it.
fn text_bytes(body: &mut Body, text: &str, at: &Tree) -> Vec<String> {
    let mut known = FxHashMap::default();
    let temporary = |byte: u8| {
        let define = || body.constant(Literal::Int(byte.into()), Type::I8, at);
        known.entry(byte).or_insert_with(define).clone()
    };
    text.bytes().chain([0]).map(temporary).collect()
}
