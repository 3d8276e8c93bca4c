// A local array holds the addresses of two shared ones, which take turns.
template <int Rounds> __global__ void rotate() {
  __shared__ int ping[4], pong[4];
  int *buffers[2] = {ping, pong};
  int t = threadIdx.x;
  ping[t] = 10 * t;
  for (int round = 0; round < Rounds; round++) {
    __syncthreads();
    buffers[~round & 1][t] = buffers[round & 1][(t + 1) % 4] + 1;
  }
  __syncthreads();
  if (t == 0) printf("%d %d %d %d\n", pong[0], pong[1], pong[2], pong[3]);
}
template __global__ void rotate<3>();

__global__ void too_wide() { printf("%d\n", __shfl_down_sync(~0u, 1, 1, 64)); }
