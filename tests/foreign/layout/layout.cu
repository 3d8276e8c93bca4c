// 12 bytes for the vector, 1 for the tag, and 3 of padding.
struct Particle { float3 position; char tag; };
struct Padded { double weight; char tag; };

static_assert(alignof(float2) == 8 && alignof(float3) == 4 && alignof(float4) == 16);
static_assert(sizeof(char3) == 3 && alignof(char4) == 4 && alignof(double4) == 16);

__device__ __noinline__ Particle make(Padded from, float3 step) {
  float n = from.weight;
  return {make_float3(step.x * n, step.y * n, step.z * n), from.tag};
}

__global__ void fill(Particle *particles, Padded first, char between, float3 step) {
  Padded mine = first;
  mine.weight += threadIdx.x;
  mine.tag += between;
  particles[threadIdx.x] = make(mine, step);
}
