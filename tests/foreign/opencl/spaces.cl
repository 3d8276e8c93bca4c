#include "../support/check.h"

kernel void named(global int *buffer) {
  local int cells[4];
  int mine[2];
  size_t kind = get_local_id(0);
  int *p = kind == 0 ? (int *)buffer : kind == 1 ? (int *)cells : (int *)mine;
  CHECK(to_global(p) == (kind == 0 ? buffer : (global int *)0));
  CHECK(to_local(p) == (kind == 1 ? cells : (local int *)0));
  CHECK((to_private(p) != 0) == (kind == 2));
}
