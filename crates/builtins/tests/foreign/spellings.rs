//! Which declarations are builtins, and which opcodes they become.

use crate::harness::{builtin, declared, opcodes, shape, try_call};
use brilgpu_builtins::foreign::{entry_defined_by, recognise_variable};
use brilgpu_ir::build::ProgramBuilder;

#[track_caller]
fn assert_all_become(expected: &str, args: &str, declarations: &[&str]) {
    for declaration in declarations {
        assert_eq!(opcodes(declaration, args).as_deref(), Ok(expected), "{declaration}");
    }
}

#[track_caller]
fn assert_fails(declaration: &str, args: &str, words: &str) {
    let message = opcodes(declaration, args).expect_err(declaration);
    assert!(message.contains(words), "{declaration}: {message}");
}

#[test]
fn every_spelling_of_cos_is_one_opcode() {
    let spellings = [
        "f32 _Z3cosf(f32)",
        "f16 _Z3cosDh(f16)",
        "f32 __spirv_ocl_cos(f32)",
        "f64 _Z15__spirv_ocl_cosd(f64)",
        "f16 _Z15__spirv_ocl_cosDF16_(f16)",
        "f32 _Z15__spirv_ocl_cosIfET_S0_(f32)",
        "f32 __spirv.ocl_cos.f32(f32)",
        "f32 anything(f32) cos",
        "f32 _Z3sinf(f32) ocl_cos",
        "f32 __nv_cosf(f32)",
        "f64 __nv_cos(f64)",
        "f32 __ocml_cos_f32(f32)",
    ];
    assert_all_become("math.cos", "", &spellings);
    let pairs = ["v2f32 __spirv.ocl_cos.v2f32(v2f32)", "v2f16 __ocml_cos_2f16(v2f16)"];
    assert_all_become("math.cos math.cos", "", &pairs);
    let native =
        ["f32 _Z10native_cosf(f32)", "f32 __nv_fast_cosf(f32)", "f32 __ocml_native_cos_f32(f32)"];
    assert_all_become("fast.cos", "", &native);
    assert_all_become("math.modf", "", &["f64 __nv_modf(f64, ptr)", "f32 __nv_modff(f32, ptr)"]);
}

#[test]
fn every_spelling_of_a_barrier_is_one_opcode() {
    let spellings = [
        "void __spirv_ControlBarrier(i32, i32, i32)",
        "void _Z22__spirv_ControlBarrierN5__spv5Scope4FlagES1_j(i32, i32, i32)",
        "void __spirv.OpControlBarrier(i32, i32, i32)",
        "void meet(i32, i32, i32) OpControlBarrier",
    ];
    assert_all_become("barrier", "2, 2, 272", &spellings);
    assert_all_become("subgroup.barrier", "3, 3, 136", &spellings);
    assert_all_become("fence.seq_cst barrier fence.seq_cst", "2, 1, 528", &spellings);
    assert_all_become("barrier", "", &["void _Z7barrierj(i32)", "void meet(i32) barrier"]);
    let scoped = ["void _Z18work_group_barrierj12memory_scope(i32, i32)"];
    assert_all_become("barrier", "1, 1", &scoped);
    assert_all_become("fence barrier fence", "2, 2", &scoped);
    assert_fails(spellings[0], "", "execution scope");
}

#[test]
fn every_spelling_of_a_position_is_one_opcode() {
    let spellings = [
        "i64 _Z13get_global_idj(i32)",
        "i64 _Z33__spirv_BuiltInGlobalInvocationIdi(i32)",
        "i64 __spirv_BuiltInGlobalInvocationId_y()",
        "i64 _Z28__spirv_GlobalInvocationId_yv()",
        "i64 __spirv.BuiltInGlobalInvocationId.i64(i32)",
        "i64 place(i32) get_global_id",
    ];
    assert_all_become("global_id.y", "1", &spellings);
}

