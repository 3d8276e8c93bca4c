// 16 bytes for the vector, 1 for the tag, and 15 of padding.
typedef struct { float3 position; char tag; } Particle;
typedef struct { double weight; char tag; } Padded;

kernel void fill(global Particle *particles, Padded first, char between, float3 step) {
  int i = get_global_id(0);
  Particle particle = {step * (float)(i + first.weight), first.tag + between};
  particles[i] = particle;
}

// The last vector ends exactly at the buffer's end.
kernel void last_three(global const float *floats, int count) {
  float3 v = vload3(0, floats + count - 3);
  printf("%g %g %g\n", v.x, v.y, v.z);
}
