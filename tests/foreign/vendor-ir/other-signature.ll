; libdevice's `__nv_popc` takes an i32, so this one is the user's.
target triple = "nvptx64-nvidia-cuda"

define i64 @count(i64 %x) {
  %count = call i64 @__nv_popc(i64 %x)
  ret i64 %count
}

declare i64 @__nv_popc(i64)
