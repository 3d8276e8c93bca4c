//! Types and constants mean to LLVM what they mean here, to the last bit.

use brilgpu_llvm::*;

use crate::{assert_contains, host_machine, load, reprint};

#[test]
fn every_type_is_read_back() {
    let mut module = Module::new();
    let fields = vec![Type::I8, Type::F64];
    let named = module.define_type(StructType {
        name: Some("named".into()),
        fields: fields.clone(),
        packed: true,
    });
    let opaque = module.define_type(Type::Opaque("hidden".into()));
    module.add_global(Global::declaration("elsewhere", opaque));
    let image =
        TargetType { name: "spirv.Image".into(), types: vec![Type::Void], integers: vec![1, 0] };
    let mut types: Vec<_> = FloatType::ALL.iter().map(|&float| Type::Float(float)).collect();
    types.extend([
        Type::Int(1),
        Type::Int(129),
        Type::PTR,
        Type::Pointer(7).vector(3),
        Type::F16.scalable_vector(8),
        Type::I32.array(2).array(0),
        Type::structure([Type::I1, named]),
        StructType { name: None, fields, packed: true }.into(),
        image.into(),
    ]);
    let expected = types
        .iter()
        .map(Type::to_string)
        .collect::<Vec<_>>()
        .join(", ")
        .replace("%\"named\"", "%named");
    module.add_function(Function::new("ordinary", Type::Void, types));
    // Only intrinsics may have these types.
    module.add_function(Function::new("llvm.special", Type::Token, [Type::Metadata, Type::X86Amx]));

    assert_contains(
        &reprint(&module),
        &[
            &expected,
            "%named = type <{ i8, double }>",
            "%hidden = type opaque",
            "<3 x ptr addrspace(7)>, <vscale x 8 x half>, [0 x [2 x i32]]",
            "declare token @llvm.special(metadata, x86_amx)",
        ],
    );
}

#[test]
fn numbers_reach_memory_with_their_exact_bits() {
    let wide = |ty: Type, low, high| Value::new(&ty, ValueKind::Wide([low, high].into()));
    let mut cases: Vec<(Value, Vec<u8>)> = Vec::new();
    // Zero, a subnormal, a tenth, infinity, and signalling and quiet NaNs with payloads.
    for bits in [0x8000_0000, 1, 0x3DCC_CCCD, 0x7F80_0000, 0x7F80_0001, 0xFFC1_2345u32] {
        cases.push((Value::float_bits(&Type::F32, bits.into()), bits.to_ne_bytes().into()));
    }
    for bits in [1, 0x3FB9_9999_9999_999A, 0xFFF0_0000_0000_0001u64] {
        cases.push((Value::float_bits(&Type::F64, bits), bits.to_ne_bytes().into()));
    }
    for (ty, bits) in [(Type::F16, 0x7C01u16), (Type::F16, 1), (Type::BF16, 0xFF81)] {
        cases.push((Value::float_bits(&ty, bits.into()), bits.to_ne_bytes().into()));
    }
    let bits = 0xC000_1234_5678_9ABC_0000_0000_0000_0007u128;
    for ty in [Type::Int(128), Type::Float(FloatType::Quad)] {
        cases.push((wide(ty, bits as u64, (bits >> 64) as u64), bits.to_ne_bytes().into()));
    }
    let every_byte: Vec<u8> = (0..=255).collect();
    cases.extend([
        (Value::int(&Type::Int(128), -2), (-2i128).to_ne_bytes().into()),
        (Value::i64(i64::MIN), i64::MIN.to_ne_bytes().into()),
        (Value::int(&Type::I8.vector(4), 0x1FF), vec![255; 4]),
        (Value::vector([1, 2].map(|lane| Value::int(&Type::I8, lane))), vec![1, 2]),
        (Value::bytes(&every_byte), every_byte),
    ]);

    let mut module = Module::new();
    for (index, (value, _)) in cases.iter().enumerate() {
        module.add_global(Global::new(format!("case{index}"), value.clone()));
    }
    let code = load(&host_machine(), &module);
    for (index, (value, expected)) in cases.iter().enumerate() {
        let address = code.symbol(&format!("case{index}")).unwrap().cast::<u8>();
        // SAFETY: the global has as many bytes as its expected value.
        let found = unsafe { std::slice::from_raw_parts(address.as_ptr(), expected.len()) };
        assert_eq!(found, expected, "{value}");
    }
}

