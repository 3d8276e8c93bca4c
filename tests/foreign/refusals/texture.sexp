;;; A kernel that reads a texture is refused by name, at its own line.
;;;
;;; ERROR: textures and surfaces are not supported
;;; ERROR: mixed.cu:3

(import "mixed.cu" (textured ((texture int))))

(function main ()
  (launch textured 1 1 0)
  (sync))
