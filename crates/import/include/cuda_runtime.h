#pragma once
#include <brilgpu/qualifiers.h>
