//! One module holds every instruction, and LLVM reads each back as it was meant.

use brilgpu_llvm::*;

use crate::{assert_contains, reprint};

/// Written out apart from the crate's enums, so that an instruction missing there is noticed.
const OPCODES: &str = "ret br switch indirectbr invoke resume unreachable cleanupret catchret \
    catchswitch callbr fneg add fadd sub fsub mul fmul udiv sdiv fdiv urem srem frem shl lshr ashr \
    and or xor alloca load store getelementptr fence cmpxchg atomicrmw trunc zext sext fptoui \
    fptosi uitofp sitofp fptrunc fpext ptrtoint ptrtoaddr inttoptr bitcast addrspacecast \
    cleanuppad catchpad icmp fcmp phi call select va_arg extractelement insertelement \
    shufflevector extractvalue insertvalue landingpad freeze";

type Body = fn(&mut FunctionBuilder);

/// Builds each body as `void (i32, float, ptr)`.
fn module_of(bodies: &[(&str, Body)]) -> Module {
    let mut module = Module::new();
    let personality = module.add_function(Function::new("personality", Type::I32, [])).address;
    for (name, body) in bodies {
        let mut function = Function::new(*name, Type::Void, [Type::I32, Type::F32, Type::PTR]);
        function.personality = Some(personality.clone());
        let mut b = FunctionBuilder::new(&mut module, function);
        body(&mut b);
        if !b.is_terminated() {
            b.ret_void();
        }
        b.finish();
    }
    module
}

fn parameters(b: &FunctionBuilder) -> [Value; 3] {
    [0, 1, 2].map(|index| b.parameter(index))
}

fn local(value: Value) -> Local {
    let ValueKind::Local(local) = value.kind else { panic!("{value} is not a local") };
    local
}

fn arithmetic(b: &mut FunctionBuilder) {
    let [int, float, _] = &parameters(b);
    for &op in BinaryOp::ALL {
        let operand = if op.keyword().starts_with('f') { float } else { int };
        b.binary(op, operand, operand);
    }
    for &predicate in IntPredicate::ALL {
        b.icmp(predicate, int, &Value::i32(-1));
    }
    for &predicate in FloatPredicate::ALL {
        b.fcmp(predicate, float, &Value::f32(0.1));
    }
    b.fneg(float);
    b.select(&Value::bool(true), float, float);
    b.freeze(int);
}

fn casts(b: &mut FunctionBuilder) {
    use CastOp::*;
    let [int, float, pointer] = &parameters(b);
    for &op in CastOp::ALL {
        let (value, to) = match op {
            Trunc => (int, Type::I8),
            ZExt | SExt => (int, Type::I64),
            FpTrunc => (float, Type::F16),
            FpExt => (float, Type::F64),
            FpToUi | FpToSi | BitCast => (float, Type::I32),
            UiToFp | SiToFp => (int, Type::F32),
            PtrToInt | PtrToAddr => (pointer, Type::Int(usize::BITS)),
            IntToPtr => (int, Type::PTR),
            AddrSpaceCast => (pointer, Type::Pointer(3)),
        };
        b.cast(op, value, &to);
    }
}

fn vectors_and_aggregates(b: &mut FunctionBuilder) {
    let [int, float, pointer] = &parameters(b);
    let four = b.splat(int, 4);
    let six = b.shuffle(&four, &four, [7, 0, 1, 1, 2, 4]);
    let mask = b.icmp(IntPredicate::Eq, &six, &Value::int(&six.ty, 3));
    let addresses = b.gep(&Type::F32, pointer, [&six]);
    let chosen = b.select(&mask, &addresses, &Value::zero(&addresses.ty));
    let address = b.extract_element(&chosen, int);
    b.store(float, &address, Access::aligned(4));

    let nested = Type::structure([Type::I32, Type::F32.array(2)]);
    let aggregate = b.insert_value(&Value::poison(&nested), int, 0);
    let aggregate =
        b.emit(Operation::InsertValue { aggregate, member: float.clone(), path: vec![1, 1] });
    let member = b.emit(Operation::ExtractValue { aggregate, path: vec![1, 0] });
    b.fneg(&member);
}

