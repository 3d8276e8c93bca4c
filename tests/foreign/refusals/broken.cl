kernel void broken(global int *out) {
  *out = missing;
}
