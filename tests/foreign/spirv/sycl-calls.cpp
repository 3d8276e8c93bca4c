// The source of sycl-calls.bc, which is what Intel oneAPI DPC++ 2025.3.2 makes of it:
//
//   icpx -fsycl -fsycl-device-only -fno-sycl-instrument-device-code -O2 sycl-calls.cpp -o sycl-calls.bc

#include <sycl/sycl.hpp>

class calls;

extern "C" SYCL_EXTERNAL float wave(float x, int limit, unsigned mask);

void add_waves(sycl::queue &queue, float *out, float x) {
  queue.parallel_for<calls>(sycl::nd_range<1>(1, 1), [out, x](sycl::nd_item<1> item) {
    *out = wave(x, -3, 0) + sycl::cos(x) + sycl::hypot(x, 3.0f) + item.get_group(0);
  });
}