#[test]
fn compound_constants_are_read_back() {
    let mut module = Module::new();
    let table = module.add_global(Global::new("table", Value::zero(&Type::I32.array(4))));
    module.add_function(Function::new("function", Type::Void, []));
    let packed =
        Type::from(StructType { name: None, fields: vec![Type::I1, Type::PTR], packed: true });
    let address = Value::expr(&Type::I64, ConstantExpr::Cast(CastOp::PtrToInt, table.clone()));
    let halves =
        Value::expr(&Type::I32.vector(2), ConstantExpr::Cast(CastOp::BitCast, address.clone()));
    let wide =
        |float, low, high| Value::new(&Type::Float(float), ValueKind::Wide([low, high].into()));
    let cases = [
        (
            Value::aggregate(&packed, [Value::bool(true), table.clone()]),
            "<{ i1 true, ptr @table }>",
        ),
        (
            Value::aggregate(
                &Type::I32.array(2),
                [Value::undef(&Type::I32), Value::poison(&Type::I32)],
            ),
            "[i32 undef, i32 poison]",
        ),
        (Value::zero(&Type::Pointer(1)), "ptr addrspace(1) null"),
        (wide(FloatType::X86Extended, 1 << 63, 0x3FFF), "0xK3FFF8000000000000000"),
        (wide(FloatType::PpcDoubleDouble, 0x3FF << 52, 0), "0xM3FF00000000000000000000000000000"),
        (Value::new(&Type::PTR, ValueKind::NoCfi("function".into())), "no_cfi @function"),
        (
            Value::new(&Type::PTR, ValueKind::DsoLocalEquivalent("function".into())),
            "dso_local_equivalent @function",
        ),
        (
            Value::expr(
                &Type::I64,
                ConstantExpr::Binary(
                    BinaryOp::Add,
                    Flag::NoUnsignedWrap.into(),
                    address.clone(),
                    Value::i64(1),
                ),
            ),
            "add nuw (i64 ptrtoint (ptr @table to i64), i64 1)",
        ),
        (
            Value::expr(
                &Type::PTR,
                ConstantExpr::Gep {
                    flags: Flag::InBounds.into(),
                    element: Type::I8,
                    base: table.clone(),
                    indices: vec![Value::i64(4)],
                },
            ),
            "getelementptr inbounds (i8, ptr @table, i64 4)",
        ),
        (
            Value::expr(
                &Type::I32,
                ConstantExpr::ExtractElement { vector: halves.clone(), index: Value::i32(1) },
            ),
            "i32 extractelement (",
        ),
        (
            Value::expr(
                &halves.ty,
                ConstantExpr::InsertElement {
                    vector: halves.clone(),
                    element: Value::i32(5),
                    index: address,
                },
            ),
            "<2 x i32> insertelement (",
        ),
        (
            Value::expr(
                &halves.ty,
                ConstantExpr::Shuffle {
                    first: Value::int(&halves.ty, 8),
                    second: Value::int(&halves.ty, 9),
                    mask: Value::vector([2, 0].map(Value::i32)),
                },
            ),
            "<i32 9, i32 8>",
        ),
        (
            Value::expr(
                &Type::PTR,
                ConstantExpr::PtrAuth { pointer: table, schema: vec![Value::i32(2)] },
            ),
            "ptrauth (ptr @table, i32 2)",
        ),
    ];
    for (index, (value, _)) in cases.iter().enumerate() {
        module.add_global(Global::new(format!("case{index}"), value.clone()));
    }
    assert_contains(&reprint(&module), &cases.map(|(_, expected)| expected));
}
