int in_cuda(int n);

int in_opencl(int n) { return 10 * n + get_local_id(0); }

kernel void chain() {
  if (get_local_id(0) == 3) printf("%d\n", in_cuda(1));
}
