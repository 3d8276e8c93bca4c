//! How each builtin is spelled, and what it means.
//!
//! A row reads: its names in OpenCL C, the sign that their first parameter must have if that
//! matters, its names in SPIR-V, and its meaning. Where a column has several names the first is
//! the usual one. The other spellings are made from these two: see [`name`](super::name).
//!
//! In a name, `N` is a vector's length, `GROUP` is the likes of `sub_group_scan_inclusive`, and `*`
//! is any ending. `convert` lacks its type and suffixes. Rows may share a name: a declaration
//! belongs to the first whose signature it has.

use super::callee::{self, Sign::*};
use super::expand::Meaning::{self, *};
use super::expand::atomic::Action::*;
use super::expand::geometric::Range;
use super::expand::memory::Layout;
use super::expand::{
    ballot, collective, geometric, lanewise, memory, ordering, position, relational, subgroup,
};
use super::name::{Language, Name};
use brilgpu_ir::Opcode::*;
use brilgpu_ir::opcode::{Combine, Order};

pub struct Row {
    pub opencl: &'static str,
    pub sign: Option<callee::Sign>,
    pub spirv: &'static str,
    pub meaning: Meaning,
}

impl Row {
    pub fn has_spirv(&self, stem: &str) -> bool {
        self.spirv.split_whitespace().any(|name| name == stem)
    }
}

pub fn rows() -> impl Iterator<Item = &'static Row> {
    TABLE.iter()
}

pub fn row(spirv: &str) -> &'static Row {
    rows().find(|row| row.has_spirv(spirv)).expect("the table has that name")
}

pub fn rows_named(name: &Name) -> impl Iterator<Item = &'static Row> {
    let fits = |pattern: &str| match pattern.strip_suffix('*') {
        Some(start) => name.stem.starts_with(start),
        None => name.stem == pattern,
    };
    TABLE.iter().filter(move |row| {
        let column = match (name.language, row.meaning) {
            (Language::Spirv, _) => row.spirv,
            (Language::OpenCl, _) | (Language::MathsLibrary, Is(_)) => row.opencl,
            (Language::MathsLibrary, _) => "",
        };
        column.split_whitespace().any(fits)
    })
}

const LAUNCHES: &str = "launches from the device";

macro_rules! table {
    (@sign) => { None };
    (@sign $sign:ident) => { Some($sign) };
    ($($opencl:literal $($sign:ident)? $spirv:literal $meaning:expr;)*) => {
        static TABLE: &[Row] = &[$(
            Row {
                opencl: $opencl,
                sign: table!(@sign $($sign)?),
                spirv: $spirv,
                meaning: $meaning,
            },
        )*];
    };
}

