//! The public API, as a user has it.

use brilgpu::serde_json::json;
use brilgpu::{Arg, Buffer, Device, Format, Grid, Kernel, Module, Source};

fn saxpy(device: &Device) -> Kernel {
    let module =
        Module::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/saxpy.bril")).unwrap();
    device.load(&module).unwrap().kernel("saxpy").unwrap()
}

fn launch(kernel: &Kernel, args: &[Arg]) -> Result<(), brilgpu::Error> {
    // SAFETY: each launch is right, is refused, or is on `interp`.
    unsafe { kernel.launch(&Grid::new([1], [256]), args) }
}

#[test]
fn slices_and_buffers_give_the_same_on_each_device() {
    for device in ["cpu", "interp"].map(|name| Device::open(name).unwrap()) {
        let (x, mut y) = ([1.0f32, 2.0, 3.0, 4.0], [10.0f32, 20.0, 30.0, 40.0]);
        let both = Buffer::from_slice(&device, &[x, y].concat()).unwrap();
        let (first, second, kernel) =
            (both.view(..4).unwrap(), both.view(4..).unwrap(), saxpy(&device));
        launch(&kernel, &[2.into(), x[..].into(), (&mut y[..]).into(), 4.into()]).unwrap();
        launch(&kernel, &[2.into(), (&first).into(), (&second).into(), 4.into()]).unwrap();
        drop((kernel, both, device));
        assert_eq!([y.to_vec(), second.to_vec().unwrap()], [[12.0, 24.0, 36.0, 48.0]; 2]);
        assert!(second.view(2..=4).is_err() && second.write(&[0.0]).is_err());
    }
}

#[test]
fn a_device_is_the_same_however_often_it_is_opened() {
    let [first, second] = ["cpu"; 2].map(|name| Device::open(name).unwrap());
    assert!(first == second && first != Device::open("interp").unwrap());
    let y = Buffer::from_slice(&first, &[1f32]).unwrap();
    launch(&saxpy(&second), &[2.into(), (&vec![3f32]).into(), (&y).into(), 1.into()]).unwrap();
    assert_eq!(y.to_vec().unwrap(), [7.0]);
}

#[test]
fn a_modules_data_is_a_buffer() {
    let source = "(data table (ptr.constant i32) () 1 2)
                  (kernel k ((p (ptr i32))) (when (< (global_id.x) 2) (set! (at p (global_id.x)) (at table (global_id.x)))))";
    for device in ["cpu", "interp"].map(|name| Device::open(name).unwrap()) {
        let program = device.load(&Module::parse(Format::Sexp, source).unwrap()).unwrap();
        let (table, mut seen) = (program.data::<i32>("table").unwrap(), [0; 2]);
        table.view(1..).unwrap().write(&[7]).unwrap();
        launch(&program.kernel("k").unwrap(), &[(&mut seen).into()]).unwrap();
        assert!(program.data::<i32>("k").is_err());
        drop(program);
        assert_eq!([seen.to_vec(), table.to_vec().unwrap()], [[1, 7]; 2]);
    }
}

#[test]
fn a_float_for_a_parameter_of_ptx_must_have_its_size() {
    let source = ".version 8.0\n.target sm_70\n.address_size 64
        .visible .entry k(.param .u64 p, .param .b32 x) {
          .reg .b64 %p; .reg .b32 %x;
          ld.param.u64 %p, [p]; ld.param.b32 %x, [x]; st.b32 [%p], %x; ret;
        }";
    let module = Module::parse(Format::Ptx, source).unwrap();
    let kernel = Device::open("cpu").unwrap().load(&module).unwrap().kernel("k").unwrap();
    let stored = |x: Arg<'static>| {
        let mut word = [0u32];
        // SAFETY: one item writes one word.
        unsafe { kernel.launch(&Grid::new([1], [1]), &[(&mut word).into(), x]) }.map(|()| word[0])
    };
    assert_eq!([stored(4.into()).unwrap(), stored(4f32.into()).unwrap()], [4, 4f32.to_bits()]);
    assert!(stored(4f64.into()).unwrap_err().to_string().contains("32 bits"));
}

