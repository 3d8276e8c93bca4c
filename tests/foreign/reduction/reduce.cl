kernel void reduce(global const int *values, global int *sums, int count) {
  local int partial[256];
  int item = get_local_id(0), i = get_global_id(0);
  partial[item] = i < count ? values[i] : 0;
  for (int stride = 128; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < stride) partial[item] += partial[item + stride];
  }
  if (item == 0) sums[get_group_id(0)] = partial[0];
}
