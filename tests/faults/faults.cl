#define KERNEL(name) kernel void name(global int *a, global int *b, global long *links)
#define ME get_local_id(0)

KERNEL(missing_barrier) {
    local int tile[64];
    tile[ME] = ME;                                  // @missing_barrier
    b[get_global_id(0)] = tile[63 - ME];            // @missing_barrier: race
}

KERNEL(missing_second_barrier) {
    local int tile[64];
    for (int round = 0; round < 2; round++) {
        tile[ME] = round;                           // @missing_second_barrier
        barrier(CLK_LOCAL_MEM_FENCE);
        a[get_global_id(0)] += tile[63 - ME];       // @missing_second_barrier: race
    }
}

KERNEL(lost_update) {
    a[ME] = get_group_id(0);                        // @lost_update: race
}

KERNEL(overlapping_vectors) {
    if (get_global_id(0) < 8)
        vstore4((int4)(1), 0, a + 3 * ME);          // @overlapping_vectors: race
}

KERNEL(reduces_rightly) {                           // @reduces_rightly: none
    local int sums[64];
    sums[ME] = 1;
    for (int step = 32; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (ME < step) sums[ME] += sums[ME + step];
    }
    if (ME == 0) atomic_add(a, sums[0]);
}

KERNEL(barrier_in_each_arm) {
    if (ME & 1) {
        a[get_global_id(0)] = 1;
        barrier(CLK_GLOBAL_MEM_FENCE);              // @barrier_in_each_arm
    } else {
        barrier(CLK_GLOBAL_MEM_FENCE);              // @barrier_in_each_arm: divergent-barrier
    }
}

KERNEL(one_past_the_end) {
    b[get_global_id(0) + 1] = 0;                    // @one_past_the_end: out-of-bounds
}

KERNEL(before_the_tile) {
    local int tile[64];
    tile[(int)ME - 1] = 0;                          // @before_the_tile: out-of-bounds
}

KERNEL(past_a_private_array) {
    int own[8];
    for (int i = 0; i <= 8 + a[0]; i++) own[i] = i; // @past_a_private_array: out-of-bounds
    b[get_global_id(0)] = own[ME & 7];
}

KERNEL(misaligned_word) {
    *(global int *)((global char *)a + 2) = 1;      // @misaligned_word: misaligned
}

KERNEL(branches_on_nothing) {
    if (b[ME] > 0)                                  // @branches_on_nothing: unwritten
        atomic_inc(a);
}

KERNEL(indexes_with_nothing) {
    local int tile[64];
    a[tile[ME]] = 1;                                // @indexes_with_nothing: unwritten
}

KERNEL(divides_by_zero) {
    b[get_global_id(0)] = 5 / a[ME];                // @divides_by_zero: division-by-zero
}

KERNEL(waits_for_its_neighbour) {
    if (ME == 1) atomic_xchg(a, 1);
    while (atomic_or(a, 0) == 0) {}                 // @waits_for_its_neighbour: endless-wait
}