fn memory(b: &mut FunctionBuilder) {
    let [int, float, pointer] = &parameters(b);
    let word = || Access::aligned(4);
    b.alloca_in(&Type::I32, 16, 5);
    let count = Some(int.clone());
    b.emit(Operation::Alloca {
        ty: Type::I8,
        count,
        align: 1,
        address_space: 0,
        in_alloca: true,
        swift_error: false,
    });
    b.load(
        &Type::I32,
        pointer,
        word().volatile(true).atomic(Ordering::Unordered, SyncScope::System),
    );
    b.store(int, pointer, word().volatile(true).atomic(Ordering::Release, SyncScope::SingleThread));
    b.fence(Ordering::AcqRel, SyncScope::Target("workgroup".into()));
    for &op in RmwOp::ALL {
        let operand = if op.keyword().starts_with('f') { float } else { int };
        b.atomic_rmw(op, pointer, operand, word().atomic(Ordering::Monotonic, SyncScope::System));
    }
    let outcome = b.emit(Operation::CmpXchg {
        address: pointer.clone(),
        expected: Value::i32(0),
        new: int.clone(),
        access: word().volatile(true).atomic(Ordering::SeqCst, SyncScope::Target("agent".into())),
        on_failure: Ordering::Acquire,
        weak: true,
    });
    let replaced = b.extract_value(&outcome, 1);
    b.not(&replaced);
    b.emit(Operation::VaArg { list: pointer.clone(), ty: Type::F64 });
}

fn branches(b: &mut FunctionBuilder) {
    let [int, _, _] = &parameters(b);
    let [choose, jump, assembly, join, never] =
        ["choose", "jump", "assembly", "join", "never"].map(|name| b.block(name));
    b.cond_br(&Value::bool(false), choose, join);
    b.switch_to(choose);
    b.switch(int, never, [(1, jump), (-2, assembly)]);
    b.switch_to(jump);
    let address = Value::new(&Type::PTR, ValueKind::BlockAddress("branches".into(), assembly));
    b.emit(Operation::IndirectBr { address, targets: vec![assembly, never] });
    b.switch_to(assembly);
    let goto = Callee::inline_asm(InlineAsm::new("", "!i"), FunctionType::new(Type::Void, []));
    b.emit(Operation::CallBr {
        call: Call::new(&goto, []).into(),
        fallthrough: join,
        targets: vec![never],
    });
    b.switch_to(never);
    b.unreachable();
    b.switch_to(join);
    b.freeze(int);
    let late = b.phi(&Type::I32);
    b.add_incoming(&late, int, Block::ENTRY);
    b.add_incoming(&late, &Value::i32(2), assembly);
}

fn calls(b: &mut FunctionBuilder) {
    let [int, float, pointer] = &parameters(b);
    let mut print = Function::new("print", Type::I32, [Type::PTR]);
    print.variadic = true;
    let mut call = Call::new(&b.module().add_function(print), [pointer, int]);
    call.result_attributes.push(SimpleAttribute::NoUndef.into());
    call.arguments[0].attributes.push(Attribute::Align(8));
    call.attributes.push(SimpleAttribute::Cold.into());
    call.bundles.push(OperandBundle { tag: "deopt".into(), operands: vec![float.clone()] });
    b.emit(Operation::Call { call: call.into(), tail: Some(TailKind::NoTail) });

    let far = b.cast(CastOp::AddrSpaceCast, pointer, &Type::Pointer(1));
    let far = Callee::indirect(&far, FunctionType::new(Type::F32, []));
    let far = Callee { convention: CallingConvention::Fast, ..far };
    b.emit(Operation::Call { call: Call::new(&far, []).into(), tail: Some(TailKind::Tail) });
    b.flag(Flag::Contract);

    let asm = InlineAsm {
        align_stack: true,
        intel_dialect: true,
        unwinds: true,
        ..InlineAsm::new("one\n\"two\"", "=r,r")
    };
    b.call(&Callee::inline_asm(asm, FunctionType::new(Type::I32, [Type::I32])), [int]);
    let [rounding, exceptions] =
        ["round.upward", "fpexcept.strict"].map(|text| Value::metadata(text.into()));
    b.intrinsic(
        "llvm.experimental.constrained.sqrt",
        [&Type::F32],
        &Type::F32,
        [float, &rounding, &exceptions],
    );

    let same =
        Callee::indirect(pointer, FunctionType::new(Type::Void, [Type::I32, Type::F32, Type::PTR]));
    let call = Call::new(&same, [int, float, pointer]).into();
    b.emit(Operation::Call { call, tail: Some(TailKind::MustTail) });
}