#[test]
fn only_positions_are_variables() {
    let read = |name, ty| {
        let mut program = ProgramBuilder::default();
        let mut b = program.function("reader", None, None);
        recognise_variable(name, &shape(ty))?.expand(&mut b, &[]).unwrap();
        b.finish();
        Some(
            program.finish().functions[0]
                .instrs()
                .map(|i| i.op.clone())
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    let all_axes = "group_id.x group_id.y group_id.z";
    assert_eq!(read("__spirv_BuiltInWorkgroupId", "v3i64").as_deref(), Some(all_axes));
    assert_eq!(read("__spirv_BuiltInSubgroupId", "i32").as_deref(), Some("subgroup.id"));
    assert_eq!(read("__spirv_BuiltInWorkgroupId", "v3f32"), None);
    assert_eq!(read("_Z12get_work_dimv", "i32"), None);
}

#[test]
fn the_sign_comes_from_the_mangling_or_the_name() {
    let signed = [
        "i32 _Z3maxii(i32, i32)",
        "i8 _Z3maxcc(i8, i8)",
        "i32 _Z17__spirv_ocl_s_maxjj(i32, i32)",
        "i64 _ZN2my6largerEll(i64, i64) max",
    ];
    assert_all_become("smax", "", &signed);
    let unsigned = [
        "i32 _Z3maxjj(i32, i32)",
        "i32 _Z17__spirv_ocl_u_maxii(i32, i32)",
        "i16 __spirv.ocl_u_max.i16(i16, i16)",
        "i32 _Z6largerIjET_S0_S0_(i32, i32) max",
    ];
    assert_all_become("umax", "", &unsigned);
    assert_all_become("math.fmax", "", &["f32 _Z3maxff(f32, f32)", "f32 larger(f32, f32) max"]);
    assert_all_become("atomic.smin", "", &["i32 _Z10atomic_minPU3AS1Vii(global, i32)"]);
    assert_all_become("atomic.umin", "", &["i64 _Z8atom_minPU3AS3Vmm(shared, i64)"]);
    assert_all_become("group.reduce.umax", "", &["i32 _Z21work_group_reduce_maxj(i32)"]);
}

#[test]
fn an_unknown_sign_is_an_error_only_where_it_matters() {
    for declaration in [
        "i32 larger(i32, i32) max",
        "i32 magnitude(i32) abs",
        "i32 least(global, i32) atomic_min",
        "i32 total(i32) sub_group_reduce_max",
        "i64 widen(i32) convert_long",
        "i8 narrow(i32) convert_char_sat",
        "f32 real(i32) convert_float",
    ] {
        assert_fails(declaration, "", "signed");
    }
    assert_all_become("trunc", "", &["i8 narrow(i32) convert_char"]);
    assert_all_become("clz", "", &["i32 zeros(i32) clz"]);
    assert_all_become("atomic.add", "", &["i32 bump(global, i32) atomic_add"]);
}

#[test]
fn orders_and_scopes_reach_the_opcode() {
    let c11 = [
        "i32 _Z25atomic_fetch_max_explicitPU3AS4VU7_Atomicjj12memory_order12memory_scope(ptr, i32, i32, i32)",
    ];
    assert_all_become("atomic.umax.release.group", "_, _, 3, 1", &c11);
    assert_all_become("atomic.umax.acq_rel.subgroup", "_, _, 4, 4", &c11);
    assert_all_become("atomic.umax.seq_cst.system", "", &c11);
    assert_all_become(
        "atomic.smax.seq_cst",
        "",
        &["i32 _Z16atomic_fetch_maxPU3AS4VU7_Atomicii(ptr, i32)"],
    );
    let spirv = ["i32 __spirv_AtomicUMax(global, i32, i32, i32)"];
    assert_all_become("atomic.umax.release.group", "_, 2, 772, _", &spirv);
    assert_all_become("atomic.umax", "_, 1, 896, _", &spirv);
    let swap = ["i32 __spirv_AtomicCompareExchange(global, i32, i32, i32, i32, i32)"];
    assert_all_become("atomic.cas.acq_rel.system", "_, 0, 4, 2, _, _", &swap);
    // `S4_` counts the private address space, which is not written.
    let private = "bool _Z37atomic_compare_exchange_weak_explicitPU3AS1VU7_AtomiciPii12memory_orderS4_(global, private, i32, i32, i32)";
    assert!(opcodes(private, "_, _, _, 2, 0").unwrap().contains("atomic.cas.acquire "));
    let fence = ["void _Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)"];
    assert_all_become("fence.acquire.group", "1, 2, 1", &fence);
    assert_all_become("fence.release", "1, 516", &["void __spirv_MemoryBarrier(i32, i32)"]);
}

#[test]
fn anything_else_is_the_users() {
    for declaration in [
        "f32 cos(f32)",
        "f32 cosf(f32)",
        "i32 abs(i32)",
        "void barrier(i32)",
        "i32 printf(constant)",
        "i32 _Z3cosi(i32)",
        "f64 _Z3cosf(f32)",
        "f32 _Z3cosff(f32, f32)",
        "f32 _Z3cosfz(f32, ...)",
        "f32 _Z3cos5Angle(f32)",
        "f32 _ZN2my3cosEf(f32)",
        "f32 _Z3cosIfET_S0_(f32)",
        "v5f32 _Z3cosDv5_f(v5f32)",
        "i32 _Z3maxij(i32, i32)",
        "v2f32 _Z3powDv2_ff(v2f32, f32)",
        "f32 _Z5frexpfPd(f32, ptr)",
        "f32 _Z4modffPU3AS2f(f32, constant)",
        "bool _Z5isnanf(f32)",
        "void _Z7barrierv()",
        "i32 _Z10atomic_addP7Counteri(ptr, i32)",
        "i32 _Z15get_image_widthP7Picture(ptr)",
        "v4f32 _Z6vload3mPKf(i64, ptr)",
        "f32 _Z17convert_float_sati(i32)",
        "f64 __spirv.ocl_cos.f32(f64)",
        "f32 __spirv.ocl_sqrt.f32.rtz(f32)",
        "f32 __spirv_ocl_s_max(f32, f32)",
        "i32 _Z3cosi(i32) cos",
    ] {
        assert!(builtin(declaration).is_none(), "{declaration}");
    }
}

#[test]
fn no_part_of_a_symbol_is_a_builtin() {
    let symbol = "_Z6remquoDv4_fS_PU3AS4Dv4_i";
    let declare = |symbol: &str| builtin(&format!("v4f32 {symbol}(v4f32, v4f32, ptr)"));
    assert!(declare(symbol).is_some());
    for end in 0..symbol.len() {
        assert!(declare(&symbol[..end]).is_none(), "{}", &symbol[..end]);
    }
    let nested = format!("_Z6remquo{}f", "P".repeat(100_000));
    for odd in [
        &nested,
        "_Z1é",
        "_Z99999999999999999999x",
        "_Z6remquoSZZZZZZZZZZZZZZZZ_",
        "__spirv.",
        "__spirv_é_é",
    ] {
        assert!(declare(odd).is_none());
    }
}

#[test]
fn what_we_lack_is_refused_by_name() {
    let read = "v4f32 _Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(image, image, v2i32)";
    assert_fails(read, "", "`read_imagef` cannot be used: images");
    assert_fails("v4f32 __spirv_ImageRead_Rfloat4(image, v2i32)", "", "images");
    assert_fails("image __translate_sampler_initializer(i32)", "", "samplers");
    assert_fails("i32 __read_pipe_2(image, ptr, i32, i32)", "", "pipes");
    assert_fails("image _Z17get_default_queuev()", "", "launches from the device");
}

#[test]
fn a_call_must_agree_with_its_declaration() {
    let mut program = ProgramBuilder::default();
    let mut b = program.function("caller", None, None);
    for args in ["1 2", "1, 2 3"] {
        let called = try_call(&mut b, "v2f32 _Z3powDv2_fS_(v2f32, v2f32)", args, &[]);
        assert!(called.unwrap_err().contains("other types"));
    }
}

#[test]
fn an_entry_is_defined_only_by_exactly_its_function() {
    let entry = |text| declared(text, entry_defined_by).map(|(op, ty)| format!("{op} {ty}"));
    for (declaration, expected) in [
        ("f32 _Z3expf(f32)", "math.exp f32"),
        ("f32 __nv_expf(f32)", "math.exp f32"),
        ("f64 __ocml_pown_f64(f64, i32)", "math.pown float"),
        ("f32 _Z10native_expf(f32)", "fast.exp f32"),
        ("i16 _Z7add_sattt(i16, i16)", "uadd_sat i16"),
        ("i32 _Z5mul24jj(i32, i32)", "umul24 int"),
        ("bool __spirv_IsNan(f16)", "math.isnan f16"),
        ("f32 _Z5frexpfPU3AS4i(f32, ptr)", "math.frexp f32"),
    ] {
        assert_eq!(entry(declaration).as_deref(), Some(expected));
    }
    for declaration in [
        "f32 expf(f32)",
        "f32 _Z8half_expf(f32)",
        "v2f32 _Z3expDv2_f(v2f32)",
        "i32 _Z5isnanf(f32)",
        "f32 _Z5frexpfPi(f32, private)",
        "i16 sum(i16, i16) add_sat",
        "f32 _Z6lengthf(f32)",
    ] {
        assert_eq!(entry(declaration), None, "{declaration}");
    }
}
