; Inline PTX as Triton and other compilers write it: with predicates, pointers and pairs as operands.
target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [2 x i32] undef

define ptx_kernel void @masked(ptr addrspace(1) %data) {
  %me = call i32 asm "mov.u32 $0, %tid.x;", "=r"()
  %inside = call i1 asm "setp.lt.u32 $0, $1, $2;", "=b,r,n"(i32 %me, i32 2)
  %own = getelementptr [2 x i32], ptr addrspace(1) %data, i32 %me
  %pair = call {i32, i32} asm sideeffect
      "mov.u32 $0, 0x0;\0A\09mov.u32 $1, 0x0;\0A\09@$3 ld.global.v2.b32 { $0, $1 }, [ $2 + 0 ];",
      "=r,=r,l,b"(ptr addrspace(1) %own, i1 %inside)
  %first = extractvalue {i32, i32} %pair, 0
  %second = extractvalue {i32, i32} %pair, 1
  %sum = call i32 asm "add.s32 ${0}, ${0}, ${2};", "=r,0,r"(i32 %first, i32 %second)
  %cell = getelementptr i32, ptr addrspace(3) @tile, i32 %me
  call void asm sideeffect "@$2 st.shared.b32 [ $0 + 0 ], $1;", "r,r,b"
      (ptr addrspace(3) %cell, i32 %sum, i1 %inside)
  call void asm sideeffect "bar.sync 0;", "~{memory}"()
  %other = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 1)
  %halves = call <2 x half> asm "add.f16x2 $0, $1, $1;", "=r,r"(<2 x half> <half 1.0, half 3.0>)
  call void asm sideeffect
      "{ .reg .pred p; setp.ne.u32 p, $3, 0; @p bra $$skip; st.global.v2.b32 [$0], {$1, $2}; $$skip: }",
      "l,r,r,r,~{memory}"(ptr addrspace(1) %data, i32 %other, <2 x half> %halves, i32 %me)
  ret void
}
