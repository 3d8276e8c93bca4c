#define KERNEL(name) extern "C" __global__ void name(int *a, int *b, int **links)
#define ME threadIdx.x
#define ALL (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(warp_synchronous) {
    __shared__ volatile int sums[64];
    sums[ME] = 1;
    __syncthreads();
    if (ME < 16) {
        int other = sums[ME + 1];                   // @warp_synchronous
        sums[ME] = other;                           // @warp_synchronous: race
    }
}

KERNEL(with_syncwarp) {                             // @with_syncwarp: none
    __shared__ int sums[64];
    sums[ME] = 1;
    __syncwarp();
    int other = sums[ME ^ 1];
    __syncwarp();
    sums[ME] = other;
}

KERNEL(syncwarp_across_warps) {
    __shared__ int sums[64];
    sums[ME] = 1;                                   // @syncwarp_across_warps
    __syncwarp();
    b[ALL] = sums[ME ^ 32];                         // @syncwarp_across_warps: race
}

KERNEL(cleared_too_late) {
    __shared__ int count;
    if (ME == 63) count = 0;                        // @cleared_too_late
    atomicAdd(&count, 1);                           // @cleared_too_late: race
}

__device__ void put(int *place) {
    *place = 1;                                     // @in_a_function: race
}

KERNEL(in_a_function) {
    put(a + ALL / 2);
}

KERNEL(shuffles_apart) {
    if (ME < 5)
        a[ALL] = __shfl_sync(~0u, 1, 0);            // @shuffles_apart: divergent-subgroup
    else
        b[ALL] = __shfl_xor_sync(~0u, 2, 1);        // @shuffles_apart
}

KERNEL(mask_without_its_lane) {
    a[ALL] = __ballot_sync(0xffff, true);           // @mask_without_its_lane: divergent-subgroup
}

KERNEL(freed_pointer) {
    links[0][ME] = 1;                               // @freed_pointer: use-after-free
}

KERNEL(host_pointer) {
    a[ALL] = links[1][ME];                          // @host_pointer: wrong-side
}

KERNEL(null_pointer) {
    int *place = a[ALL] ? b : nullptr;
    *place = 1;                                     // @null_pointer: bad-address
}

KERNEL(misaligned_vector) {
    *(int4 *)(a + 1) = make_int4(1, 2, 3, 4);       // @misaligned_vector: misaligned
}

KERNEL(barrier_of_the_grid) {
    if (ME == 0) atomicAdd(a, 1);
    do { __syncthreads(); } while (*(volatile int *)a < 2); // @barrier_of_the_grid: endless-wait
}
