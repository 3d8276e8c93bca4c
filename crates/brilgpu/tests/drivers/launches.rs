//! What reaches a driver, and when.

use crate::common::{Folder, files_in, repository};
use crate::mock::{BOTH, mocked, running};

#[test]
#[ignore = "needs a C compiler, CUDA and HIP's headers"]
fn sizes_and_arguments_arrive() {
    let program = "
      (kernel sum ((flag bool) (a i8) (b i16) (c float) (d f16) (p (ptr float)) (letter char)
                   (e f32) (f bf16) (g i32) (h int))
        (set! (at p) (+ c (float a) (float b) (float d) (float e) (float f) (float g) (float h)
                        (float (char2int letter)) (if flag 1.0 2.0))))
      (function main ()
        (let ((p (alloc.device float 10)))
          (launch.3d sum 2 3 4 5 6 7 true -2 -3 1.5 0.25 (ptradd p 3) 'é' 9 0.125 13 -14)
          (free p)))";
    let wanted = "launch sum 2,3,4 5,6,7 shared 0: 01 fe fffd 3ff8000000000000 3400 [84]+24 \
                  000000e9 41100000 3e00 0000000d fffffffffffffff2";
    for device in ["cuda:0", "cuda:1", "hip:0", "hip:1"] {
        assert_eq!(running(device, program).succeeds().1.only(&["launch"]), [wanted], "{device}");
    }
}

#[test]
#[ignore = "needs a C compiler, CUDA and HIP's headers"]
fn launches_do_not_wait_but_sync_and_copies_to_the_host_do() {
    let program = "
      (kernel idle ())
      (function main ()
        (let ((host (alloc int 1)) (device (alloc.device int 2)))
          (launch idle 1 1)
          (launch idle 1 1)
          (copy device (ptradd device 1) 1)
          (launch idle 1 1)
          (sync)
          (launch idle 1 1)
          (copy host device 1)
          (launch idle 1 1)
          (free device)
          (free host)))";
    for api in BOTH {
        let (_, calls) = running(api, program).succeeds();
        let calls = calls.only(&["launch", "copy", "read", "wait", "free"]);
        let words: Vec<_> = calls.iter().map(|call| call.split(' ').next().unwrap()).collect();
        let wanted = "launch launch copy launch wait launch wait read wait launch wait free";
        assert!(words.join(" ").starts_with(wanted), "{api}: {words:?}");
    }
}

/// The mock reads a copy's source only when it is waited for.
#[test]
#[ignore = "needs a C compiler, CUDA and HIP's headers"]
fn a_copy_from_the_host_has_read_its_source_when_it_returns() {
    let program = "
      (function main ()
        (let ((host (alloc int 3)) (device (alloc.device int 4)))
          (for (i 0 3) (set! (at host i) (+ i 1)))
          (copy device host 3)
          (mem.fill host 0 3)
          (copy (ptradd device 1) device 3)
          (copy host (ptradd device 1) 3)
          (print (at host 0) (at host 1) (at host 2))
          (free device)
          (free host)))";
    for device in ["cuda:1", "hip:1"] {
        assert_eq!(running(device, program).succeeds().0, "1 2 3\n");
    }
}

/// This is the runtime's own kind of code, with records and hidden parameters, which `build` never
/// writes. Since no kernel runs, the programs are given an `expect` that lets most go on.
#[test]
#[ignore = "needs a C compiler, CUDA and HIP's headers"]
fn what_the_kernel_tests_launch_passes_ptxas() {
    let (tests, copies) = (repository().join("tests/kernels"), Folder::with(&[]));
    for file in files_in(&tests.join("support"), &["sexp"]) {
        let lenient = std::fs::read_to_string(&file).unwrap().replace("(trap)", "(return)");
        copies.write(&format!("support/{}", file.file_name().unwrap().display()), lenient);
    }
    for file in files_in(&tests, &["bril", "sexp"]) {
        let name = file.file_name().unwrap().to_str().unwrap();
        copies.write(name, std::fs::read(&file).unwrap());
        let (outcome, calls) =
            mocked("run --device cuda").map(|it| it.arg(copies.path(name))).run();
        assert!(!outcome.stderr.contains("error: cannot"), "{outcome}");
        let is_refused = name == "launch-untyped-host-memory.sexp";
        assert_eq!(calls.only(&["launch"]).is_empty(), is_refused, "{outcome}");
    }
}
