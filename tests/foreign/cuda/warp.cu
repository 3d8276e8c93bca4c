#include "../support/check.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

constexpr unsigned ALL = 0xffffffff;

__global__ void shuffles() {
  int lane = threadIdx.x % 32;
  for (int width = hide(2); width <= 32; width *= 2) {
    int place = lane % width, first = lane - place;
    CHECK(__shfl_sync(ALL, lane, 5, width) == first + 5 % width);
    CHECK(__shfl_sync(ALL, lane, lane - 1, width) == first + (place + width - 1) % width);
    CHECK(__shfl_up_sync(ALL, lane, 3, width) == (place >= 3 ? lane - 3 : lane));
    CHECK(__shfl_down_sync(ALL, lane, 3, width) == (place + 3 < width ? lane + 3 : lane));
    // A butterfly reaches into earlier segments, but not later ones.
    CHECK(__shfl_xor_sync(ALL, lane, 4, width) == ((lane ^ 4) < first + width ? lane ^ 4 : lane));
  }
  CHECK(__shfl_xor_sync(ALL, lane + 0.5f, 1) == (lane ^ 1) + 0.5f);
  CHECK(__shfl_xor_sync(ALL, lane / 3.0, 1) == (lane ^ 1) / 3.0);
  CHECK(__shfl_sync(ALL, lane * -0x100000001ll, 7) == -0x700000007ll);
}

__global__ void votes() {
  int lane = threadIdx.x % 32, same;
  CHECK(__ballot_sync(ALL, lane % 4 == 0) == 0x11111111);
  CHECK(__any_sync(ALL, lane == 9) == 1);
  CHECK(__all_sync(ALL, lane != 9) == 0);
  CHECK(__uni_sync(ALL, 0) == 1);
  CHECK(__activemask() >> lane & 1);
  CHECK(__match_any_sync(ALL, lane % 4) == 0x11111111u << lane % 4);
  CHECK(__match_any_sync(ALL, (long long)(lane / 16) << 40) == (lane < 16 ? 0xffffu : 0xffff0000));
  CHECK(__match_all_sync(ALL, 1.5f, &same) == ALL && same);
  CHECK(__match_all_sync(ALL, lane / 31, &same) == 0 && !same);
  CHECK(__reduce_add_sync(ALL, lane) == 31 * 32 / 2);
  CHECK(__reduce_min_sync(ALL, lane - 1) == -1);
  CHECK(__reduce_min_sync(ALL, lane - 1u) == 0);

  // The two halves go their own ways.
  if (lane < 16) {
    CHECK(__shfl_sync(0xffff, lane, 15) == 15);
    __syncwarp(0xffff);
  } else {
    CHECK(__ballot_sync(0xffff0000, lane % 2) == 0xaaaa0000);
    CHECK(__reduce_max_sync(0xffff0000, -lane) == -16);
  }

  CHECK(__syncthreads_count(threadIdx.x % 8 == 0) == 8);
  CHECK(__syncthreads_and(threadIdx.x) == 0);
  CHECK(__syncthreads_or(threadIdx.x == 63) != 0);
}

__global__ void tiles() {
  namespace cg = cooperative_groups;
  cg::thread_block block = cg::this_thread_block();
  auto tile = cg::tiled_partition<8>(block);
  int first = threadIdx.x / 8 * 8;
  CHECK(tile.meta_group_rank() * 8 + tile.thread_rank() == threadIdx.x);
  CHECK(cg::reduce(tile, (int)block.thread_rank(), cg::plus<int>()) == 8 * first + 28);
  CHECK(tile.ballot(tile.thread_rank() < 3) == 7);
  CHECK(tile.shfl(make_double2(0, threadIdx.x), 1).y == first + 1);
  block.sync();
}
