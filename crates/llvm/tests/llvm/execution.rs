//! Built functions, compiled and run.

use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::thread;

use brilgpu_llvm::*;

use crate::{entry, host_machine, llvm, load};

/// `sum(n)` is `step` times the sum of the numbers below `n`, which must be positive.
fn sum_module(step: i64) -> Module {
    let mut module = Module::new();
    let mut b = FunctionBuilder::new(&mut module, Function::new("sum", Type::I64, [Type::I64]));
    let [body, done] = ["body", "done"].map(|name| b.block(name));
    b.br(body);
    b.switch_to(body);
    let [index, total] = [(); 2].map(|()| b.phi(&Type::I64));
    let term = b.binary(BinaryOp::Mul, &index, &Value::i64(step));
    let next_total = b.binary(BinaryOp::Add, &total, &term);
    let next_index = b.binary(BinaryOp::Add, &index, &Value::i64(1));
    for (phi, next) in [(&index, &next_index), (&total, &next_total)] {
        b.add_incoming(phi, &Value::i64(0), Block::ENTRY);
        b.add_incoming(phi, next, b.current_block());
    }
    let more = b.icmp(IntPredicate::Slt, &next_index, &b.parameter(0));
    b.cond_br(&more, body, done);
    b.switch_to(done);
    b.ret(&next_total);
    b.finish();
    module
}

fn run_sum(code: &LoadedObject, count: i64) -> i64 {
    // SAFETY: `sum_module` builds this signature.
    let sum: extern "C" fn(i64) -> i64 = unsafe { entry(code, "sum") };
    sum(count)
}

#[test]
fn a_loop_with_phis() {
    assert_eq!(run_sum(&load(&host_machine(), &sum_module(3)), 100), 3 * 4950);
}

#[test]
fn threads_compile_load_and_free_at_once() {
    let shared = &host_machine();
    let loaded: Vec<LoadedObject> = thread::scope(|scope| {
        let compile = |thread: i64| {
            scope.spawn(move || {
                for round in 0..5 {
                    let step = 100 * thread + round;
                    assert_eq!(run_sum(&load(shared, &sum_module(step)), 10), 45 * step);
                }
                load(&host_machine(), &sum_module(thread))
            })
        };
        let threads: Vec<_> = (0..6).map(compile).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    // These objects are not linked yet, so the threads race to be the first to look.
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for (step, code) in (0..).zip(&loaded) {
                    assert_eq!(run_sum(code, 10), 45 * step);
                }
            });
        }
    });
}

#[test]
fn masked_accesses_touch_only_their_lanes() {
    let mut module = Module::new();
    let function = Function::new("masked", Type::Void, [Type::PTR, Type::PTR, Type::I32]);
    let mut b = FunctionBuilder::new(&mut module, function);
    let [from, to, count] = [0, 1, 2].map(|index| b.parameter(index));
    let lanes = Value::vector((0..4).map(Value::i32));
    let count = b.splat(&count, 4);
    let mask = b.icmp(IntPredicate::Slt, &lanes, &count);
    let reversed = b.shuffle(&lanes, &lanes, (0..4).rev());
    let [sources, targets] = [&from, &to].map(|base| b.gep(&Type::I32, base, [&reversed]));
    let otherwise = b.splat(&Value::i32(-1), 4);
    let gathered = b.masked_load(&sources, 4, &mask, &otherwise);
    let consecutive = b.masked_load(&from, 4, &mask, &otherwise);
    b.masked_store(&gathered, &from, 4, &mask);
    b.masked_store(&consecutive, &targets, 4, &mask);
    b.ret_void();
    b.finish();

    let code = load(&host_machine(), &module);
    // SAFETY: the function was built with this signature, and touches four elements at most.
    let masked: extern "C" fn(&mut [i32; 4], &mut [i32; 4], i32) =
        unsafe { entry(&code, "masked") };
    let (mut from, mut to) = ([1, 2, 3, 4], [0; 4]);
    masked(&mut from, &mut to, 3);
    assert_eq!((from, to), ([4, 3, 2, 4], [0, 3, 2, 1]));
}

