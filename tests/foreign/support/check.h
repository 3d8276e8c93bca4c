// A failed check prints its line, which the test does not expect.
#define CHECK(...) \
  if (!(__VA_ARGS__)) printf("failed at line %d\n", __LINE__)

#ifdef __cplusplus
// Keeps a value from the compilers, so that the device does the work.
template <class T> __device__ T hide(T value) {
  volatile T hidden = value;
  return hidden;
}
#endif
