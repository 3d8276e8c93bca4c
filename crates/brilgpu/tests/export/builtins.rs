//! Every builtin, at every type, out and in again.

use crate::common::{Folder, repository};
use crate::uses::{Case, cases, flag, lost, module};
use brilgpu_builtins::foreign::{Source, Spelling, opencl_type, reference_table, spirv_name};
use brilgpu_ir::opcode::{Combine, Rounding};
use brilgpu_ir::{Opcode, Space, Type};
use std::collections::BTreeSet;

const NONE: [&str; 0] = [];

fn exported(cases: &[Case], spelling: Spelling) -> Folder {
    assert!(cases.len() > 1000, "there are only {} cases", cases.len());
    let folder = Folder::with(&[("all.bril", &module(cases))]);
    folder.brilgpu("build all.bril --target llvm -o all.ll").words(&flag(spelling)).succeeds();
    folder
}

#[test]
fn each_comes_back_as_the_same_opcode() {
    for spelling in Spelling::ALL {
        let cases = cases(spelling);
        let folder = exported(&cases, spelling);
        assert_eq!(lost(&cases, &folder.brilgpu("convert all.ll --to json").succeeds()), NONE);
        assert_eq!(folder.text("all.ll").contains("__spirv"), spelling != Spelling::OpenCl);
    }
}

#[test]
fn every_row_that_is_an_opcode_is_among_them() {
    for spelling in Spelling::ALL {
        let covered: BTreeSet<_> = cases(spelling).iter().map(|case| case.op.code).collect();
        let is_left_out = |code: &&Opcode| spirv_name(**code).is_some() && !covered.contains(code);
        assert_eq!(Opcode::ALL.iter().find(is_left_out), None);
    }
}

#[test]
fn the_canonical_form_is_exported_again_unchanged() {
    let folder = exported(&cases(Spelling::Canonical), Spelling::Canonical);
    let (first, again) =
        (folder.text("all.ll"), folder.brilgpu("build all.ll --target llvm").succeeds());
    assert_eq!(first.lines().zip(again.lines()).find(|(before, after)| before != after), None);
    assert!(first == again && !first.contains("@_Z"));
    for own in [
        "llvm.smax.i32",
        "llvm.fma.f32",
        "atomicrmw umax",
        "__spirv.ocl_cos.f32",
        "__spirv.ocl_u_mul_hi.i8",
    ] {
        assert!(first.contains(own), "{own}");
    }
}

#[test]
#[ignore = "needs llvm-diff-22"]
fn llvm_diff_finds_no_change_through_bitcode() {
    let folder = exported(&cases(Spelling::Canonical), Spelling::Canonical);
    folder.brilgpu("build all.ll --target llvm -o second.bc").succeeds();
    folder.brilgpu("build second.bc --target llvm -o third.ll").succeeds();
    assert!(folder.read("second.bc").starts_with(b"BC"));
    assert_eq!(folder.tool("llvm-diff-22 all.ll third.ll"), "");
}

#[test]
#[ignore = "needs llvm-spirv-19, llvm-as-19 and spirv-val"]
fn each_comes_back_through_the_khronos_translator() {
    let cases = cases(Spelling::Spirv);
    let folder = exported(&cases, Spelling::Spirv);
    folder.tool("llvm-as-19 all.ll");
    folder.tool("llvm-spirv-19 --spirv-ext=+all all.bc -o all.spv");
    folder.tool("spirv-val all.spv");
    assert_eq!(lost(&cases, &folder.brilgpu("convert all.spv --to json").succeeds()), NONE);
}

/// Our own writer leaves only arithmetic to the device, and reverses bits by itself.
fn arithmetic_in_our_own_spirv() -> (Vec<Case>, Folder) {
    let mut cases = cases(Spelling::Spirv);
    cases.retain(|case| {
        let name = spirv_name(case.op.code).unwrap_or_default();
        name.starts_with("ocl_") || name.starts_with("Is") || name == "SignBitSet"
    });
    let folder = Folder::with(&[("all.bril", &module(&cases))]);
    folder.brilgpu("build all.bril --target spirv --builtins spirv -o all.spv").succeeds();
    (cases, folder)
}

#[test]
fn arithmetic_comes_back_through_our_own_spirv() {
    let (cases, folder) = arithmetic_in_our_own_spirv();
    assert_eq!(lost(&cases, &folder.brilgpu("convert all.spv --to json").succeeds()), NONE);
}

