;;; IR made with the vendors' own headers imports too. The character is 40 + 0 + 1 + 2 + 3.
;;;
;;; OUT: 3 -4294967297 . 2.0 word f% 7
;;; OUT: 5 1 1 10 -2 0x1.555554p-2

(import "nvptx.ll" (nvidia ()))
(import "amdgcn.ll"
  (local_size ((axis i32)) -> int)
  (groups () -> i32)
  (group_sum ((value i32)) -> i32)
  (saturated ((x i32)) -> i32)
  (third_rounded_down ((x f32)) -> f32))

(kernel amd ()
  (let ((me (local_id.x i32)) (sum (group_sum me)))
    (when (= me 4)
      (printf "%d %d %d %d %d %a\n" (local_size (- me 4)) (local_size me) (groups) sum
              (saturated me) (third_rounded_down 1)))))

(function main ()
  (launch nvidia 1 4)
  (launch amd 1 5)
  (sync))
