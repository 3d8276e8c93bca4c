; What NVIDIA's headers lower to, and ours do not.
target triple = "nvptx64-nvidia-cuda"

@format = private constant [27 x i8] c"%d %ld %c %.1f %s %x%% %d\0A\00"
@word = private constant [5 x i8] c"word\00"
@cell = addrspace(1) global i32 40

%values = type { i32, i64, i32, double, ptr, i32, i32 }

define ptx_kernel void @nvidia() {
  %buffer = alloca %values
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  ; Lane 3 is the last of its segment of 4, so it keeps its own value.
  %moved = call {i32, i1} @llvm.nvvm.shfl.sync.down.i32p(i32 -1, i32 %lane, i32 1, i32 7199)
  %kept = extractvalue {i32, i1} %moved, 0
  %valid = extractvalue {i32, i1} %moved, 1
  %matched = call {i32, i1} @llvm.nvvm.match.all.sync.i32p(i32 15, i32 9)
  %members = extractvalue {i32, i1} %matched, 0
  %lower = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt()
  %generic = addrspacecast ptr addrspace(1) @cell to ptr
  %old = call i32 @llvm.nvvm.atomic.add.gen.i.cta.i32.p0(ptr %generic, i32 %lane)
  call void @llvm.nvvm.barrier0()
  %last = icmp eq i32 %lane, 3
  %invalid = xor i1 %valid, true
  %prints = and i1 %last, %invalid
  br i1 %prints, label %print, label %done

print:
  %sum = load i32, ptr addrspace(1) @cell
  %wide = call i64 @llvm.nvvm.d2ll.rm(double -4294967296.5)
  %tie = call double @llvm.nvvm.round.d(double 2.5)
  %v0 = insertvalue %values poison, i32 %kept, 0
  %v1 = insertvalue %values %v0, i64 %wide, 1
  %v2 = insertvalue %values %v1, i32 %sum, 2
  %v3 = insertvalue %values %v2, double %tie, 3
  %v4 = insertvalue %values %v3, ptr @word, 4
  %v5 = insertvalue %values %v4, i32 %members, 5
  %v6 = insertvalue %values %v5, i32 %lower, 6
  store %values %v6, ptr %buffer
  call i32 @vprintf(ptr @format, ptr %buffer)
  br label %done

done:
  ret void
}

declare i32 @vprintf(ptr, ptr)
declare void @llvm.nvvm.barrier0()
declare i32 @llvm.nvvm.read.ptx.sreg.laneid()
declare i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt()
declare {i32, i1} @llvm.nvvm.shfl.sync.down.i32p(i32, i32, i32, i32)
declare {i32, i1} @llvm.nvvm.match.all.sync.i32p(i32, i32)
declare i32 @llvm.nvvm.atomic.add.gen.i.cta.i32.p0(ptr, i32)
declare i64 @llvm.nvvm.d2ll.rm(double)
declare double @llvm.nvvm.round.d(double)
