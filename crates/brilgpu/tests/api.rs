//! The public API, as a user has it.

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
