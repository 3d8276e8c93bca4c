//! Attributes of functions, calls, parameters and results.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use super::text::{commas, each, keywords};
use super::{Name, Type};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attribute {
    Simple(SimpleAttribute),
    Align(u64),
    AlignStack(u64),
    /// The kinds of an allocator, such as `alloc,zeroed`.
    AllocKind(Name),
    /// Which parameters hold an allocation's element size and count.
    AllocSize(u32, Option<u32>),
    ByRef(Type),
    ByVal(Type),
    /// What of a pointer may outlive the call; an empty list is `captures(none)`.
    Captures(Vec<Capture>),
    Dereferenceable(u64),
    DereferenceableOrNull(u64),
    ElementType(Type),
    InAlloca(Type),
    /// The byte ranges that are written before they are read.
    Initializes(Vec<Range<i64>>),
    Memory(MemoryEffects),
    NoFpClass(Vec<FloatClass>),
    Preallocated(Type),
    /// The integers of this type that the value may be.
    Range(Type, Range<i64>),
    StructReturn(Type),
    VScaleRange(u32, u32),
    /// A key and its value, as targets use: `"target-cpu"="sm_90"`.
    Text(Name, Name),
}

/// What a function may do to each kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryEffects {
    /// Memory reached through pointer arguments.
    pub arguments: ModRef,
    /// Memory that the module cannot reach.
    pub inaccessible: ModRef,
    pub other: ModRef,
}

keywords! {
    pub enum ModRef {
        None = "none",
        Read = "read",
        Write = "write",
        ReadWrite = "readwrite",
    }
}

keywords! {
    pub enum Capture {
        Address = "address",
        AddressIsNull = "address_is_null",
        Provenance = "provenance",
        ReadProvenance = "read_provenance",
    }
}

keywords! {
    pub enum FloatClass {
        SignallingNan = "snan",
        QuietNan = "qnan",
        NegativeInfinity = "ninf",
        NegativeNormal = "nnorm",
        NegativeSubnormal = "nsub",
        NegativeZero = "nzero",
        PositiveZero = "pzero",
        PositiveSubnormal = "psub",
        PositiveNormal = "pnorm",
        PositiveInfinity = "pinf",
    }
}

keywords! {
    /// The attributes that take no argument.
    pub enum SimpleAttribute {
        AllocAlign = "allocalign",
        AllocPtr = "allocptr",
        AlwaysInline = "alwaysinline",
        Builtin = "builtin",
        Cold = "cold",
        Convergent = "convergent",
        CoroElideSafe = "coro_elide_safe",
        CoroOnlyDestroyWhenComplete = "coro_only_destroy_when_complete",
        DeadOnReturn = "dead_on_return",
        DeadOnUnwind = "dead_on_unwind",
        DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation",
        FnRetThunkExtern = "fn_ret_thunk_extern",
        Hot = "hot",
        HybridPatchable = "hybrid_patchable",
        ImmArg = "immarg",
        InlineHint = "inlinehint",
        InReg = "inreg",
        JumpTable = "jumptable",
        MinSize = "minsize",
        MustProgress = "mustprogress",
        Naked = "naked",
        Nest = "nest",
        NoAlias = "noalias",
        NoBuiltin = "nobuiltin",
        NoCallback = "nocallback",
        NoCfCheck = "nocf_check",
        NoCreateUndefOrPoison = "nocreateundeforpoison",
        NoDivergenceSource = "nodivergencesource",
        NoDuplicate = "noduplicate",
        NoExt = "noext",
        NoFree = "nofree",
        NoImplicitFloat = "noimplicitfloat",
        NoInline = "noinline",
        NoMerge = "nomerge",
        NonLazyBind = "nonlazybind",
        NonNull = "nonnull",
        NoProfile = "noprofile",
        NoRecurse = "norecurse",
        NoRedZone = "noredzone",
        NoReturn = "noreturn",
        NoSanitizeBounds = "nosanitize_bounds",
        NoSanitizeCoverage = "nosanitize_coverage",
        NoSync = "nosync",
        NoUndef = "noundef",
        NoUnwind = "nounwind",
        NullPointerIsValid = "null_pointer_is_valid",
        OptDebug = "optdebug",
        OptForFuzzing = "optforfuzzing",
        OptNone = "optnone",
        OptSize = "optsize",
        PresplitCoroutine = "presplitcoroutine",
        ReadNone = "readnone",
        ReadOnly = "readonly",
        Returned = "returned",
        ReturnsTwice = "returns_twice",
        SafeStack = "safestack",
        SanitizeAddress = "sanitize_address",
        SanitizeAllocToken = "sanitize_alloc_token",
        SanitizeHwAddress = "sanitize_hwaddress",
        SanitizeMemory = "sanitize_memory",
        SanitizeMemTag = "sanitize_memtag",
        SanitizeNumericalStability = "sanitize_numerical_stability",
        SanitizeRealtime = "sanitize_realtime",
        SanitizeRealtimeBlocking = "sanitize_realtime_blocking",
        SanitizeThread = "sanitize_thread",
        SanitizeType = "sanitize_type",
        ShadowCallStack = "shadowcallstack",
        SignExt = "signext",
        SkipProfile = "skipprofile",
        Speculatable = "speculatable",
        SpeculativeLoadHardening = "speculative_load_hardening",
        Ssp = "ssp",
        SspReq = "sspreq",
        SspStrong = "sspstrong",
        StrictFp = "strictfp",
        SwiftAsync = "swiftasync",
        SwiftError = "swifterror",
        SwiftSelf = "swiftself",
        UwTable = "uwtable",
        UwTableSync = "uwtable(sync)",
        WillReturn = "willreturn",
        Writable = "writable",
        WriteOnly = "writeonly",
        ZeroExt = "zeroext",
    }
}

