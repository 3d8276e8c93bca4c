//! Globals, declarations and their attributes, and names that a careless printer would break on.

use brilgpu_llvm::*;

use crate::{assert_contains, entry, host_machine, load, reprint, without_passes};

#[test]
fn awkward_names_survive() {
    let names = [
        "a b",
        "say \"hi\"",
        "back\\slash\\41",
        "line\nbreak",
        "0",
        "v0",
        "b0",
        "define",
        "größe→",
        "; x",
    ];
    let mut module = Module::new();
    for (number, name) in (0..).zip(names) {
        let ty = module.define_type(StructType {
            name: Some(name.into()),
            fields: vec![Type::I32],
            packed: false,
        });
        let global =
            Global::new(format!("{name}.data"), Value::aggregate(&ty, [Value::i32(number)]));
        let global = module.add_global(global);
        let node = module.node([name.into()]);
        module.add_named_metadata(name, [node]);

        let mut b = FunctionBuilder::new(&mut module, Function::new(name, Type::I32, []));
        b.attributes().push(Attribute::text(name, name));
        let body = b.block(name);
        b.br(body);
        b.switch_to(body);
        let value = b.load(&Type::I32, &global, Access::aligned(4));
        b.attach(MetadataKind::Other(name.into()), node);
        b.ret(&value);
        b.finish();
    }
    let code = load(&host_machine(), &module);
    for (number, name) in (0..).zip(names) {
        // SAFETY: each function was built with this signature.
        assert_eq!(unsafe { entry::<extern "C" fn() -> i32>(&code, name) }(), number, "{name}");
    }
}

#[test]
fn globals_keep_their_properties() {
    let mut module = Module::new();
    module.source_filename = Some("some \"file\"".into());
    module.assembly.push("nop".into());
    for &linkage in Linkage::ALL {
        let mut global = Global::new(linkage.keyword(), Value::zero(&Type::I8.array(1)));
        global.symbol.linkage = linkage;
        global.initializer.take_if(|_| linkage == Linkage::ExternWeak);
        module.add_global(global);
    }
    for &model in ThreadLocal::ALL {
        module.add_global(Global {
            thread_local: Some(model),
            ..Global::declaration(model.keyword(), Type::I8)
        });
    }
    for &selection in ComdatSelection::ALL {
        module.comdats.push(Comdat { name: selection.keyword().into(), selection });
    }
    let note = Attachment { kind: MetadataKind::Other("note".into()), node: module.node([]) };
    let symbol = Symbol {
        linkage: Linkage::WeakOdr,
        visibility: Some(Visibility::Protected),
        dso_local: true,
        unnamed_addr: Some(UnnamedAddr::InThisModule),
        address_space: 4,
        ..Symbol::new("full")
    };
    let full = module.add_global(Global {
        symbol,
        constant: true,
        externally_initialized: true,
        section: Some(".table".into()),
        comdat: Some("any".into()),
        align: Some(64),
        attachments: vec![note],
        ..Global::new("", Value::i32(7))
    });
    let generic = Value::expr(&Type::PTR, ConstantExpr::Cast(CastOp::AddrSpaceCast, full.clone()));
    for (name, target) in [("direct", full), ("cast", generic)] {
        module.aliases.push(Alias {
            symbol: Symbol::new(name),
            kind: AliasKind::Alias,
            ty: Type::I32,
            target,
        });
    }
    assert_contains(
        &reprint(&module),
        &[
            "@full = weak_odr protected local_unnamed_addr addrspace(4) externally_initialized constant i32 7",
            r#"section ".table", comdat($any), align 64, !note !0"#,
            "@external = global [1 x i8] zeroinitializer",
            r#"module asm "nop""#,
            "@extern_weak = extern_weak global [1 x i8]",
            "= external thread_local(initialexec) global i8",
            "@direct = alias i32, ptr addrspace(4) @full",
            "@cast = alias i32, addrspacecast (",
        ],
    );
}

#[test]
fn functions_keep_their_properties() {
    let mut module = Module::new();
    module.comdats.push(Comdat { name: "group".into(), selection: ComdatSelection::Any });
    let note = Attachment { kind: MetadataKind::Other("note".into()), node: module.node([]) };
    module.add_function(Function {
        attachments: vec![note.clone()],
        ..Function::new("declared", Type::Void, [])
    });
    let mut function = Function {
        convention: CallingConvention::Numbered(200),
        result_attributes: vec![SimpleAttribute::NonNull.into()],
        variadic: true,
        attributes: vec![SimpleAttribute::NoUnwind.into()],
        section: Some(".code".into()),
        comdat: Some("group".into()),
        align: Some(32),
        garbage_collector: Some("shadow-stack".into()),
        attachments: vec![note],
        ..Function::new("forward", Type::PTR, [Type::PTR])
    };
    function.symbol.unnamed_addr = Some(UnnamedAddr::Everywhere);
    let itself = module.add_function(function.clone());
    let mut b = FunctionBuilder::new(&mut module, function);
    let call = Call::new(&itself, [&b.parameter(0)]).into();
    let result = b.emit(Operation::Call { call, tail: Some(TailKind::MustTail) });
    b.ret(&result);
    b.finish();
    assert_contains(
        &reprint(&module),
        &[
            "declare !note !0 void @declared()",
            "define cc200 nonnull ptr @forward(ptr %v0, ...) unnamed_addr #0",
            r#"section ".code" comdat($group) align 32 gc "shadow-stack" !note !0 {"#,
            "@forward(ptr %v0, ...)\n",
        ],
    );
}

/// No one function may have them all, so this checks their spelling and does not verify.
#[test]
fn every_attribute_is_read_back() {
    use Attribute::*;
    let effects = MemoryEffects {
        arguments: ModRef::ReadWrite,
        inaccessible: ModRef::Write,
        other: ModRef::Read,
    };
    let mut attributes = vec![
        Align(8),
        AlignStack(16),
        AllocKind("alloc,zeroed".into()),
        AllocSize(0, Some(1)),
        ByRef(Type::I8),
        ByVal(Type::I8),
        Captures(vec![]),
        Captures(vec![Capture::Address, Capture::ReadProvenance]),
        Captures(vec![Capture::AddressIsNull, Capture::Provenance]),
        Dereferenceable(4),
        DereferenceableOrNull(4),
        ElementType(Type::I8),
        InAlloca(Type::I8),
        Initializes(vec![0..4, 8..12]),
        Memory(effects),
        Preallocated(Type::I8),
        Range(Type::I8, -3..4),
        StructReturn(Type::I8),
        VScaleRange(1, 16),
        Attribute::text("target-cpu", "sm_90"),
    ];
    attributes.extend(FloatClass::ALL.iter().map(|&class| NoFpClass(vec![class])));
    attributes.extend(SimpleAttribute::ALL.iter().map(|&simple| Simple(simple)));

    let machine = host_machine();
    let options =
        CompileOptions { verify: false, vectorizers: Vectorizers::Pipeline, ..without_passes() };
    let squeeze = |text: String| text.replace(' ', "");
    for attribute in attributes {
        let places = [
            format!("declare void @f(ptr {attribute})"),
            format!("declare void @f() {attribute}"),
            format!("define void @f() {{ call void @f() {attribute} ret void }}"),
        ];
        let text = places.iter().find_map(|text| machine.optimized_ir(text, &options).ok());
        let text = text.unwrap_or_else(|| panic!("LLVM takes `{attribute}` nowhere"));
        assert_contains(&squeeze(text), &[&squeeze(attribute.to_string())]);
    }
}
