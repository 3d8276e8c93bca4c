;;; A shuffle cannot be wider than a warp.
;;;
;;; ERROR: a shuffle's width is a power of two up to 32

(import "../cuda/buffers.cu" (too_wide ()))

(function main ()
  (launch too_wide 1 32)
  (sync))
