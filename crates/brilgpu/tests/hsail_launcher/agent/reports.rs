//! Reads the `printf` buffer, as `docs/runtime-information.md` describes it.

use brilgpu_ir::format::{Printf, print, stop_message};
use brilgpu_ir::{Geometry, Opcode, Scalar, Space, Type};
use brilgpu_runtime::{Fault, Output};
use serde_json::Value;

fn take(rest: &mut &[u8], bytes: u64) -> Vec<u8> {
    rest.split_off(..bytes.next_multiple_of(8) as usize).unwrap()[..bytes as usize].to_vec()
}

fn word(rest: &mut &[u8]) -> u64 {
    u64::from_le_bytes(take(rest, 8).try_into().unwrap())
}

fn text(report: &Value) -> Vec<u8> {
    serde_json::from_value(report["text"].clone()).unwrap()
}

pub fn tell(info: &Value, geometry: &Geometry, buffer: &[u8], out: Output) -> Result<(), Fault> {
    let Some((header, records)) = buffer.split_first_chunk::<32>() else { return Ok(()) };
    let [used, cut, stop, item, x, y, z, _] =
        std::array::from_fn(|at| u64::from(u32::from_le_bytes(header.as_chunks().0[at])));
    assert_eq!(cut, 0, "the buffer is full");
    let mut rest = &records[..used as usize];
    while !rest.is_empty() {
        let report = &info["reports"][word(&mut rest) as usize];
        let ty = |name: &Value| {
            Scalar::from_name(name.as_str().unwrap())
                .map_or(Type::I8.pointer(Space::Generic), Type::of)
        };
        let values: Vec<_> = report["operands"]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| (ty(name), word(&mut rest)))
            .collect();
        if report["kind"] == "print" {
            print(out, values).unwrap();
            continue;
        }
        let string = |index: usize, _| match values[index].1 {
            u64::MAX => Err(Fault::new("`%s` was given a null pointer")),
            length => Ok(take(&mut rest, length)),
        };
        out.write_all(&Printf::parse(&text(report)).unwrap().render(&values, string)?).unwrap();
    }
    let Some(report) = stop.checked_sub(1).map(|index| &info["reports"][index as usize]) else {
        return Ok(());
    };
    let why = stop_message(
        if report["kind"] == "trap" { Opcode::Trap } else { Opcode::Assert },
        &text(report),
    );
    let group = (z * geometry.groups[1] + y) * geometry.groups[0] + x;
    Err(Fault::new(why).note(geometry.describe_place(info["name"].as_str().unwrap(), group, item)))
}