fn invoke(b: &mut FunctionBuilder, normal: Block, unwind: Block) {
    let thrower = b.module().add_function(Function::new("thrower", Type::Void, []));
    b.emit(Operation::Invoke { call: Call::new(&thrower, []).into(), normal, unwind });
}

fn landing_pads(b: &mut FunctionBuilder) {
    let [normal, unwind] = ["normal", "unwind"].map(|name| b.block(name));
    invoke(b, normal, unwind);
    b.switch_to(unwind);
    let clauses = vec![
        Clause::Catch(Value::zero(&Type::PTR)),
        Clause::Filter(Value::zero(&Type::PTR.array(0))),
    ];
    let ty = Type::structure([Type::PTR, Type::I32]);
    let exception = b.emit(Operation::LandingPad { ty, cleanup: true, clauses });
    b.emit(Operation::Resume(exception));
    b.switch_to(normal);
}

fn funclets(b: &mut FunctionBuilder) {
    let [normal, cleanup, dispatch, handler] =
        ["normal", "cleanup", "dispatch", "handler"].map(|name| b.block(name));
    invoke(b, normal, cleanup);
    b.switch_to(cleanup);
    let pad = local(b.emit(Operation::CleanupPad { parent: None, arguments: vec![] }));
    b.emit(Operation::CleanupRet { pad, unwind: Some(dispatch) });
    b.switch_to(dispatch);
    let switch = local(b.emit(Operation::CatchSwitch {
        parent: None,
        handlers: vec![handler],
        unwind: None,
    }));
    b.switch_to(handler);
    let pad = local(b.emit(Operation::CatchPad { switch, arguments: vec![Value::i32(64)] }));
    b.emit(Operation::CatchRet { pad, target: normal });
    b.switch_to(normal);
}

#[test]
fn every_instruction_is_read_back() {
    let text = reprint(&module_of(&[
        ("arithmetic", arithmetic),
        ("casts", casts),
        ("vectors_and_aggregates", vectors_and_aggregates),
        ("memory", memory),
        ("branches", branches),
        ("calls", calls),
        ("landing_pads", landing_pads),
        ("funclets", funclets),
    ]));
    for opcode in OPCODES.split_whitespace() {
        assert!(text.split_whitespace().any(|word| word == opcode), "no {opcode} in:\n{text}");
    }
    assert_contains(
        &text,
        &[
            "alloca i32, align 16, addrspace(5)",
            "alloca inalloca i8, i32 %v0, align 1",
            "load atomic volatile i32, ptr %v2 unordered, align 4",
            r#"store atomic volatile i32 %v0, ptr %v2 syncscope("singlethread") release, align 4"#,
            r#"fence syncscope("workgroup") acq_rel"#,
            r#"cmpxchg weak volatile ptr %v2, i32 0, i32 %v0 syncscope("agent") seq_cst acquire"#,
            "notail call noundef i32 (ptr, ...) @print(ptr align 8 %v2, i32 %v0) #",
            r#"[ "deopt"(float %v1) ]"#,
            "tail call contract fastcc addrspace(1) float %",
            r#"asm sideeffect alignstack inteldialect unwind "one\0A\22two\22", "=r,r""#,
            "musttail call void %v2(",
        ],
    );
}

