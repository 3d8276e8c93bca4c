//! What NVIDIA's instructions mean, for both of their spellings: PTX, and LLVM's intrinsics.

pub mod bits;
pub mod float;
pub mod printf;
pub mod warp;
