//! What the name of a type in OpenCL C, CUDA or HIP tells.

use brilgpu_ir::Type;

/// The widths that vectors have in OpenCL C, and the usual ones of CUDA and HIP. Any other name, such
/// as `float16` in CUDA, is the user's own.
pub const OPENCL_LANES: &[&str] = &["16", "2", "3", "4", "8"];
pub const CUDA_LANES: &[&str] = &["2", "3", "4"];

/// The scalar that a pointer such as `uint4*` or `float const*` leads to. A `char*` may lead to anything.
pub fn pointee_named(source_type: &str, lanes: &[&str]) -> Option<Type> {
    let pointee = source_type.strip_suffix('*').filter(|pointee| !pointee.contains('*'))?;
    let pointee = pointee.trim_start_matches("_Atomic(").trim_start_matches("atomic_");
    if pointee.split(' ').next() == Some("char") || pointee.starts_with("long double") {
        return None;
    }
    let pointee = pointee.trim_start_matches("unsigned ").trim_start_matches("signed ");
    let word = pointee.split([' ', ')']).next()?;
    let scalar = lanes.iter().find_map(|lanes| word.strip_suffix(lanes));
    let named = |word| match word {
        "bool" | "char" | "uchar" => Some(Type::I8),
        "short" | "ushort" => Some(Type::I16),
        "int" | "uint" => Some(Type::I32),
        "long" | "ulong" | "longlong" | "ulonglong" => Some(Type::INT),
        "half" | "__half" | "_Float16" => Some(Type::F16),
        "__nv_bfloat16" => Some(Type::BF16),
        "float" => Some(Type::F32),
        "double" => Some(Type::FLOAT),
        _ => None,
    };
    named(word).or_else(|| named(scalar?))
}

/// Whether an integer type has a sign. A plain `char` may be either.
pub fn is_signed(source_type: &str) -> Option<bool> {
    match source_type.split(' ').next()? {
        "signed" | "short" | "int" | "long" => Some(true),
        "unsigned" | "uchar" | "ushort" | "uint" | "ulong" => Some(false),
        _ => None,
    }
}
