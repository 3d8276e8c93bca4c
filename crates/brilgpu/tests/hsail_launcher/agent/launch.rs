//! Lays out a launch's arguments and memory from the run-time information alone, and runs it.

use brilgpu_ir::Geometry;
use serde_json::Value;

/// HSA's dispatch packet.
#[repr(C)]
#[derive(Default)]
pub struct Packet {
    header: u16,
    axes: u16,
    group: [u16; 4],
    grid: [u32; 3],
    private_bytes: u32,
    group_bytes: u32,
    kernel: u64,
    arguments: u64,
    unused: [u64; 2],
}

/// What GCC's runtime takes.
#[repr(C)]
#[derive(Default)]
pub struct Dispatch {
    packet: u64,
    unused: [u64; 12],
    arguments: u64,
}

pub type Entry = unsafe extern "C" fn(*mut Dispatch, *mut u8);

pub fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

/// Zeros, and where in them a page starts.
fn pages(bytes: u64) -> (Vec<u8>, usize) {
    let memory = vec![0; bytes as usize + 4096];
    let start = memory.as_ptr().align_offset(4096);
    (memory, start)
}

/// Gives the `printf` buffer, which is empty if the kernel has none.
pub fn run(
    entry: Entry,
    info: &Value,
    private_bytes: u64,
    geometry: &Geometry,
    args: &[u64],
) -> Vec<u8> {
    let (mut kernarg, start) = pages(number(&info["params_bytes"]));
    let mut pass = |param: &Value, bits: u64| {
        let (offset, size) = (number(&param["offset"]) as usize, number(&param["size"]) as usize);
        kernarg[start + offset..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    };
    let mut group_bytes = number(&info["shared_bytes"]);
    let mut place = |bytes: u64, align: u64| {
        let address = group_bytes.next_multiple_of(align);
        group_bytes = address + bytes.next_multiple_of(4);
        address
    };
    let params = info["params"].as_array().unwrap();
    let bytes_of = |index: usize| args[index] * number(&params[index]["element_size"]);
    for (index, param) in params.iter().enumerate() {
        let align = param["pointee_align"].as_u64().unwrap_or(1).max(16);
        pass(
            param,
            if param["space"] == "shared" { place(bytes_of(index), align) } else { args[index] },
        );
    }
    let mut printed = Vec::new();
    for hidden in info["hidden"].as_array().unwrap() {
        let bits = match hidden["kind"].as_str().unwrap() {
            "global_offset" => geometry.offset[number(&hidden["axis"]) as usize],
            "dynamic_shared" => place(geometry.dynamic_shared_bytes, 128),
            "dynamic_shared_bytes" => geometry.dynamic_shared_bytes,
            "shared_bytes" => bytes_of(number(&hidden["param"]) as usize),
            "printf_buffer" => {
                printed = vec![0; number(&hidden["bytes"]) as usize];
                printed.as_mut_ptr() as u64
            }
            other => panic!("the hidden parameter `{other}` is not in the schema"),
        };
        pass(hidden, bits);
    }
    let ([x, y, z], arguments) =
        (geometry.items.map(|size| size as u16), kernarg[start..].as_ptr() as u64);
    let packet = Packet {
        axes: geometry.axes as u16,
        group: [x, y, z, 0],
        grid: geometry.global_size().map(|size| size.try_into().unwrap()),
        private_bytes: private_bytes as u32,
        group_bytes: group_bytes as u32,
        arguments,
        ..Packet::default()
    };
    let mut dispatch =
        Dispatch { packet: &raw const packet as u64, arguments, ..Dispatch::default() };
    let (mut group, start) = pages(group_bytes);
    if geometry.group_count() > 0 {
        // SAFETY: every segment is as large as the information says, and the tests' kernels are right.
        unsafe { entry(&mut dispatch, group[start..].as_mut_ptr()) };
    }
    printed
}
