//! What `interp` finds in kernels, `--compare`, and kernels that crash or never end.

use crate::common::{Folder, repository};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Has a module of that file's kernels, and `host.bril` for one of them.
fn with_planted(file: &str) -> Folder {
    let folder = Folder::with(&[]);
    let module = folder
        .brilgpu("convert -pp --to json")
        .arg(repository().join("tests/faults").join(file))
        .succeeds();
    folder.write("faults.json", module);
    folder
}

fn reports(folder: &Folder, kernel: &str, options: &str) -> Vec<Value> {
    let host = std::fs::read_to_string(repository().join("tests/faults/host.bril")).unwrap();
    let mut host: Value =
        folder.brilgpu("convert - --from text --to json").input(&host).succeeds().parse().unwrap();
    host["imports"] =
        json!([{"path": "faults.json", "functions": [{"name": kernel, "alias": "faulty"}]}]);
    folder.write("host.json", host.to_string());
    let outcome =
        folder.brilgpu("run host.json --device interp --message-format json").words(options).run();
    let messages = outcome.messages();
    outcome.exits(if messages.is_empty() { 0 } else { 2 });
    messages
}

/// Gives how many faults the file has.
fn check_planted(file: &str) -> usize {
    let source = std::fs::read_to_string(repository().join("tests/faults").join(file)).unwrap();
    let mut planted = BTreeMap::<&str, (&str, BTreeSet<u64>)>::new();
    for (line, text) in (1..).zip(source.lines()) {
        let Some((_, mark)) =
            text.split_once("; @").filter(|_| file.ends_with("sexp")).or(text.split_once("// @"))
        else {
            continue;
        };
        let (kernel, kind) = mark.split_once(": ").unwrap_or((mark, ""));
        let fault = planted.entry(kernel).or_default();
        fault.0 = fault.0.max(kind);
        fault.1.insert(line);
    }
    let (folder, mut wrong) = (with_planted(file), Vec::new());
    for (kernel, (kind, lines)) in &planted {
        let found = reports(&folder, kernel, "");
        let is_right = match &found[..] {
            [] => *kind == "none",
            [report] => {
                let sites = report["sites"].as_array().unwrap_or_else(|| panic!("{report}"));
                let is_in_file = sites
                    .iter()
                    .all(|site| site["file"].as_str().is_some_and(|name| name.ends_with(file)));
                let at: BTreeSet<_> =
                    sites.iter().filter_map(|site| site["line"].as_u64()).collect();
                report["kind"] == *kind && is_in_file && at == *lines
            }
            _ => false,
        };
        wrong.extend(
            (!is_right)
                .then(|| format!("{kernel}: wanted {kind} at {lines:?}, got {}", json!(found))),
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    planted.values().filter(|(kind, _)| *kind != "none").count()
}

#[test]
fn faults_in_bril_and_ptx_are_found_at_their_lines() {
    assert_eq!(["faults.sexp", "faults.ptx"].map(check_planted), [16, 6]);
}

#[test]
#[ignore = "needs Clang"]
fn faults_in_opencl_and_cuda_are_found_at_their_lines() {
    assert_eq!(["faults.cl", "faults.cu"].map(check_planted), [13, 11]);
}

#[test]
fn a_race_names_its_items_and_its_element() {
    let folder = with_planted("faults.sexp");
    let [report] = &reports(&folder, "barrier-between-groups", "")[..] else { panic!() };
    assert_eq!(json!([report["buffer"], report["index"]]), json!(["a", 0]));
    let who = |site: &Value| json!([site["action"], site["group"], site["item"]]);
    assert_eq!(
        [0, 1].map(|site| who(&report["sites"][site])),
        [json!(["read", [1, 0, 0], [0, 0, 0]]), json!(["write", [0, 0, 0], [0, 0, 0]])]
    );
    assert!(reports(&folder, "barrier-between-groups", "--ignore-races").is_empty());
}

fn program(kernel: &str, element: &str) -> Folder {
    let source = format!(
        "(kernel k ((out (ptr {element})))\n{kernel})
         (function main () (let ((out (alloc.device {element} 8))) (print 1) (launch k 2 4 out) (free out)))"
    );
    Folder::with(&[("k.sexp", &source)])
}

#[test]
fn a_race_that_leaves_a_value_unwritten_is_found_too() {
    let folder =
        program("(if (= (local_id.x) 3) (set! (at out) 1) (when (> (at out) 0) (print 2)))", "i32");
    let messages =
        folder.brilgpu("run k.sexp --device interp --message-format json").run().messages();
    assert_eq!(
        messages.iter().map(|message| &message["kind"]).collect::<Vec<_>>(),
        ["race", "unwritten"]
    );
}

#[test]
fn compare_shows_the_first_element_that_differs() {
    // Only on `interp` has a private address its 60th bit set.
    let kernel = "(set! (at out (global_id.x)) (+ 1000.0 (f32 (select (> (global_id.x) 2) (lshr (ptrtoint int (alloc.private i8 99)) 60) 0))))";
    let folder = program(kernel, "f32");
    let outcome = folder.brilgpu("run k.sexp --compare").fails(2, "element 3 of `out` is 1000.0");
    assert!(
        outcome.stderr.contains("and 1001.0") && outcome.stderr.contains("k.sexp:2:"),
        "{outcome}"
    );
    folder.brilgpu("run k.sexp --compare=0.01").succeeds();
    program("(set! (at out (+ (global_id.x) 100000000000)) 1)", "i32")
        .brilgpu("run k.sexp --compare")
        .fails(2, "out of bounds");
}

#[test]
fn the_examples_compare_equal() {
    for example in ["saxpy.bril", "matmul.sexp"] {
        crate::common::brilgpu("run --compare").arg(format!("examples/{example}")).succeeds();
    }
}

#[test]
fn a_wild_address_on_cpu_names_the_kernel() {
    let folder = program("(set! (at out (<< (+ (global_id.x) 1) 44)) 1)", "i32");
    let outcome = folder.brilgpu("run k.sexp").fails(2, "the kernel `@k` used a wild address");
    assert!(outcome.stderr.contains("--device interp") && outcome.stdout == "1\n", "{outcome}");
    assert_eq!(
        folder.brilgpu("run k.sexp --message-format json").run().messages()[0]["kind"],
        "bad-address"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn an_interrupt_stops_a_kernel_that_never_ends() {
    use std::io::Read;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};
    let folder = program("(while true (atomic.add out 1))", "i32");
    // A test that runs in the background inherits an ignored interrupt.
    let mut command = Command::new("env");
    command.args(["--default-signal=INT", env!("CARGO_BIN_EXE_brilgpu")]);
    let mut child = command
        .args(["run", "--device=cpu"])
        .arg(folder.path("k.sexp"))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    // What was printed comes out as the kernel starts.
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 2]).unwrap();
    assert!(
        Command::new("sh")
            .arg("-c")
            .arg(format!("kill -INT {}", child.id()))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().signal(), Some(2));
}

#[test]
fn damaged_bitcode_is_refused_or_read() {
    let folder = Folder::with(&[]);
    folder
        .brilgpu("build --target llvm -o whole.bc")
        .arg(repository().join("examples/saxpy.bril"))
        .succeeds();
    let whole = folder.read("whole.bc");
    for place in (8..whole.len()).step_by(whole.len() / 120) {
        let mut bytes = whole.clone();
        bytes[place] ^= 0x5a;
        folder.write("damaged.bc", bytes);
        let outcome = folder.brilgpu("check damaged.bc").run();
        assert!(matches!(outcome.status.code(), Some(0 | 1)), "at byte {place}: {outcome}");
    }
}