table! {
    // Work-items
    "get_global_id" "BuiltInGlobalInvocationId" PerAxis(GlobalId);
    "get_local_id" "BuiltInLocalInvocationId" PerAxis(LocalId);
    "get_group_id" "BuiltInWorkgroupId" PerAxis(GroupId);
    "get_global_size" "BuiltInGlobalSize" PerAxis(GlobalSize);
    "get_local_size" "BuiltInWorkgroupSize" PerAxis(LocalSize);
    "get_enqueued_local_size" "BuiltInEnqueuedWorkgroupSize" PerAxis(LocalSize);
    "get_num_groups" "BuiltInNumWorkgroups" PerAxis(NumGroups);
    "get_global_offset" "BuiltInGlobalOffset" PerAxis(GlobalOffset);
    "get_max_sub_group_size" "BuiltInSubgroupMaxSize SubgroupMaxSize" Position(SubgroupSize);
    "get_num_sub_groups" "BuiltInNumSubgroups NumSubgroups" Position(SubgroupCount);
    "get_enqueued_num_sub_groups" "BuiltInNumEnqueuedSubgroups" Position(SubgroupCount);
    "get_sub_group_id" "BuiltInSubgroupId SubgroupId" Position(SubgroupId);
    "get_sub_group_local_id" "BuiltInSubgroupLocalInvocationId SubgroupLocalInvocationId"
        Position(SubgroupLane);
    "get_work_dim" "BuiltInWorkDim" Position(NumAxes);
    "get_global_linear_id" "BuiltInGlobalLinearId" Derived(position::global_index);
    "get_local_linear_id" "BuiltInLocalInvocationIndex" Derived(position::local_index);
    "get_sub_group_size" "BuiltInSubgroupSize SubgroupSize" Derived(position::subgroup_members);
    "get_sub_group_eq_mask" "BuiltInSubgroupEqMask BuiltInSubgroupEqMaskKHR" LaneMask(Eq);
    "get_sub_group_ge_mask" "BuiltInSubgroupGeMask BuiltInSubgroupGeMaskKHR" LaneMask(Uge);
    "get_sub_group_gt_mask" "BuiltInSubgroupGtMask BuiltInSubgroupGtMaskKHR" LaneMask(Ugt);
    "get_sub_group_le_mask" "BuiltInSubgroupLeMask BuiltInSubgroupLeMaskKHR" LaneMask(Ule);
    "get_sub_group_lt_mask" "BuiltInSubgroupLtMask BuiltInSubgroupLtMaskKHR" LaneMask(Ult);

    // Barriers and fences
    "barrier work_group_barrier sub_group_barrier" "ControlBarrier" Other(ordering::barrier);
    "atomic_work_item_fence" "MemoryBarrier" Other(ordering::fence);
    "mem_fence" "" LegacyFence(Order::AcqRel);
    "read_mem_fence" "" LegacyFence(Order::Acquire);
    "write_mem_fence" "" LegacyFence(Order::Release);
    "get_fence" "" Other(ordering::fence_flags);

    // Maths
    "acos" "ocl_acos" Is(Acos);
    "acosh" "ocl_acosh" Is(Acosh);
    "acospi" "ocl_acospi" Is(Acospi);
    "asin" "ocl_asin" Is(Asin);
    "asinh" "ocl_asinh" Is(Asinh);
    "asinpi" "ocl_asinpi" Is(Asinpi);
    "atan" "ocl_atan" Is(Atan);
    "atan2" "ocl_atan2" Is(Atan2);
    "atan2pi" "ocl_atan2pi" Is(Atan2pi);
    "atanh" "ocl_atanh" Is(Atanh);
    "atanpi" "ocl_atanpi" Is(Atanpi);
    "cbrt" "ocl_cbrt" Is(Cbrt);
    "ceil" "ocl_ceil" Is(Ceil);
    "copysign" "ocl_copysign" Is(Copysign);
    "cos" "ocl_cos" Is(Cos);
    "cosh" "ocl_cosh" Is(Cosh);
    "cospi" "ocl_cospi" Is(Cospi);
    "erf" "ocl_erf" Is(Erf);
    "erfc" "ocl_erfc" Is(Erfc);
    "exp" "ocl_exp" Is(Exp);
    "exp10" "ocl_exp10" Is(Exp10);
    "exp2" "ocl_exp2" Is(Exp2);
    "expm1" "ocl_expm1" Is(Expm1);
    "fabs" "ocl_fabs" Is(Fabs);
    "fdim" "ocl_fdim" Is(Fdim);
    "floor" "ocl_floor" Is(Floor);
    "fma" "ocl_fma" Is(Fma);
    "fmax" "ocl_fmax" Is(Fmax);
    "fmin" "ocl_fmin" Is(Fmin);
    "fmod" "ocl_fmod" Is(Fmod);
    "fract" "ocl_fract" Is(Fract);
    "frexp" "ocl_frexp" Is(Frexp);
    "hypot" "ocl_hypot" Is(Hypot);
    "ilogb" "ocl_ilogb" Is(Ilogb);
    "ldexp" "ocl_ldexp" Is(Ldexp);
    "lgamma" "ocl_lgamma" Is(Lgamma);
    "lgamma_r" "ocl_lgamma_r" Is(LgammaR);
    "log" "ocl_log" Is(Log);
    "log10" "ocl_log10" Is(Log10);
    "log1p" "ocl_log1p" Is(Log1p);
    "log2" "ocl_log2" Is(Log2);
    "logb" "ocl_logb" Is(Logb);
    "mad" "ocl_mad" Is(Mad);
    "maxmag" "ocl_maxmag" Is(Maxmag);
    "minmag" "ocl_minmag" Is(Minmag);
    "modf" "ocl_modf" Is(Modf);
    "nextafter" "ocl_nextafter" Is(Nextafter);
    "pow" "ocl_pow" Is(Pow);
    "pown" "ocl_pown" Is(Pown);
    "powr" "ocl_powr" Is(Powr);
    "remainder" "ocl_remainder" Is(Remainder);
    "remquo" "ocl_remquo" Is(Remquo);
    "rint" "ocl_rint" Is(Rint);
    "rootn" "ocl_rootn" Is(Rootn);
    "round" "ocl_round" Is(Round);
    "rsqrt" "ocl_rsqrt" Is(Rsqrt);
    "sin" "ocl_sin" Is(Sin);
    "sincos" "ocl_sincos" Is(Sincos);
    "sinh" "ocl_sinh" Is(Sinh);
    "sinpi" "ocl_sinpi" Is(Sinpi);
    "sqrt" "ocl_sqrt" Is(Sqrt);
    "tan" "ocl_tan" Is(Tan);
    "tanh" "ocl_tanh" Is(Tanh);
    "tanpi" "ocl_tanpi" Is(Tanpi);
    "tgamma" "ocl_tgamma" Is(Tgamma);
    "trunc" "ocl_trunc" Is(Ftrunc);
    "__nv_ilogbf __nv_ilogb" "" Other(lanewise::libdevice_ilogb);
    "nan" "ocl_nan" Other(lanewise::nan);
    "native_cos" "ocl_native_cos" Is(FastCos);
    "native_divide" "ocl_native_divide" Is(FastDivide);
    "native_exp" "ocl_native_exp" Is(FastExp);
    "native_exp10" "ocl_native_exp10" Is(FastExp10);
    "native_exp2" "ocl_native_exp2" Is(FastExp2);
    "native_log" "ocl_native_log" Is(FastLog);
    "native_log10" "ocl_native_log10" Is(FastLog10);
    "native_log2" "ocl_native_log2" Is(FastLog2);
    "native_powr" "ocl_native_powr" Is(FastPowr);
    "native_recip" "ocl_native_recip" Is(FastRecip);
    "native_rsqrt" "ocl_native_rsqrt" Is(FastRsqrt);
    "native_sin" "ocl_native_sin" Is(FastSin);
    "native_sqrt" "ocl_native_sqrt" Is(FastSqrt);
    "native_tan" "ocl_native_tan" Is(FastTan);

    // Unlike the `native_` functions these have an error bound, which `fast.` does not promise.
    "half_cos" "ocl_half_cos" ServedBy(Cos);
    "half_divide" "ocl_half_divide" ServedBy(Fdiv);
    "half_exp" "ocl_half_exp" ServedBy(Exp);
    "half_exp10" "ocl_half_exp10" ServedBy(Exp10);
    "half_exp2" "ocl_half_exp2" ServedBy(Exp2);
    "half_log" "ocl_half_log" ServedBy(Log);
    "half_log10" "ocl_half_log10" ServedBy(Log10);
    "half_log2" "ocl_half_log2" ServedBy(Log2);
    "half_powr" "ocl_half_powr" ServedBy(Powr);
    "half_recip" "ocl_half_recip" Other(lanewise::reciprocal);
    "half_rsqrt" "ocl_half_rsqrt" ServedBy(Rsqrt);
    "half_sin" "ocl_half_sin" ServedBy(Sin);
    "half_sqrt" "ocl_half_sqrt" ServedBy(Sqrt);
    "half_tan" "ocl_half_tan" ServedBy(Tan);

    // Common functions
    "clamp" "ocl_fclamp" Is(Clamp);
    "max" "ocl_fmax_common" ServedBy(Fmax);
    "min" "ocl_fmin_common" ServedBy(Fmin);
    "degrees" "ocl_degrees" Is(Degrees);
    "mix" "ocl_mix" Is(Mix);
    "radians" "ocl_radians" Is(Radians);
    "sign" "ocl_sign" Is(Sign);
    "smoothstep" "ocl_smoothstep" Is(Smoothstep);
    "step" "ocl_step" Is(Step);

    // Integers
    "abs" Signed "ocl_s_abs" Is(Abs);
    "abs" Unsigned "ocl_u_abs" Other(lanewise::unsigned_abs);
    "abs_diff" Signed "ocl_s_abs_diff" Is(SabsDiff);
    "abs_diff" Unsigned "ocl_u_abs_diff" Is(UabsDiff);
    "add_sat" Signed "ocl_s_add_sat" Is(SaddSat);
    "add_sat" Unsigned "ocl_u_add_sat" Is(UaddSat);
    "clamp" Signed "ocl_s_clamp" Is(Sclamp);
    "clamp" Unsigned "ocl_u_clamp" Is(Uclamp);
    "hadd" Signed "ocl_s_hadd" Is(Shadd);
    "hadd" Unsigned "ocl_u_hadd" Is(Uhadd);
    "mad24" Signed "ocl_s_mad24" Is(Smad24);
    "mad24" Unsigned "ocl_u_mad24" Is(Umad24);
    "mad_hi" Signed "ocl_s_mad_hi" Is(SmadHi);
    "mad_hi" Unsigned "ocl_u_mad_hi" Is(UmadHi);
    "mad_sat" Signed "ocl_s_mad_sat" Is(SmadSat);
    "mad_sat" Unsigned "ocl_u_mad_sat" Is(UmadSat);
    "max" Signed "ocl_s_max" Is(Smax);
    "max" Unsigned "ocl_u_max" Is(Umax);
    "min" Signed "ocl_s_min" Is(Smin);
    "min" Unsigned "ocl_u_min" Is(Umin);
    "mul24" Signed "ocl_s_mul24" Is(Smul24);
    "mul24" Unsigned "ocl_u_mul24" Is(Umul24);
    "mul_hi" Signed "ocl_s_mul_hi" Is(SmulHi);
    "mul_hi" Unsigned "ocl_u_mul_hi" Is(UmulHi);
    "rhadd" Signed "ocl_s_rhadd" Is(Srhadd);
    "rhadd" Unsigned "ocl_u_rhadd" Is(Urhadd);
    "sub_sat" Signed "ocl_s_sub_sat" Is(SsubSat);
    "sub_sat" Unsigned "ocl_u_sub_sat" Is(UsubSat);
    "upsample" "ocl_u_upsample ocl_s_upsample" Is(Upsample);
    "clz" "ocl_clz" Is(Clz);
    "ctz" "ocl_ctz" Is(Ctz);
    "popcount" "ocl_popcount BitCount" Is(Popcount);
    "rotate" "ocl_rotate" Is(Rotate);
    "bit_reverse" "BitReverse" Is(Bitreverse);
    "bitfield_insert" "BitFieldInsert" Other(lanewise::insert_field);
    "bitfield_extract_signed" "BitFieldSExtract"
        Other(|callee| lanewise::extract_field(callee, Ashr));
    "bitfield_extract_unsigned" "BitFieldUExtract"
        Other(|callee| lanewise::extract_field(callee, Lshr));
    "dot dot_4x8packed_ss_int" "SDot SDotKHR" ByteDot([Signed, Signed]);
    "dot_acc_sat dot_acc_sat_4x8packed_ss_int" "SDotAccSat*" ByteDot([Signed, Signed]);
    "dot dot_4x8packed_uu_uint" "UDot UDotKHR" ByteDot([Unsigned, Unsigned]);
    "dot_acc_sat dot_acc_sat_4x8packed_uu_uint" "UDotAccSat*" ByteDot([Unsigned, Unsigned]);
    "dot dot_4x8packed_su_int" "SUDot SUDotKHR" ByteDot([Signed, Unsigned]);
    "dot_acc_sat dot_acc_sat_4x8packed_su_int" "SUDotAccSat*" ByteDot([Signed, Unsigned]);
    "dot dot_4x8packed_us_int" "" ByteDot([Unsigned, Signed]);
    "dot_acc_sat dot_acc_sat_4x8packed_us_int" "" ByteDot([Unsigned, Signed]);

    // Relations and choices
    "isequal" "FOrdEqual" Is(Feq);
    "isnotequal" "FUnordNotEqual" Is(Fne);
    "isgreater" "FOrdGreaterThan" Is(Fgt);
    "isgreaterequal" "FOrdGreaterThanEqual" Is(Fge);
    "isless" "FOrdLessThan" Is(Flt);
    "islessequal" "FOrdLessThanEqual" Is(Fle);
    "isfinite" "IsFinite" Is(Isfinite);
    "isinf" "IsInf" Is(Isinf);
    "isnan" "IsNan" Is(Isnan);
    "isnormal" "IsNormal" Is(Isnormal);
    "signbit" "SignBitSet" Is(Signbit);
    "islessgreater" "FOrdNotEqual LessOrGreater" Other(relational::less_or_greater);
    "isordered" "Ordered" Other(relational::ordered);
    "isunordered" "Unordered" Other(relational::unordered);
    "any" "Any" Other(|callee| relational::across_lanes(callee, Or));
    "all" "All" Other(|callee| relational::across_lanes(callee, And));
    "select" "ocl_select" Other(relational::select);
    "bitselect" "ocl_bitselect" Is(Bitselect);
    "bitselect" "ocl_bitselect" Other(relational::select_float_bits);
    "shuffle" "ocl_shuffle" Other(|callee| relational::shuffle(callee, 1));
    "shuffle2" "ocl_shuffle2" Other(|callee| relational::shuffle(callee, 2));

    // Geometry
    "dot" "Dot" Other(geometric::dot);
    "cross" "ocl_cross" Other(geometric::cross);
    "length" "ocl_length" Other(|callee| geometric::length(callee, Range::Whole));
    "distance" "ocl_distance" Other(|callee| geometric::distance(callee, Range::Whole));
    "normalize" "ocl_normalize" Other(|callee| geometric::normalize(callee, Range::Whole));
    "fast_length" "ocl_fast_length" Other(|callee| geometric::length(callee, Range::Moderate));
    "fast_distance" "ocl_fast_distance"
        Other(|callee| geometric::distance(callee, Range::Moderate));
    "fast_normalize" "ocl_fast_normalize"
        Other(|callee| geometric::normalize(callee, Range::Moderate));

    // Conversions
    "convert" "FConvert" Convert(None, None);
    "convert" "ConvertFToS" Convert(None, Some(Signed));
    "convert" "ConvertFToU" Convert(None, Some(Unsigned));
    "convert" "ConvertSToF" Convert(Some(Signed), None);
    "convert" "ConvertUToF" Convert(Some(Unsigned), None);
    "convert" "SConvert" Convert(Some(Signed), Some(Signed));
    "convert" "UConvert" Convert(Some(Unsigned), Some(Unsigned));
    "convert" "SatConvertSToU" Convert(Some(Signed), Some(Unsigned));
    "convert" "SatConvertUToS" Convert(Some(Unsigned), Some(Signed));

    // Memory
    "vloadN" "ocl_vloadn" VectorLoad(Layout::Plain);
    "vload_half vload_halfN" "ocl_vload_half ocl_vload_halfn" VectorLoad(Layout::Halves);
    "vloada_half vloada_halfN" "ocl_vloada_halfn" VectorLoad(Layout::AlignedHalves);
    "vstoreN" "ocl_vstoren" VectorStore(Layout::Plain);
    "vstore_half" "ocl_vstore_half ocl_vstore_half_r" VectorStore(Layout::Halves);
    "vstore_halfN" "ocl_vstore_halfn ocl_vstore_halfn_r" VectorStore(Layout::Halves);
    "vstorea_half vstorea_halfN" "ocl_vstorea_halfn ocl_vstorea_halfn_r"
        VectorStore(Layout::AlignedHalves);
    "async_work_group_strided_copy async_work_group_copy" "GroupAsyncCopy"
        Other(memory::group_copy);
    "wait_group_events" "GroupWaitEvents" Other(memory::wait_for_copies);
    "prefetch" "ocl_prefetch" Other(memory::prefetch);
    "" "GenericCastToPtr PtrCastToGeneric" Other(memory::change_space);
    "__to_global __to_local __to_private" "GenericCastToPtrExplicit" Other(memory::try_space);
    "intel_sub_group_block_read*" "SubgroupBlockReadINTEL" Other(memory::block_read);
    "intel_sub_group_block_write*" "SubgroupBlockWriteINTEL" Other(memory::block_write);
    "printf" "ocl_printf" Formatted;

    // OpenCL 1's atomics
    "atomic_add atom_add" "" LegacyAtomic(Update(Combine::Add));
    "atomic_sub atom_sub" "" LegacyAtomic(Update(Combine::Sub));
    "atomic_and atom_and" "" LegacyAtomic(Update(Combine::And));
    "atomic_or atom_or" "" LegacyAtomic(Update(Combine::Or));
    "atomic_xor atom_xor" "" LegacyAtomic(Update(Combine::Xor));
    "atomic_min atom_min" Signed "" LegacyAtomic(Update(Combine::Smin));
    "atomic_min atom_min" Unsigned "" LegacyAtomic(Update(Combine::Umin));
    "atomic_max atom_max" Signed "" LegacyAtomic(Update(Combine::Smax));
    "atomic_max atom_max" Unsigned "" LegacyAtomic(Update(Combine::Umax));
    "atomic_xchg atom_xchg" "" LegacyAtomic(Update(Combine::Exchange));
    "atomic_inc atom_inc" "" LegacyAtomic(ByOne(Combine::Add));
    "atomic_dec atom_dec" "" LegacyAtomic(ByOne(Combine::Sub));
    "atomic_cmpxchg atom_cmpxchg" "" LegacyAtomic(CompareAndSwap);

    // C11's atomics, which may also end in `_explicit`
    "atomic_fetch_add" "AtomicIAdd" OrderedAtomic(Update(Combine::Add));
    "atomic_fetch_add" "AtomicFAddEXT" OrderedAtomic(Update(Combine::Fadd));
    "atomic_fetch_sub" "AtomicISub" OrderedAtomic(Update(Combine::Sub));
    "atomic_fetch_and" "AtomicAnd" OrderedAtomic(Update(Combine::And));
    "atomic_fetch_or" "AtomicOr" OrderedAtomic(Update(Combine::Or));
    "atomic_fetch_xor" "AtomicXor" OrderedAtomic(Update(Combine::Xor));
    "atomic_fetch_min" Signed "AtomicSMin" OrderedAtomic(Update(Combine::Smin));
    "atomic_fetch_min" Unsigned "AtomicUMin" OrderedAtomic(Update(Combine::Umin));
    "atomic_fetch_min" "AtomicFMinEXT" OrderedAtomic(Update(Combine::Fmin));
    "atomic_fetch_max" Signed "AtomicSMax" OrderedAtomic(Update(Combine::Smax));
    "atomic_fetch_max" Unsigned "AtomicUMax" OrderedAtomic(Update(Combine::Umax));
    "atomic_fetch_max" "AtomicFMaxEXT" OrderedAtomic(Update(Combine::Fmax));
    "atomic_fetch_sub" "" OrderedAtomic(SubtractFloat);
    "atomic_exchange" "AtomicExchange" OrderedAtomic(Update(Combine::Exchange));
    "" "AtomicIIncrement" OrderedAtomic(ByOne(Combine::Add));
    "" "AtomicIDecrement" OrderedAtomic(ByOne(Combine::Sub));
    "" "AtomicCompareExchange AtomicCompareExchangeWeak" OrderedAtomic(CompareAndSwap);
    "atomic_compare_exchange_strong atomic_compare_exchange_weak" ""
        OrderedAtomic(CompareAndReport);
    "atomic_load" "AtomicLoad" OrderedAtomic(Read);
    "atomic_store" "AtomicStore" OrderedAtomic(Write);
    "atomic_flag_test_and_set" "AtomicFlagTestAndSet" OrderedAtomic(SetFlag);
    "atomic_flag_clear" "AtomicFlagClear" OrderedAtomic(ClearFlag);
    "atomic_init" "" LegacyAtomic(Write);

    // Reductions and scans
    "GROUP_add" "GroupIAdd GroupNonUniformIAdd" Reduce(Combine::Add);
    "GROUP_add" "GroupFAdd GroupNonUniformFAdd" Reduce(Combine::Fadd);
    "GROUP_mul" "GroupIMulKHR GroupNonUniformIMul" Reduce(Combine::Mul);
    "GROUP_mul" "GroupFMulKHR GroupNonUniformFMul" Reduce(Combine::Fmul);
    "GROUP_min" Signed "GroupSMin GroupNonUniformSMin" Reduce(Combine::Smin);
    "GROUP_min" Unsigned "GroupUMin GroupNonUniformUMin" Reduce(Combine::Umin);
    "GROUP_min" "GroupFMin GroupNonUniformFMin" Reduce(Combine::Fmin);
    "GROUP_max" Signed "GroupSMax GroupNonUniformSMax" Reduce(Combine::Smax);
    "GROUP_max" Unsigned "GroupUMax GroupNonUniformUMax" Reduce(Combine::Umax);
    "GROUP_max" "GroupFMax GroupNonUniformFMax" Reduce(Combine::Fmax);
    "GROUP_and" "GroupBitwiseAndKHR GroupNonUniformBitwiseAnd" Reduce(Combine::And);
    "GROUP_or" "GroupBitwiseOrKHR GroupNonUniformBitwiseOr" Reduce(Combine::Or);
    "GROUP_xor" "GroupBitwiseXorKHR GroupNonUniformBitwiseXor" Reduce(Combine::Xor);
    "GROUP_logical_and" "GroupLogicalAndKHR GroupNonUniformLogicalAnd" ReduceTruths(Combine::And);
    "GROUP_logical_or" "GroupLogicalOrKHR GroupNonUniformLogicalOr" ReduceTruths(Combine::Or);
    "GROUP_logical_xor" "GroupLogicalXorKHR GroupNonUniformLogicalXor" ReduceTruths(Combine::Xor);

    // Votes and exchanges
    "work_group_any sub_group_any" "GroupAny" Other(collective::any);
    "sub_group_non_uniform_any" "GroupNonUniformAny" Other(collective::any);
    "work_group_all sub_group_all" "GroupAll" Other(collective::all);
    "sub_group_non_uniform_all" "GroupNonUniformAll" Other(collective::all);
    "work_group_broadcast sub_group_broadcast intel_sub_group_broadcast" "GroupBroadcast"
        Other(collective::broadcast);
    "sub_group_non_uniform_broadcast" "GroupNonUniformBroadcast" Other(collective::broadcast);
    "sub_group_broadcast_first" "GroupNonUniformBroadcastFirst" Other(subgroup::broadcast_first);
    "sub_group_non_uniform_all_equal" "GroupNonUniformAllEqual" Other(subgroup::all_equal);
    "sub_group_elect" "GroupNonUniformElect" Other(subgroup::elect);
    "sub_group_shuffle" "GroupNonUniformShuffle" Shuffle(Id);
    "sub_group_shuffle_xor" "GroupNonUniformShuffleXor" Shuffle(Xor);
    "sub_group_shuffle_up" "GroupNonUniformShuffleUp" Shuffle(Sub);
    "sub_group_shuffle_down" "GroupNonUniformShuffleDown" Shuffle(Add);
    "intel_sub_group_shuffle" "SubgroupShuffleINTEL" Shuffle(Id);
    "intel_sub_group_shuffle_xor" "SubgroupShuffleXorINTEL" Shuffle(Xor);
    "intel_sub_group_shuffle_up" "SubgroupShuffleUpINTEL"
        Other(|callee| subgroup::shuffle_pair(callee, Sub));
    "intel_sub_group_shuffle_down" "SubgroupShuffleDownINTEL"
        Other(|callee| subgroup::shuffle_pair(callee, Add));
    "sub_group_rotate sub_group_clustered_rotate" "GroupNonUniformRotateKHR"
        Other(subgroup::rotate);
    "sub_group_ballot" "GroupNonUniformBallot" Other(ballot::ballot);
    "sub_group_inverse_ballot" "GroupNonUniformInverseBallot" Other(ballot::own_bit);
    "sub_group_ballot_bit_extract" "GroupNonUniformBallotBitExtract" Other(ballot::bit);
    "sub_group_ballot_bit_count" "GroupNonUniformBallotBitCount" Other(ballot::count);
    "sub_group_ballot_find_lsb" "GroupNonUniformBallotFindLSB" Other(ballot::lowest);
    "sub_group_ballot_find_msb" "GroupNonUniformBallotFindMSB" Other(ballot::highest);
    "sub_group_ballot_inclusive_scan sub_group_ballot_exclusive_scan" "" Other(ballot::count);

    // The canonical form's own. Unlike SPIR-V's, these two wait for the whole subgroup.
    "" "GroupShuffle" Shuffle(Id);
    "" "GroupBallot" Other(ballot::ballot);
    "" "BuiltInDynamicSharedBytes" Position(SharedDynamicBytes);

    // What no opcode can do
    "read_image* write_image* get_image_*" "Image* SampledImage*" RefusedForHandles("images");
    "intel_sub_group_block_*" "SubgroupImage*" RefusedForHandles("images");
    "__translate_sampler_initializer" "ConstantSampler" Refused("samplers");
    "__read_pipe* __write_pipe* __reserve_* __commit_* __get_pipe_*" "ReadPipe* WritePipe*"
        Refused("pipes");
    "__work_group_reserve_* __work_group_commit_*" "Reserve* Commit* GetNumPipe* GetMaxPipe*"
        Refused("pipes");
    "__sub_group_reserve_* __sub_group_commit_*" "GroupReserve* GroupCommit*" Refused("pipes");
    "is_valid_reserve_id" "IsValidReserveId" RefusedForHandles("pipes");
    "__enqueue_kernel* __get_kernel_*" "Enqueue* GetKernel*" Refused(LAUNCHES);
    "get_default_queue create_user_event ndrange_*" "GetDefaultQueue CreateUserEvent BuildNDRange"
        Refused(LAUNCHES);
    "enqueue_marker retain_event release_event" "RetainEvent ReleaseEvent"
        RefusedForHandles(LAUNCHES);
    "is_valid_event set_user_event_status" "IsValidEvent SetUserEventStatus"
        RefusedForHandles(LAUNCHES);
    "capture_event_profiling_info" "CaptureEventProfilingInfo" RefusedForHandles(LAUNCHES);
    "" "GenericPtrMemSemantics" Refused("fence flags worked out from a pointer");
}
