//! Seeded property tests: no conversion loses anything, and no input makes a reader panic.

use crate::grammar::is_stock;
use crate::{positions, read, write};
use brilgpu_ir::ast::{
    Function, Import, ImportedFunction, Instr, Item, Literal, Param, Program, Struct, TypeName,
};
use brilgpu_ir::{Position, RowCol};
use brilgpu_syntax::Form;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use proptest::{num, option};
use rustc_hash::FxHashMap;

type Names = BoxedStrategy<String>;

fn legal_names() -> Names {
    let words = vec![
        "const", "true", "nullptr", "struct", "from", "as", "inf", "nan", "def", "the", "pos",
        "flat",
    ];
    prop_oneof!["[a-c_%][a-c0-2_%.]{0,3}", select(words).prop_map(String::from)].boxed()
}

fn awkward_names() -> Names {
    prop_oneof![legal_names(), r#"[-+.@|\\"'();#>_ a1\n\r\x00\x7fé😀]{0,3}"#, any::<String>()]
        .boxed()
}

fn literals() -> impl Strategy<Value = Literal> {
    use num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    prop_oneof![
        any::<i128>().prop_map(Literal::Int),
        (POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO).prop_map(Literal::Float),
        (-1000..1000).prop_map(|eighths| Literal::Float(f64::from(eighths) / 8.0)),
        any::<bool>().prop_map(Literal::Bool),
        any::<char>().prop_map(Literal::Char),
    ]
}

fn stated_positions() -> impl Strategy<Value = Option<Position>> {
    let point = || any::<(u32, u32)>().prop_map(|(row, col)| RowCol { row, col });
    let parts = (option::of(awkward_names()), point(), option::of(point()));
    option::of(parts.prop_map(|(file, start, end)| Position {
        file: file.map(Into::into),
        start,
        end,
        stated: true,
    }))
}

/// `own` names what a program may rename, and `fixed` its opcodes, types and what it imports.
fn programs(own: Names, fixed: Names) -> impl Strategy<Value = Program> {
    let ty = (fixed.clone(), vec(fixed.clone(), 0..3)).prop_map(|(name, wrappers)| {
        wrappers.into_iter().fold(TypeName::plain(name), |inner, w| TypeName::wrapping(w, inner))
    });
    let params = |names: &Names| {
        vec((names.clone(), ty.clone()).prop_map(|(name, ty)| Param { name, ty }), 0..3)
    };
    let operands = [(); 3].map(|()| vec(own.clone(), 0..3));
    let result = (option::of(own.clone()), option::of(ty.clone()));
    let instr = (fixed.clone(), result, operands, option::of(literals()), stated_positions())
        .prop_map(|(op, (dest, ty), [args, funcs, labels], value, position)| {
            Item::Instr(Instr { op, dest, ty, args, funcs, labels, value, position })
        });
    let label = (own.clone(), stated_positions());
    let label = label.prop_map(|(name, position)| Item::Label { name, position });
    let item = prop_oneof![3 => instr, 1 => label];
    let function =
        (own.clone(), params(&own), option::of(ty.clone()), vec(item, 0..8), stated_positions())
            .prop_map(|(name, params, result, body, position)| Function {
                name,
                params,
                result,
                body,
                position,
            });
    let imported = (fixed.clone(), option::of(own)).prop_map(|(name, alias)| ImportedFunction {
        name,
        alias,
        stated_params: Vec::new(),
    });
    let import = (fixed.clone(), vec(imported, 0..3), stated_positions())
        .prop_map(|(path, functions, position)| Import { path, functions, position });
    let structure =
        (fixed.clone(), params(&fixed)).prop_map(|(name, members)| Struct { name, members });
    (vec(import, 0..2), vec(structure, 0..2), vec(function, 0..3))
        .prop_map(|(imports, structs, functions)| Program { imports, structs, functions })
}

/// Keeps to what text can hold: no positions, and a value only in a `const` of its own.
fn for_text(mut program: Program) -> Program {
    positions(&mut program).into_iter().for_each(|position| *position = None);
    for instr in program.functions.iter_mut().flat_map(Function::instrs_mut) {
        let Instr { dest, ty, value, .. } = instr.clone();
        if dest.is_none() {
            (instr.ty, instr.value) = (None, None);
        }
        if instr.value.is_some() {
            *instr = Instr { op: "const".into(), dest, ty, value, ..Instr::default() };
        } else if instr.op == "const" {
            instr.op = "id".into();
        }
    }
    program
}

/// Writes and reads back, dropping the positions that the reader adds.
fn through(form: Form, program: &Program) -> Program {
    let mut program = read(form, &write(form, program));
    for position in positions(&mut program) {
        position.take_if(|position| !position.stated);
    }
    program
}

/// For each use of a variable or a label, the first use of the same name.
fn sharing(function: &Function) -> Vec<usize> {
    let params = function.params.iter().map(|param| ('v', &param.name));
    let mut uses: Vec<_> = params.collect();
    for item in &function.body {
        match item {
            Item::Label { name, .. } => uses.push(('.', name)),
            Item::Instr(instr) => {
                uses.extend(instr.dest.iter().chain(&instr.args).map(|name| ('v', name)));
                uses.extend(instr.labels.iter().map(|name| ('.', name)));
                uses.extend(instr.funcs.iter().map(|name| ('@', name)));
            }
        }
    }
    let mut first = FxHashMap::default();
    uses.into_iter().enumerate().map(|(index, name)| *first.entry(name).or_insert(index)).collect()
}

const SAMPLES: [(Form, &str); 5] = [
    (Form::Text, include_str!("../../../../examples/saxpy.bril")),
    (Form::Sexp, include_str!("../../../../examples/matmul.sexp")),
    (Form::Sexp, include_str!("../../../../examples/mandelbrot.sexp")),
    (
        Form::Sexp,
        "(each (T N) ((i8 1) (int 2)) (data d.T (ptr.constant T) (N 2) \"a\" N) (constant c.N N))",
    ),
    (
        Form::Json,
        r#"{"functions": [{"name": "é", "type": {"ptr": "int"}, "instrs": [{"label": "l"} ]}]}"#,
    ),
];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn text_to_json_to_sexp_to_text_loses_nothing(
        program in programs(legal_names(), legal_names()),
    ) {
        let program = for_text(program);
        let forms = [Form::Text, Form::Json, Form::Sexp, Form::Text];
        let last = forms.into_iter().fold(program.clone(), |program, form| through(form, &program));
        prop_assert_eq!(format!("{last:?}"), format!("{program:?}"));
    }

    #[test]
    fn any_program_survives_json_and_sexp(program in programs(awkward_names(), awkward_names())) {
        for form in [Form::Json, Form::Sexp] {
            prop_assert_eq!(format!("{:?}", through(form, &program)), format!("{program:?}"));
        }
    }

    #[test]
    fn renamed_text_is_stock_and_keeps_names_apart(
        program in programs(awkward_names(), legal_names()),
    ) {
        let program = Program { imports: Vec::new(), ..for_text(program) };
        prop_assert!(is_stock(&write(Form::Text, &program)));
        let sharings = |p: &Program| p.functions.iter().map(sharing).collect::<Vec<_>>();
        prop_assert_eq!(sharings(&through(Form::Text, &program)), sharings(&program));
    }

    #[test]
    fn damaged_input_reads_or_gives_located_errors(
        (form, source) in select(&SAMPLES[..]),
        swaps in vec(any::<(Index, Index)>(), 1..6),
    ) {
        let mut words: Vec<&str> = source.split_inclusive([' ', '(', '\n']).collect();
        for (a, b) in swaps {
            let (a, b) = (a.index(words.len()), b.index(words.len()));
            words.swap(a, b);
        }
        let errors = brilgpu_syntax::read(form, &words.concat(), None).err().unwrap_or_default();
        prop_assert!(errors.iter().all(|error| error.position.is_some()));
    }
}