#[test]
fn every_flag_is_read_back() {
    let text = reprint(&module_of(&[("flags", |b| {
        use Flag::*;
        let [int, float, pointer] = &parameters(b);
        b.binary(BinaryOp::Add, int, int);
        b.flag(NoUnsignedWrap | NoSignedWrap);
        b.binary(BinaryOp::SDiv, int, int);
        b.flag(Exact);
        b.binary(BinaryOp::Or, int, int);
        b.flag(Disjoint);
        b.cast(CastOp::ZExt, int, &Type::I64);
        b.flag(NonNegative);
        b.icmp(IntPredicate::Ult, int, int);
        b.flag(SameSign);
        b.gep(&Type::I8, pointer, [int]);
        b.flag(InBounds | NoUnsignedWrap);
        b.gep(&Type::I8, pointer, [int]);
        b.flag(NoUnsignedSignedWrap);
        b.fcmp(FloatPredicate::Olt, float, float);
        b.flag(Fast);
        b.fneg(float);
        b.flag(Reassociate | NoNans | NoInfinities);
        b.binary(BinaryOp::FMul, float, float);
        b.flag(NoSignedZeros | AllowReciprocal | Contract | ApproximateFunctions);
    })]));
    assert_contains(
        &text,
        &[
            "add nuw nsw i32",
            "sdiv exact i32",
            "or disjoint i32",
            "zext nneg i32",
            "icmp samesign ult",
            "getelementptr inbounds nuw i8",
            "getelementptr nusw i8",
            "fcmp fast olt",
            "fneg reassoc nnan ninf float",
            "fmul nsz arcp contract afn float",
        ],
    );
}

#[test]
fn metadata_stays_attached() {
    let mut module = module_of(&[("annotated", |b| {
        let module = b.module();
        let root = module.node(["root".into()]);
        let int = module.node(["int".into(), root.into(), Value::i64(0).into()]);
        let tag = module.node([int.into(), int.into(), Value::i64(0).into()]);
        let domain = module.self_node([]);
        let [own, other] = [(); 2].map(|()| {
            let scope = module.self_node([domain.into()]);
            module.node([scope.into()])
        });
        let weights =
            module.node(["branch_weights".into(), Value::i32(9).into(), Value::i32(1).into()]);
        let no_unrolling = module.node(["llvm.loop.unroll.disable".into()]);
        let loop_id = module.self_node([no_unrolling.into()]);

        let [again, done] = ["again", "done"].map(|name| b.block(name));
        b.br(again);
        b.switch_to(again);
        let more = b.load(&Type::I1, &b.parameter(2), Access::aligned(1));
        b.attach(MetadataKind::Tbaa, tag);
        b.attach(MetadataKind::AliasScope, own);
        b.attach(MetadataKind::NoAlias, other);
        b.cond_br(&more, again, done);
        b.attach(MetadataKind::Prof, weights);
        b.attach(MetadataKind::Loop, loop_id);
        b.switch_to(done);
    })]);
    for operand in [Metadata::Null, Value::f32(2.0).into()] {
        let node = module.node([operand]);
        module.add_named_metadata("notes", [node]);
    }
    assert_contains(
        &reprint(&module),
        &[
            "!notes = !{!0, !1}",
            "!0 = !{null}",
            "!tbaa !",
            "!alias.scope !",
            "!noalias !",
            "!prof !",
            "!llvm.loop !",
            "= distinct !{",
            r#"!{!"branch_weights", i32 9, i32 1}"#,
        ],
    );
}

#[test]
fn intrinsics_are_declared_once_under_llvms_own_names() {
    let module = module_of(&[("copies", |b| {
        let named = StructType { name: Some("pair".into()), fields: vec![Type::I8], packed: false };
        let named = b.module().define_type(named);
        let target = TargetType { name: "thing".into(), types: vec![Type::I8], integers: vec![2] };
        let compound = [
            Type::Pointer(3).vector(4),
            Type::I64.scalable_vector(2),
            Type::structure([Type::I1, Type::F64.array(3)]),
            named,
            target.into(),
        ];
        let floats = FloatType::ALL.iter().map(|&float| Type::Float(float));
        for ty in floats.chain(compound) {
            for _ in 0..2 {
                b.intrinsic("llvm.arithmetic.fence", [&ty], &ty, [&Value::poison(&ty)]);
            }
        }
    })]);
    // LLVM renames an intrinsic whose suffix does not match its types.
    let options = CompileOptions { verify: false, ..crate::without_passes() };
    let text = crate::host_machine().optimized_ir(&module.to_string(), &options).unwrap();
    let names = module.functions().iter().map(|function| function.symbol.name.as_str());
    let intrinsics: Vec<_> = names.filter(|name| name.starts_with("llvm.")).collect();
    assert_eq!(intrinsics.len(), 12);
    for name in intrinsics {
        assert_contains(&text, &[&format!("@{name}(")]);
    }
}