#[test]
fn a_module_built_in_memory_has_places() {
    let module = |last| json!({"functions": [{"name": "f", "instrs": [{"op": "nop"}, last]}]});
    let error = Module::from_json(&module(json!({"op": "ad"}))).unwrap_err();
    assert!(error.to_string().starts_with("@f:2:1: "), "{error}");
    let error = Module::from_json(&module(json!({"op": "print", "args": 3}))).unwrap_err();
    assert!(error.to_string().contains(r#""args":3"#), "{error}");
}

#[test]
#[ignore = "needs Clang"]
fn an_imported_file_has_the_options_of_its_importer() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        Source::file(folder.path().join(name))
    };
    file("k.cl", "kernel void k() { printf(\"%d\", N); }");
    let main =
        file("main.bril", "from \"k.cl\" import @k; @main { n: int = const 1; launch @k n n; }");
    let other = file("other.cl", "kernel void other() {}");
    let module = Module::link([main.options(["-DN=4"]), other.options(["-DN=5"])]).unwrap();
    let mut out = Vec::new();
    // SAFETY: the kernel only prints.
    unsafe { Device::open("interp").unwrap().run(&module, &[], &mut out) }.unwrap();
    assert_eq!(out, b"4");
}

#[test]
fn options_are_never_passed_over() {
    let refusal = |option| {
        let source = Source::memory(Format::Text, "").options([option]);
        Module::link([source]).unwrap_err().to_string()
    };
    assert!(refusal("--device-lib").contains("not an option"));
    assert!(refusal("--spec-const=1=2").contains("no SPIR-V module has"));
}

#[test]
fn errors_are_data() {
    let error = Module::parse(Format::Text, "@f {\n  print x;\n}").unwrap_err();
    assert_eq!(error.diagnostics()[0].position(), Some((2, 3)));

    let (kernel, x, mut y) = (saxpy(&Device::open("interp").unwrap()), [0f32; 4], [0f32; 4]);
    let error =
        launch(&kernel, &[2.into(), x[..].into(), (&mut y[..]).into(), 5.into()]).unwrap_err();
    assert_eq!(error.diagnostics()[0].kind(), Some("out-of-bounds"));
    assert_eq!(error.diagnostics()[0].to_json()["buffer"], "x");
    let error = launch(&kernel, &[2.into(), x[..].into(), y[..].into(), 4.into()]).unwrap_err();
    assert!(error.to_string().contains("read-only"), "{error}");
}

#[test]
fn sources_link_and_host_code_runs() {
    let main = Source::memory(
        Format::Sexp,
        "(extern twice ((n int)) -> int) (kernel k ((n int)) (print (twice n))) (function main ((n int)) (launch k 1 1 n))",
    );
    let library = Source::memory(Format::Text, "@twice(n: int): int { n: int = add n n; ret n; }");
    let module = Module::from_json(&Module::link([main, library]).unwrap().to_json()).unwrap();
    module.check().unwrap();
    let mut out = Vec::new();
    // SAFETY: the kernel only prints.
    unsafe { Device::open("cpu").unwrap().run(&module, &["21"], &mut out) }.unwrap();
    assert_eq!(out, b"42\n");
    assert_eq!(
        module.build("hsail", &[]).unwrap().info["kernels"][0]["hidden"][0]["kind"],
        "printf_buffer"
    );
    assert!(module.build("hsail", &["--colour"]).unwrap_err().to_string().contains("--colour"));
}

#[test]
fn everything_can_cross_threads() {
    fn can<T: Send + Sync + Clone + std::fmt::Debug>(value: T) -> String {
        std::thread::scope(|scope| scope.spawn(|| format!("{value:?}")).join().unwrap())
    }
    let device = Device::open("cpu").unwrap();
    assert!(
        can((
            saxpy(&device),
            Buffer::<f32>::new(&device, 1).unwrap(),
            Device::open("x").unwrap_err()
        ))
        .contains("cpu")
    );
}
