kernel void plain() { printf("plain runs\n"); }

kernel void sampled(read_only image2d_t image, sampler_t sampler, global float4 *out) {
  *out = read_imagef(image, sampler, (int2)(0, 0));
}
