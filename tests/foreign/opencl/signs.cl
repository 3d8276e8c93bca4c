#include "../support/check.h"

// 64 items offer the numbers from -32 to 31.
kernel void signs() {
  local int lowest, highest;
  local uint unsigned_lowest, unsigned_highest;
  local long wide_lowest;
  local ulong wide_highest;
  int n = get_local_id(0) - 32;
  if (n == 0)
    lowest = highest = unsigned_lowest = unsigned_highest = wide_lowest = wide_highest = 5;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_min(&lowest, n);
  atomic_max(&highest, n);
  atomic_min(&unsigned_lowest, n);
  atomic_max(&unsigned_highest, n);
  atom_min(&wide_lowest, (long)n);
  atom_max(&wide_highest, (ulong)n);
  barrier(CLK_LOCAL_MEM_FENCE);
  CHECK(lowest == -32 && highest == 31 && unsigned_lowest == 0 && unsigned_highest == UINT_MAX);
  CHECK(wide_lowest == -32 && wide_highest == ULONG_MAX);

  int first = n - get_sub_group_local_id();
  CHECK(sub_group_reduce_min(n) == first);
  CHECK(sub_group_reduce_max((uint)-(n == first)) == UINT_MAX);
  CHECK(sub_group_shuffle_xor(n, 1) == (n ^ 1));
  if (n != -2) return;

  uint u = n;
  CHECK(min(n, 1) == -2 && min(u, 1u) == 1 && clamp(n, 0, 9) == 0 && clamp(u, 0u, 9u) == 9);
  CHECK(abs(n) == 2 && abs(u) == u && abs_diff(n, 1) == 3 && abs_diff(u, 1u) == u - 1);
  CHECK(add_sat(n, 3) == 1 && add_sat(u, 3u) == UINT_MAX && sub_sat(1u, u) == 0);
  CHECK(hadd(n, 0) == -1 && hadd(u, 0u) == INT_MAX && mul_hi(n, 3) == -1 && mul_hi(u, 3u) == 2);
  CHECK(max((char)n, (char)1) == 1 && max((uchar)n, (uchar)1) == 254);
  CHECK(convert_uchar_sat(n) == 0 && convert_uchar_sat(u) == 255 && convert_float(u) > 4e9f);
  CHECK(convert_int_rtn(n * 1.25f) == -3 && convert_int_rte(n * 1.25f) == -2);
  CHECK(convert_char_sat_rtp(n * 100.0f) == -128 && convert_float_rtz(u) == 0xffffff00u);
}
