//! Names, parameters and linkage.

use crate::{check, import, kernel, param_types};

#[test]
fn a_struct_keeps_its_layout_whatever_is_read_of_it() {
    let program = import(&kernel(
        ".param .u8 flag, .param .align 8 .b8 s[48], .param .u32 after",
        "mov.b64 %rd1, s; ld.param.v2.f32 {%f1, %f2}, [%rd1+8]; ld.param.u8 %r1, [s+27];
         ld.param.u64 %rd2, [s+24]; st.global.f32 [%rd2], %f1;",
    ));
    assert_eq!(param_types(&program, "k"), "i8 f32 f32 ptr<i8> i8 i32");
    let module = check(&program);
    let layout = module[module.find("k").unwrap()].kernel().unwrap();
    let offsets: Vec<u64> = layout.params.iter().map(|param| param.offset).collect();
    assert_eq!(offsets, [0, 16, 20, 32, 55, 56]);
}

#[test]
fn a_kernel_has_its_source_name_if_that_is_unique() {
    let entries =
        ["_Z4fillPf", "_Z4scanPf", "_Z4scanPi"].map(|name| format!(".entry {name}() {{}}"));
    let program = import(&entries.concat());
    let names: Vec<&str> = program.functions.iter().map(|function| &*function.name).collect();
    assert_eq!(names, ["fill", "_Z4scanPf", "_Z4scanPi"]);
}

#[test]
fn variables_of_one_name_in_different_places_stay_apart() {
    let with_tile = |name: &str| {
        format!(".entry {name}() {{ .shared .u32 tile[4]; st.shared.u32 [tile], 1; }}")
    };
    let program = import(&format!("{} .global .u32 tile; {}", with_tile("k"), with_tile("main")));
    let module = check(&program);
    let size_of_tile =
        module.data().values().find(|data| data.name == "tile").map(|data| data.size);
    assert_eq!((module.data().len(), size_of_tile, module.find("main")), (3, Some(4), None));
}
