//! Both sides of the `Device` trait: what the host asks of it, and the reference device's parts.

use crate::*;
use brilgpu_interp::{Device, DeviceMemory, LoadedModule};
use brilgpu_ir::{DataId, FuncId, Geometry, Vendor};
use std::io::Write;

/// Notes each request, and gives the same address every time, as a real allocator may.
#[derive(Default)]
struct Recorder(Vec<String>);

impl Recorder {
    fn note<T>(&mut self, request: String, answer: T) -> Result<T, Fault> {
        self.0.push(request);
        Ok(answer)
    }
}

impl Device for Recorder {
    fn vendor(&mut self) -> Result<Vendor, Fault> {
        self.note("vendor".into(), Vendor::Amd)
    }

    fn limits(&mut self) -> Result<Limits, Fault> {
        self.note("limits".into(), LIMITS)
    }

    fn allocate(&mut self, bytes: u64) -> Result<u64, Fault> {
        self.note(format!("allocate {bytes}"), 1_000_000)
    }

    fn free(&mut self, address: u64) -> Result<(), Fault> {
        self.note(format!("free {address}"), ())
    }

    fn write(&mut self, address: u64, bytes: &[u8], written: Option<&[bool]>) -> Result<(), Fault> {
        self.note(format!("write {address} {bytes:?} {written:?}"), ())
    }

    fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<Option<Vec<bool>>, Fault> {
        bytes.fill(9);
        self.note(format!("read {address} {}", bytes.len()), None)
    }

    fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), Fault> {
        self.note(format!("copy {to} {from} {bytes}"), ())
    }

    fn data_address(&mut self, data: DataId) -> Result<u64, Fault> {
        self.note(format!("address {data}"), 2_000_000)
    }

    fn launch(
        &mut self,
        _: FuncId,
        geometry: &Geometry,
        args: &[u64],
        _: &mut (dyn Write + Send),
    ) -> Result<(), Fault> {
        self.note(format!("launch {:?} {:?} {args:?}", geometry.groups, geometry.items), ())
    }

    fn sync(&mut self) -> Result<(), Fault> {
        self.note("sync".into(), ())
    }
}

fn record(source: &str) -> (Result<u64, Fault>, Vec<String>) {
    let mut device = Recorder::default();
    (run_main(&module(source), &[], &mut device, &mut Vec::new()), device.0)
}

#[test]
fn a_plain_program_never_touches_the_device() {
    let (outcome, requests) = record(&host("p: ptr<int> = alloc one; print one; free p; sync;"));
    assert_eq!((outcome.unwrap(), requests.len()), (10, 0));
}

#[test]
fn the_device_gets_plain_addresses_and_bits() {
    let main = host(
        "h: ptr<i8> = alloc.private two; b: i8 = const -1; store h b;
        d: ptr<i8> = alloc.device four;
        e: ptr<i8> = ptradd d one; copy e h two; copy d e two; launch @k two four e b two;
        copy h d one; free d;",
    );
    let (outcome, requests) =
        record(&(main + "@k(p: ptr<i8>, b: i8, s: ptr.shared<int>) { kernel; }"));
    outcome.unwrap();
    let expected = [
        "allocate 4",
        "write 1000001 [255, 0] Some([true, false])",
        "copy 1000000 1000001 2",
        "launch [2, 1, 1] [4, 1, 1] [1000001, 255, 2]",
        "read 1000000 1",
        "free 1000000",
        "sync",
    ];
    assert_eq!(requests, expected);
}

#[test]
fn a_reused_address_does_not_revive_a_pointer() {
    let body =
        "a: ptr<i8> = alloc.device one; free a; b: ptr<i8> = alloc.device two; copy b a one;";
    let (outcome, requests) = record(&host(body));
    assert_fault(outcome, "`a` points to memory that was freed");
    assert_eq!(requests, ["allocate 1", "free 1000000", "allocate 2", "free 1000000"]);
}

#[test]
fn memory_outlives_modules_and_faults() {
    let source = "@step: ptr.constant<i8> { n: int = const 1; x: i8 = const 5; data n x; }
        @k(p: ptr<i8>) { kernel; s: ptr<i8> = address @step; x: i8 = load s; atomic.add p x; }";
    let module = Arc::new(module(source));
    let (k, data) = (module.find("k").unwrap(), module.data().keys().next().unwrap());
    let mut memory = DeviceMemory::default();
    let buffer = memory.allocate(2).unwrap();
    memory.write(buffer, &[1], None).unwrap();
    for _ in 0..2 {
        let mut loaded = LoadedModule::load(module.clone(), &mut memory).unwrap();
        let geometry = Geometry::new([1; 3], [3, 1, 1]);
        let mut launch =
            |args| loaded.launch(&mut memory, &LIMITS, k, &geometry, args, &mut Vec::new());
        assert_fault(launch(&[]), "it has 1 parameter, not 0");
        assert_fault(launch(&[0]), "`p` is null");
        let args = [buffer];
        launch(&args).unwrap();
        let address = loaded.data_address(data).unwrap();
        assert_fault(memory.free(address), "no allocation starts at");
        loaded.unload(&mut memory);
        assert_fault(memory.read(address, &mut [0]), "in no live array");
    }
    let mut bytes = [0; 2];
    assert_eq!(memory.read(buffer, &mut bytes).unwrap(), Some(vec![true, false]));
    assert_eq!(bytes[0], 31);
    assert_fault(memory.write(buffer, &[0; 3], None), "out of bounds");
}

#[test]
fn the_reference_device_may_move_to_another_thread() {
    let module = Arc::new(module(&kernel(1, 1, "print four;")));
    let mut device = ReferenceDevice::new(module.clone(), LIMITS).unwrap();
    let printed = std::thread::spawn(move || {
        let mut out = Vec::new();
        run_main(&module, &[], &mut device, &mut out).map(|_| out)
    });
    assert_eq!(printed.join().unwrap().unwrap(), b"4\n");
}