impl Attribute {
    pub fn text(key: impl Into<Name>, value: impl Into<Name>) -> Self {
        Self::Text(key.into(), value.into())
    }
}

impl From<SimpleAttribute> for Attribute {
    fn from(attribute: SimpleAttribute) -> Self {
        Self::Simple(attribute)
    }
}

impl Display for Attribute {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Simple(attribute) => attribute.fmt(f),
            Self::Align(bytes) => write!(f, "align {bytes}"),
            Self::AlignStack(bytes) => write!(f, "alignstack({bytes})"),
            Self::AllocKind(kinds) => write!(f, "allockind({kinds})"),
            Self::AllocSize(size, count) => write!(f, "allocsize({size}{})", each(", ", count)),
            Self::ByRef(ty) => write!(f, "byref({ty})"),
            Self::ByVal(ty) => write!(f, "byval({ty})"),
            Self::Captures(parts) if parts.is_empty() => f.write_str("captures(none)"),
            Self::Captures(parts) => write!(f, "captures({})", commas(parts)),
            Self::Dereferenceable(bytes) => write!(f, "dereferenceable({bytes})"),
            Self::DereferenceableOrNull(bytes) => write!(f, "dereferenceable_or_null({bytes})"),
            Self::ElementType(ty) => write!(f, "elementtype({ty})"),
            Self::InAlloca(ty) => write!(f, "inalloca({ty})"),
            Self::Initializes(ranges) => {
                let pairs = ranges.iter().map(|Range { start, end }| {
                    fmt::from_fn(move |f| write!(f, "({start}, {end})"))
                });
                write!(f, "initializes({})", commas(pairs))
            }
            Self::Memory(MemoryEffects { arguments, inaccessible, other }) => {
                write!(f, "memory({other}, argmem: {arguments}, inaccessiblemem: {inaccessible})")
            }
            Self::NoFpClass(classes) => write!(f, "nofpclass({})", each(" ", classes)),
            Self::Preallocated(ty) => write!(f, "preallocated({ty})"),
            Self::Range(ty, Range { start, end }) => write!(f, "range({ty} {start}, {end})"),
            Self::StructReturn(ty) => write!(f, "sret({ty})"),
            Self::VScaleRange(min, max) => write!(f, "vscale_range({min}, {max})"),
            Self::Text(key, value) => write!(f, "{key}={value}"),
        }
    }
}
