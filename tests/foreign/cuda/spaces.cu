#include "../support/check.h"

__global__ void asked(int *buffer) {
  __shared__ int cells[4];
  int mine[2];
  unsigned kind = threadIdx.x;
  int *p = kind == 0 ? buffer : kind == 1 ? cells : mine;
  CHECK(__isGlobal(p) == (kind == 0));
  CHECK(__isShared(p) == (kind == 1));
  CHECK(__isLocal(p) == (kind == 2));
}