#[test]
fn atomics_and_a_switch() {
    let mut module = Module::new();
    let mut b = FunctionBuilder::new(
        &mut module,
        Function::new("update", Type::I32, [Type::PTR, Type::I32]),
    );
    let cell = b.parameter(0);
    let access = || Access::aligned(4).atomic(Ordering::SeqCst, SyncScope::System);
    let [add, exchange, other] = ["add", "exchange", "other"].map(|name| b.block(name));
    b.switch(&b.parameter(1), other, [(0, add), (-1, exchange)]);
    b.switch_to(add);
    let old = b.atomic_rmw(RmwOp::Add, &cell, &Value::i32(5), access());
    b.ret(&old);
    b.switch_to(exchange);
    let outcome = b.cmpxchg(&cell, &Value::i32(15), &Value::i32(99), access(), Ordering::Monotonic);
    let replaced = b.extract_value(&outcome, 1);
    let replaced = b.cast(CastOp::ZExt, &replaced, &Type::I32);
    b.ret(&replaced);
    b.switch_to(other);
    let slot = b.alloca(&Type::I32, 4);
    b.store(&Value::i32(-7), &slot, Access::aligned(4).volatile(true));
    let stored = b.load(&Type::I32, &slot, Access::aligned(4).volatile(true));
    b.ret(&stored);
    b.finish();
    assert_eq!(module.functions()[0].blocks[0].instructions[0].operation.opcode(), "alloca");

    let code = load(&host_machine(), &module);
    // SAFETY: the function was built with this signature.
    let update: extern "C" fn(&AtomicI32, i32) -> i32 = unsafe { entry(&code, "update") };
    let cell = AtomicI32::new(10);
    assert_eq!([-1, 0, -1, 4].map(|action| update(&cell, action)), [0, 10, 1, -7]);
    assert_eq!(cell.load(SeqCst), 99);
}

#[test]
fn calls_reach_the_module_and_the_host() {
    extern "C" fn negate(value: i64) -> i64 {
        -value
    }
    let mut module = sum_module(1);
    let sum = module.functions()[0].callee();
    let mut b = FunctionBuilder::new(&mut module, Function::new("apply", Type::I64, [Type::PTR]));
    let total = b.call(&sum, [&Value::i64(5)]);
    let callback = Callee::indirect(&b.parameter(0), FunctionType::new(Type::I64, [Type::I64]));
    let result = b.call(&callback, [&total]);
    b.ret(&result);
    b.finish();

    let code = load(&host_machine(), &module);
    // SAFETY: the function was built with this signature.
    let apply: extern "C" fn(extern "C" fn(i64) -> i64) -> i64 = unsafe { entry(&code, "apply") };
    assert_eq!(apply(negate), -10);
}

#[test]
fn a_baseline_cpu_finds_the_library_calls_that_replace_its_missing_instructions() {
    let mut module = Module::new();
    let parameters = [Type::F64, Type::PTR, Type::PTR, Type::I64];
    let mut b = FunctionBuilder::new(&mut module, Function::new("mix", Type::F32, parameters));
    let [x, to, from, length] = [0, 1, 2, 3].map(|index| b.parameter(index));
    let overloads = [&Type::PTR, &Type::PTR, &Type::I64];
    b.intrinsic("llvm.memmove", overloads, &Type::Void, [&to, &from, &length, &Value::bool(false)]);
    let fused = b.intrinsic("llvm.fma", [&x.ty], &x.ty, [&x, &x, &x]);
    let half = b.cast(CastOp::FpTrunc, &fused, &Type::F16);
    let single = b.cast(CastOp::FpExt, &half, &Type::F32);
    let remainder = b.binary(BinaryOp::FRem, &single, &Value::f32(5.0));
    let floor = b.intrinsic("llvm.floor", [&Type::F32], &Type::F32, [&remainder]);
    b.ret(&floor);
    b.finish();

    let baseline = Target::new(&llvm().host().triple, "", "");
    let code = load(&llvm().target_machine(&baseline, OptLevel::Less).unwrap(), &module);
    // SAFETY: the function was built with this signature, and copies three bytes below.
    let mix: extern "C" fn(f64, &mut [u8; 4], &[u8; 4], i64) -> f32 =
        unsafe { entry(&code, "mix") };
    let mut to = [0; 4];
    assert_eq!(mix(2.5, &mut to, &[1, 2, 3, 4], 3), 3.0);
    assert_eq!(to, [1, 2, 3, 0]);
}
