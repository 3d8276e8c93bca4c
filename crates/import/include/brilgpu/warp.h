// Warp functions. A kernel that uses one runs in subgroups of 32.
#pragma once

static constexpr int warpSize = 32;

// HIP's masks have 64 bits whatever the size of a wave.
#ifdef __HIP__
using __bg_mask = unsigned long long;
#else
using __bg_mask = unsigned;
#endif

__device__ unsigned __bg_lane() __BG_NVVM("read.ptx.sreg.laneid");
__device__ unsigned __bg_active() __BG_NVVM("activemask");
__device__ void __bg_warp_barrier(unsigned) __BG_NVVM("bar.warp.sync");
__device__ unsigned __bg_ballot(unsigned, bool) __BG_NVVM("vote.ballot.sync");
__device__ bool __bg_any(unsigned, bool) __BG_NVVM("vote.any.sync");
__device__ bool __bg_all(unsigned, bool) __BG_NVVM("vote.all.sync");
__device__ bool __bg_uniform(unsigned, bool) __BG_NVVM("vote.uni.sync");
__device__ unsigned __bg_match(unsigned, int) __BG_NVVM("match.any.sync.i32");
__device__ unsigned __bg_match(unsigned, long long) __BG_NVVM("match.any.sync.i64");

__BG_DEVICE __bg_mask __activemask() { return __bg_active(); }
__BG_DEVICE void __syncwarp(__bg_mask mask = -1) { __bg_warp_barrier(mask); }

__BG_DEVICE __bg_mask __ballot_sync(__bg_mask mask, int vote) { return __bg_ballot(mask, vote); }
__BG_DEVICE int __any_sync(__bg_mask mask, int vote) { return __bg_any(mask, vote); }
__BG_DEVICE int __all_sync(__bg_mask mask, int vote) { return __bg_all(mask, vote); }
__BG_DEVICE int __uni_sync(__bg_mask mask, int vote) { return __bg_uniform(mask, vote); }

// The forms without a mask wait for every lane that has not returned.
__BG_DEVICE __bg_mask __ballot(int vote) { return __ballot_sync(-1, vote); }
__BG_DEVICE int __any(int vote) { return __any_sync(-1, vote); }
__BG_DEVICE int __all(int vote) { return __all_sync(-1, vote); }

// Code that was written for waves of 64 would otherwise give a wrong answer.
__BG_DEVICE void __bg_check_width(int width) {
  if ((unsigned)width - 1 >= warpSize || (width & (width - 1)))
    __assertfail("a shuffle's width is a power of two up to 32", "", 0, "", 1);
}

// A shuffle's last operand has the lane bits that pick a segment in its second byte, and a bound
// on the source in its first. Wider values go in two halves.
#define __BG_SHUFFLE(name, mode, Lane, bound)                                                   \
  __device__ int __bg_##mode(unsigned, int, int, int) __BG_NVVM("shfl.sync." #mode ".i32");     \
  __device__ float __bg_##mode(unsigned, float, int, int) __BG_NVVM("shfl.sync." #mode ".f32"); \
  __BG_DEVICE long long __bg_##mode(unsigned mask, long long v, int lane, int control) {        \
    unsigned low = __bg_##mode(mask, (int)v, lane, control);                                    \
    unsigned long long high = __bg_##mode(mask, (int)(v >> 32), lane, control);                 \
    return high << 32 | low;                                                                    \
  }                                                                                             \
  __BG_SHUFFLE_OF(name, mode, Lane, bound, int, int)                                            \
  __BG_SHUFFLE_OF(name, mode, Lane, bound, unsigned, int)                                       \
  __BG_SHUFFLE_OF(name, mode, Lane, bound, float, float)                                        \
  __BG_SHUFFLE_OF(name, mode, Lane, bound, long, long long)                                     \
  __BG_SHUFFLE_OF(name, mode, Lane, bound, unsigned long, long long)                            \
  __BG_SHUFFLE_OF(name, mode, Lane, bound, long long, long long)                                \
  __BG_SHUFFLE_OF(name, mode, Lane, bound, unsigned long long, long long)                       \
  __BG_SHUFFLE_OF(name, mode, Lane, bound, double, long long)                                   \
  template <class T>                                                                            \
  __BG_DEVICE auto name(T v, Lane lane, int width = warpSize)                                   \
      -> decltype(name##_sync(-1, v, lane, width)) {                                            \
    return name##_sync(-1, v, lane, width);                                                     \
  }

#define __BG_SHUFFLE_OF(name, mode, Lane, bound, T, Bits)                           \
  __BG_DEVICE T name##_sync(__bg_mask mask, T v, Lane lane, int width = warpSize) { \
    __bg_check_width(width);                                                        \
    int control = (warpSize - width) << 8 | bound;                                  \
    return __builtin_bit_cast(T, __bg_##mode(mask, __builtin_bit_cast(Bits, v),     \
                                             __BG_SOURCE(mode, lane), control));    \
  }

// Beyond the warp, a distance wraps in CUDA. In HIP the lane keeps its own value.
#ifdef __HIP__
#define __BG_SOURCE(mode, lane) (__bg_##mode##_wraps || (unsigned)lane < warpSize ? lane : 0)
constexpr bool __bg_idx_wraps = true, __bg_up_wraps = false, __bg_down_wraps = false,
               __bg_bfly_wraps = false;
#else
#define __BG_SOURCE(mode, lane) lane
#endif

__BG_SHUFFLE(__shfl, idx, int, 31)
__BG_SHUFFLE(__shfl_up, up, unsigned, 0)
__BG_SHUFFLE(__shfl_down, down, unsigned, 31)
__BG_SHUFFLE(__shfl_xor, bfly, int, 31)

#define __BG_MATCH(T, Bits)                                                  \
  __BG_DEVICE __bg_mask __match_any_sync(__bg_mask mask, T key) {            \
    return __bg_match(mask, __builtin_bit_cast(Bits, key));                  \
  }                                                                          \
  __BG_DEVICE __bg_mask __match_all_sync(__bg_mask mask, T key, int *same) { \
    __bg_mask peers = __match_any_sync(mask, key);                           \
    *same = peers == __ballot_sync(mask, true);                              \
    return *same ? peers : 0;                                                \
  }
__BG_MATCH(int, int) __BG_MATCH(unsigned, int) __BG_MATCH(float, int)
__BG_MATCH(long, long long) __BG_MATCH(unsigned long, long long) __BG_MATCH(double, long long)
__BG_MATCH(long long, long long) __BG_MATCH(unsigned long long, long long)

#define __BG_REDUX(how) \
  __device__ int __bg_redux_##how(int, unsigned) __BG_NVVM("redux.sync." #how);
__BG_REDUX(add) __BG_REDUX(min) __BG_REDUX(max) __BG_REDUX(umin) __BG_REDUX(umax)
__BG_REDUX(and) __BG_REDUX(or) __BG_REDUX(xor)

#define __BG_REDUCE(name, T, how) \
  __BG_DEVICE T __reduce_##name##_sync(__bg_mask mask, T v) { return __bg_redux_##how(v, mask); }
__BG_REDUCE(add, int, add) __BG_REDUCE(min, int, min) __BG_REDUCE(max, int, max)
__BG_REDUCE(add, unsigned, add) __BG_REDUCE(min, unsigned, umin) __BG_REDUCE(max, unsigned, umax)
__BG_REDUCE(and, unsigned, and) __BG_REDUCE(or, unsigned, or) __BG_REDUCE(xor, unsigned, xor)
