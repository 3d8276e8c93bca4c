//! Many threads, many launches and many modules on `cpu`.

use brilgpu_cache::Cache;
use brilgpu_ir::{Geometry, Module};
use brilgpu_runtime::{Buffer, Device, DeviceName, Launch, Options, Program};
use brilgpu_syntax::Form;
use std::sync::Arc;

fn cpu() -> Arc<dyn Device> {
    DeviceName::Cpu.open(&Options { cache: Cache::off(), ..Options::default() }).unwrap()
}

fn adding(amount: u64) -> Arc<Module> {
    let source =
        format!("(kernel k ((p (ptr int)) (n int)) (+= (at p (global_id.x)) (+ n {amount})))");
    Arc::new(brilgpu_ir::check(&brilgpu_syntax::read(Form::Sexp, &source, None).unwrap()).unwrap())
}

fn launch(program: &dyn Program, [groups, items]: [u64; 2], buffer: &Buffer, n: u64) {
    let (kernel, args) = (adding_kernel(), [buffer.address(), n]);
    let launch = Launch {
        kernel,
        geometry: Geometry::new([groups, 1, 1], [items, 1, 1]),
        args: &args,
        borrowed: &[],
    };
    program.prepare(&launch).unwrap()(&mut std::io::sink()).unwrap();
}

fn adding_kernel() -> brilgpu_ir::FuncId {
    brilgpu_ir::FuncId::from_u32(0)
}

fn words(device: &Arc<dyn Device>, buffer: &Buffer) -> Vec<u64> {
    let mut bytes = [0; 8 * 64];
    device.read(buffer.address(), &mut bytes).unwrap();
    bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
}

fn sixteen_threads_compile_and_launch_at_once(device: &Arc<dyn Device>) {
    let common = device.clone().load(adding(1)).unwrap();
    let work = |thread: u64| {
        let (own, buffer) = (
            device.clone().load(adding(thread)).unwrap(),
            Buffer::with_contents(device, &[0; 8 * 64]).unwrap(),
        );
        for round in 0..100 {
            let items = 4 << ((thread + round) % 3);
            launch(&*common, [64 / items, items], &buffer, round);
            launch(&*own, [8, 8], &buffer, 0);
        }
        assert_eq!(words(device, &buffer), [100 + 4950 + 100 * thread; 64]);
    };
    std::thread::scope(|scope| (0..16).for_each(|thread| _ = scope.spawn(move || work(thread))));
}

/// In kibibytes, once `step` has been done a tenth as often to warm up.
fn growth(count: u64, step: impl Fn(u64)) -> u64 {
    let resident = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        line.split_whitespace().next().unwrap().parse::<u64>().unwrap()
    };
    (0..count / 10).for_each(&step);
    let before = resident();
    (count / 10..count + count / 10).for_each(&step);
    resident().saturating_sub(before)
}

#[test]
fn threads_get_right_results_and_memory_does_not_grow() {
    let device = cpu();
    sixteen_threads_compile_and_launch_at_once(&device);
    if !cfg!(target_os = "linux") {
        return;
    }
    let (program, buffer) = (
        device.clone().load(adding(1)).unwrap(),
        Buffer::with_contents(&device, &[0; 8 * 64]).unwrap(),
    );
    let by_launches = growth(100_000, |n| launch(&*program, [4, 16], &buffer, n % 1000));
    let by_modules =
        growth(1000, |n| launch(&*device.clone().load(adding(n)).unwrap(), [1, 1], &buffer, 0));
    assert!(
        by_launches < 512 && by_modules < 1024,
        "it grew by {by_launches} and {by_modules} KiB"
    );
}
