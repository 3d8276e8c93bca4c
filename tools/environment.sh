# Where install.sh put things, for the tests that need them. From the repository's root:
#
#   source tools/environment.sh

export CUDA_HOME=$PWD/target/nvidia/nvidia/cu13
export LIBDEVICE=$CUDA_HOME/nvvm/libdevice/libdevice.10.bc
export OCML=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode/ocml.bc
# Intel's CPU runtime is then the only OpenCL platform.
export OCL_ICD_VENDORS=$PWD/target/intel/vendors
export BRILGPU_CACHE_DIR=$PWD/target/kernel-cache
export PATH=$PWD/target/python/bin:$CUDA_HOME/bin:$PATH:$PWD/target/llvm-spirv/bin
