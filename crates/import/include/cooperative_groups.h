// Cooperative groups: a block, the tiles of a warp, and positions in the grid.
//
// Blocks run in any order, so the grid has no `sync`.
#pragma once

namespace cooperative_groups {

struct thread_block {
  static __BG_DEVICE void sync() { __syncthreads(); }
  static __BG_DEVICE unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static __BG_DEVICE unsigned num_threads() { return size(); }
  static __BG_DEVICE unsigned thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  static __BG_DEVICE dim3 thread_index() { return threadIdx; }
  static __BG_DEVICE dim3 group_index() { return blockIdx; }
  static __BG_DEVICE dim3 group_dim() { return blockDim; }
  static __BG_DEVICE dim3 dim_threads() { return blockDim; }
};

struct grid_group {
  using __count = unsigned long long;
  static __BG_DEVICE __count num_blocks() { return (__count)gridDim.x * gridDim.y * gridDim.z; }
  static __BG_DEVICE __count block_rank() {
    return ((__count)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static __BG_DEVICE __count size() { return num_blocks() * thread_block::size(); }
  static __BG_DEVICE __count num_threads() { return size(); }
  static __BG_DEVICE __count thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
};

template <unsigned Size, class Parent = void> class thread_block_tile {
  static_assert(Size && Size <= warpSize && !(Size & (Size - 1)),
                "a tile's size must be a power of two up to 32");

  static __BG_DEVICE unsigned first_lane() { return __bg_lane() & ~(Size - 1); }
  static __BG_DEVICE unsigned mask() {
    return Size == warpSize ? ~0u : ~0u >> (warpSize - Size) << first_lane();
  }

public:
  static __BG_DEVICE constexpr unsigned size() { return Size; }
  static __BG_DEVICE constexpr unsigned num_threads() { return Size; }
  static __BG_DEVICE unsigned thread_rank() { return __bg_lane() % Size; }
  __BG_DEVICE unsigned meta_group_rank() const { return __parent_rank / Size; }
  __BG_DEVICE unsigned meta_group_size() const { return (__parent_size + Size - 1) / Size; }

  static __BG_DEVICE void sync() { __syncwarp(mask()); }
  static __BG_DEVICE int any(int vote) { return __any_sync(mask(), vote); }
  static __BG_DEVICE int all(int vote) { return __all_sync(mask(), vote); }
  static __BG_DEVICE unsigned ballot(int vote) {
    return __ballot_sync(mask(), vote) >> first_lane();
  }

// A tile shuffles a value of any type, a word at a time.
#define __BG_TILE_SHUFFLE(name)                                 \
  template <class T> static __BG_DEVICE T name(T v, int lane) { \
    int words[(sizeof v + 3) / 4] = {};                         \
    memcpy(words, &v, sizeof v);                                \
    for (unsigned i = 0; i < sizeof words / 4; i++)             \
      words[i] = __##name##_sync(mask(), words[i], lane, Size); \
    memcpy(&v, words, sizeof v);                                \
    return v;                                                   \
  }
  __BG_TILE_SHUFFLE(shfl) __BG_TILE_SHUFFLE(shfl_xor)
  __BG_TILE_SHUFFLE(shfl_up) __BG_TILE_SHUFFLE(shfl_down)

  unsigned __parent_rank, __parent_size;
};

__BG_DEVICE thread_block this_thread_block() { return {}; }
__BG_DEVICE grid_group this_grid() { return {}; }
template <class Group> __BG_DEVICE void sync(const Group &group) { group.sync(); }

template <unsigned Size, class Parent>
__BG_DEVICE thread_block_tile<Size> tiled_partition(const Parent &parent) {
  return {parent.thread_rank(), parent.size()};
}

#define __BG_COMBINER(name, formula)                             \
  template <class T> struct name {                               \
    __BG_DEVICE T operator()(T a, T b) const { return formula; } \
  };
__BG_COMBINER(plus, a + b) __BG_COMBINER(less, b < a ? b : a) __BG_COMBINER(greater, a < b ? b : a)
__BG_COMBINER(bit_and, a & b) __BG_COMBINER(bit_or, a | b) __BG_COMBINER(bit_xor, a ^ b)

template <unsigned Size, class T, class Combine>
__BG_DEVICE T reduce(const thread_block_tile<Size> &tile, T v, Combine combine) {
  for (int distance = Size / 2; distance > 0; distance /= 2)
    v = combine(v, tile.shfl_xor(v, distance));
  return v;
}

} // namespace cooperative_groups
