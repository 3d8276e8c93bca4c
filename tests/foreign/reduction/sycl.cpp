// The source of sycl.bc, which is what Intel oneAPI DPC++ 2025.3.2 makes of it:
//
//   icpx -fsycl -fsycl-device-only -fno-sycl-instrument-device-code -O2 sycl.cpp -o sycl.bc

#include <sycl/sycl.hpp>

class reduce;
class collectives;

constexpr int group_size = 256;

// One partial sum for each group, by a tree in local memory.
void sum_by_tree(sycl::queue &queue, size_t groups, const int *values, int *sums, int count) {
  queue.submit([&](sycl::handler &handler) {
    sycl::local_accessor<int> partial(group_size, handler);
    sycl::nd_range<1> range(groups * group_size, group_size);
    handler.parallel_for<reduce>(range, [values, sums, count, partial](sycl::nd_item<1> item) {
      int global = item.get_global_id(0);
      int local = item.get_local_id(0);
      partial[local] = global < count ? values[global] : 0;
      for (int stride = group_size / 2; stride > 0; stride /= 2) {
        sycl::group_barrier(item.get_group());
        if (local < stride) partial[local] += partial[local + stride];
      }
      if (local == 0) sums[item.get_group(0)] = partial[0];
    });
  });
}

// The same sums by the group algorithm. Each subgroup also adds its share to `total`, and each
// group writes the length of (3, 4) times its number to `lengths`.
void sum_by_library(sycl::queue &queue, size_t groups, const int *values, int *sums, int count,
                    int *total, float *lengths) {
  sycl::nd_range<1> range(groups * group_size, group_size);
  queue.parallel_for<collectives>(
      range, [values, sums, count, total, lengths](sycl::nd_item<1> item) {
        int global = item.get_global_id(0);
        int value = global < count ? values[global] : 0;

        sycl::sub_group subgroup = item.get_sub_group();
        int share = sycl::reduce_over_group(subgroup, value, sycl::plus<int>());
        if (subgroup.leader()) {
          sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*total) +=
              share;
        }

        int sum = sycl::reduce_over_group(item.get_group(), value, sycl::plus<int>());
        if (item.get_group().leader()) {
          size_t group = item.get_group(0);
          sums[group] = sum;
          lengths[group] = sycl::hypot(3.0f * group, 4.0f * group);
        }
      });
}