#[test]
#[ignore = "needs spirv-val"]
fn our_own_spirv_with_builtins_is_valid() {
    assert_eq!(arithmetic_in_our_own_spirv().1.tool("spirv-val all.spv"), "");
}

/// The same call in OpenCL C, from its name and the types of its arguments alone.
fn in_opencl_c(number: usize, case: &Case) -> String {
    let symbol = case.call.symbol.trim_start_matches("_Z");
    let name = symbol.trim_start_matches(|c: char| c.is_ascii_digit());
    let name = &name[..symbol[..symbol.len() - name.len()].parse().unwrap_or(name.len())];
    let (mut params, mut args) = (Vec::new(), Vec::new());
    for (index, argument) in case.call.arguments.iter().enumerate() {
        let (ty, sign) = (argument.passed.ty, if argument.passed.is_unsigned { "u" } else { "" });
        let number = format!("{sign}{}", opencl_type(ty.pointee().unwrap_or(ty)));
        let atomic = if index == 0 && name.ends_with("_explicit") { "atomic_" } else { "" };
        params.push(match ty.space() {
            None => format!("{number} x{index}"),
            Some(Space::Generic) => format!("{atomic}{number} *x{index}"),
            Some(Space::Shared) => format!("local {number} *x{index}"),
            Some(space) => format!("{} {number} *x{index}", format!("{space:?}").to_lowercase()),
        });
        args.push(if let Source::Word(word) = argument.source {
            word.to_string()
        } else {
            format!("x{index}")
        });
    }
    let params = if params.is_empty() { "void".to_owned() } else { params.join(", ") };
    format!(
        "void k{number}({params}) {{ {}({}); }}\n",
        name.trim_start_matches("__"),
        args.join(", ")
    )
}

#[test]
#[ignore = "needs clang-22"]
fn the_opencl_names_are_clangs_own() {
    let mut cases = cases(Spelling::OpenCl);
    // These are in `cl_khr_work_group_uniform_arithmetic`, which Clang does not declare.
    let is_newer = |combine| {
        matches!(combine, Combine::Mul | Combine::Fmul | Combine::And | Combine::Or | Combine::Xor)
    };
    cases.retain(|case| {
        case.op.info().family.name != "group" || !case.op.combine().is_some_and(is_newer)
    });
    // And this is LLVM's own conversion in every spelling.
    cases.retain(|case| {
        !case.call.symbol.contains("_rte") || case.op.rounding != Rounding::NearestEven
    });
    // With generic pointers, Clang's maths functions take no others.
    let names_a_space = |case: &Case| {
        let spaces = case.operands.iter().filter_map(|ty: &Type| ty.space());
        case.op.name().starts_with("math.") && spaces.clone().any(|space| space != Space::Generic)
    };
    let (older, newer): (Vec<_>, Vec<_>) = cases.into_iter().partition(names_a_space);
    for (version, cases) in [("1.2", older), ("3.0", newer)] {
        let source: String =
            cases.iter().enumerate().map(|(number, case)| in_opencl_c(number, case)).collect();
        let folder = Folder::with(&[(
            "all.cl",
            &format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{source}"),
        )]);
        let ir = folder.tool(&format!(
            "clang-22 --target=spir64 -cl-std=CL{version} -w -S -emit-llvm all.cl -O0 -o -"
        ));
        let bodies = ir.split("\ndefine ").skip(1);
        assert_eq!(bodies.clone().count(), cases.len());
        let differs = |(case, body): &(&Case, &str)| {
            !body.split("\n}").next().unwrap().contains(&format!("@{}(", case.call.symbol))
        };
        let different = cases.iter().zip(bodies).filter(differs).map(|(case, _)| &case.call.symbol);
        assert_eq!(different.collect::<Vec<_>>(), NONE);
    }
}

#[test]
fn the_reference_lists_the_table() {
    const HEADING: &str = "## The table\n\n";
    let path = repository().join("docs/spellings.md");
    let committed = std::fs::read_to_string(&path).unwrap().replace('\r', "");
    let page =
        format!("{}{HEADING}{}", committed.split(HEADING).next().unwrap(), reference_table());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(&path, page).unwrap();
    }
    assert!(committed == page, "run `UPDATE_DOCS=1 cargo test` to update docs/spellings.md");
}
