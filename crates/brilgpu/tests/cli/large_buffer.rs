//! A buffer so large that 32-bit indices which wrap apart can both be inside it.

use crate::common::brilgpu;

/// Only the pages near each wrap are ever touched.
const SOURCE: &str = r#"
(kernel mark ((unsigned (ptr i8)) (signed (ptr i8)) (start i32))
  (let ((me (local_id.x i32)))
    (set! (at unsigned (zext int (+ start me))) (i8 (+ me 1)))
    (barrier)
    (when (!= me 1)
      (+= (at signed (+ start me 0x80000000)) 100))))

(function try ((buffer (ptr i8)) (start int))
  (let ((byte (alloc i8 1)))
    (launch mark 1 16 buffer (ptradd buffer 0x80000000) (i32 start))
    (for (me 0 16)
      (copy byte (ptradd buffer (% (+ start me) 0x100000000)) 1)
      (assert (= (int (at byte)) (+ me (if (= me 1) 1 101))) "a byte is in the wrong place"))
    (free byte)
    (print start)))

(function main ()
  (let ((buffer (alloc.device i8 0x100000000)))
    (try buffer (- 0x80000000 3))
    (try buffer (- 0x100000000 3))
    (free buffer)))"#;

#[test]
#[ignore = "needs a 4 GiB allocation"]
fn indices_wrap_inside_a_large_buffer() {
    for flags in ["", "--width 1", "--width 8", "--width 16"] {
        let output =
            brilgpu("run - --from sexp --device cpu").words(flags).input(SOURCE).succeeds();
        assert_eq!(output, "2147483645\n4294967293\n");
    }
}
