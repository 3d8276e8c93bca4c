; What AMD's headers lower to, and ours do not.
target triple = "amdgcn-amd-amdhsa"

define i64 @local_size(i32 %axis) {
  %size = call i64 @__ockl_get_local_size(i32 %axis)
  ret i64 %size
}

; From code object version 5, the number of groups is the first hidden argument.
define i32 @groups() {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  ret i32 %groups
}

define i32 @group_sum(i32 %value) {
  %sum = call i32 @__ockl_wgred_add_i32(i32 %value)
  ret i32 %sum
}

define i32 @saturated(i32 %x) {
  %unsigned = call i32 @__ockl_add_sat_u32(i32 %x, i32 -1)
  %signed = call i32 @__ockl_add_sat_i32(i32 %unsigned, i32 -1)
  ret i32 %signed
}

define float @third_rounded_down(float %x) {
  %third = call float @__ocml_div_rtn_f32(float %x, float 3.0)
  ret float %third
}

declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
declare i64 @__ockl_get_local_size(i32)
declare i32 @__ockl_wgred_add_i32(i32)
declare i32 @__ockl_add_sat_u32(i32, i32)
declare i32 @__ockl_add_sat_i32(i32, i32)
declare float @__ocml_div_rtn_f32(float, float)
