//! The library itself, its options, and targets other than the host.

use brilgpu_llvm::*;

use crate::{assert_contains, host_machine, llvm, without_passes};

fn machine(triple: &str, cpu: &str) -> TargetMachine {
    llvm().target_machine(&Target::new(triple, cpu, ""), OptLevel::Default).unwrap()
}

/// Stores each item's index, which the intrinsic `index` gives, then calls the intrinsic `barrier`.
fn kernel(convention: CallingConvention, index: &str, barrier: &str) -> String {
    let mut module = Module::new();
    let function = Function { convention, ..Function::new("fill", Type::Void, [Type::Pointer(1)]) };
    let mut b = FunctionBuilder::new(&mut module, function);
    let index = b.intrinsic(index, [], &Type::I32, []);
    let address = b.gep(&Type::I32, &b.parameter(0), [&index]);
    b.store(&index, &address, Access::aligned(4));
    b.intrinsic(barrier, [], &Type::Void, []);
    b.ret_void();
    b.finish();
    module.to_string()
}

#[test]
fn the_library_describes_itself() {
    assert!(llvm().version().major >= 22);
    assert!(llvm().path().is_file(), "{:?}", llvm());
    assert!(!llvm().host().cpu.is_empty());
}

#[test]
fn the_last_mention_of_a_feature_decides() {
    let target = Target::new("x86_64", "", "+avx2,-fma,-avx2,+fma,+avx512f");
    let found = ["avx2", "fma", "avx512f", "avx"].map(|name| target.has_feature(name));
    assert_eq!(found, [false, true, true, false]);
}

#[test]
fn nvptx_gives_assembly_but_no_object() {
    let text = kernel(
        CallingConvention::PtxKernel,
        "llvm.nvvm.read.ptx.sreg.tid.x",
        "llvm.nvvm.membar.cta",
    );
    let (machine, options) = (machine("nvptx64-nvidia-cuda", "sm_80"), CompileOptions::default());
    let ptx = machine.assembly(&text, &options).unwrap();
    assert_contains(&ptx, &[".target sm_80", ".entry fill", "%tid.x", "membar.cta"]);
    assert!(matches!(machine.object(&text, &options), Err(Error::Codegen(_))));
}

#[test]
fn amdgpu_gives_assembly_and_an_object() {
    let text = kernel(
        CallingConvention::AmdgpuKernel,
        "llvm.amdgcn.workitem.id.x",
        "llvm.amdgcn.s.barrier",
    );
    let (machine, options) = (machine("amdgcn-amd-amdhsa", "gfx942"), CompileOptions::default());
    assert_contains(&machine.assembly(&text, &options).unwrap(), &["s_barrier", "s_endpgm"]);
    assert!(machine.object(&text, &options).unwrap().starts_with(b"\x7FELF"));
}

#[test]
fn the_machine_decides_the_triple_and_the_default_alignments() {
    let text = "target triple = \"wasm32\"
        define i64 @f(ptr %p) {
          %x = load i64, ptr %p
          ret i64 %x
        }";
    let ir = machine("aarch64-linux-gnu", "").optimized_ir(text, &without_passes()).unwrap();
    assert_contains(&ir, &["aarch64-unknown-linux-gnu", "load i64, ptr %p, align 8"]);
}

const LOOP: &str = "define void @f(ptr %p, i64 %n) {
    entry:
      br label %body
    body:
      %i = phi i64 [0, %entry], [%next, %body]
      %at = getelementptr i32, ptr %p, i64 %i
      %x = load i32, ptr %at
      %y = add i32 %x, 7
      store i32 %y, ptr %at
      %next = add i64 %i, 1
      %more = icmp ult i64 %next, %n
      br i1 %more, label %body, label %done
    done:
      ret void
    }";

/// Unrolling turns this into the straight code that the SLP vectoriser works on.
fn short_loop() -> String {
    LOOP.replace("%next, %n", "%next, 4")
}

#[test]
fn the_vectorisers_run_only_when_asked() {
    let machine = host_machine();
    let vectorised = |vectorizers| {
        let options = CompileOptions { vectorizers, ..CompileOptions::default() };
        [LOOP, &short_loop()].map(|text| {
            let ir = machine.optimized_ir(text, &options).unwrap();
            assert!(!ir.contains("noimplicitfloat"), "{ir}");
            ir.contains("vector.body") || (text != LOOP && ir.contains(" x i32>"))
        })
    };
    assert_eq!(vectorised(CompileOptions::default().vectorizers), [false, false]);
    assert_eq!(vectorised(Vectorizers::Pipeline), [true, true]);
}

#[test]
fn unrolling_can_be_turned_off() {
    let stores = [true, false].map(|unroll_loops| {
        let options = CompileOptions { unroll_loops, ..CompileOptions::default() };
        host_machine().optimized_ir(&short_loop(), &options).unwrap().matches("store ").count()
    });
    assert_eq!(stores, [4, 1]);
}
