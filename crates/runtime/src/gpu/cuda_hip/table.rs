//! The functions and numbers that we use, under the names that each vendor's header gives them.

use super::Api;
use std::ffi::{c_char, c_int, c_uint, c_void};

/// Zero for success.
pub type Status = c_int;
pub type DeviceId = c_int;
pub type Address = u64;

/// A context, stream, module or function.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Handle(*mut c_void);

// SAFETY: only the driver looks behind a handle, and any thread may call it.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

macro_rules! functions {
    ($(#[$doc:meta])* $table:ident {
        $($field:ident = $($name:ident)|+ ($($param:ty),*) -> $result:ty;)*
    }) => {
        $(#[$doc])*
        pub struct $table {
            $(pub $field: unsafe extern "C" fn($($param),*) -> $result,)*
        }

        impl $table {
            /// Fails with the name of the first function that is missing.
            ///
            /// # Safety
            ///
            /// `library` must be that vendor's, and stay loaded.
            pub unsafe fn resolve(
                library: &libloading::Library,
                api: Api,
            ) -> Result<Self, &'static str> {
                Ok(Self {
                    $($field: {
                        let name = api.choose(&[$(stringify!($name)),+]);
                        // SAFETY: the test in `headers` holds the signature to the vendor's.
                        *unsafe { library.get(name) }.map_err(|_| name)?
                    },)*
                })
            }

            #[cfg(test)]
            pub fn signatures(api: Api) -> Vec<(&'static str, Vec<String>)> {
                use super::headers::Shape;
                vec![$((
                    api.choose(&[$(stringify!($name)),+]),
                    vec![<$result>::shape(), $(<$param>::shape()),*],
                )),*]
            }
        }
    };
}

impl Api {
    /// Where there are two, CUDA's is first.
    fn choose<T: Copy>(self, names: &[T]) -> T {
        names[if self == Self::Cuda { 0 } else { names.len() - 1 }]
    }
}

// A CUDA function without its `_v2` is an older one, whose sizes and addresses have 32 bits.
functions! {
    /// What both have.
    Functions {
        init = cuInit | hipInit (c_uint) -> Status;
        version = cuDriverGetVersion | hipRuntimeGetVersion (*mut c_int) -> Status;
        device_count = cuDeviceGetCount | hipGetDeviceCount (*mut c_int) -> Status;
        device = cuDeviceGet | hipDeviceGet (*mut DeviceId, c_int) -> Status;
        device_name = cuDeviceGetName | hipDeviceGetName (*mut c_char, c_int, DeviceId) -> Status;
        device_attribute = cuDeviceGetAttribute | hipDeviceGetAttribute
            (*mut c_int, c_int, DeviceId) -> Status;

        create_stream = cuStreamCreate | hipStreamCreateWithFlags (*mut Handle, c_uint) -> Status;
        wait = cuStreamSynchronize | hipStreamSynchronize (Handle) -> Status;
        wait_for_all = cuCtxSynchronize | hipDeviceSynchronize () -> Status;
        destroy_stream = cuStreamDestroy_v2 | hipStreamDestroy (Handle) -> Status;

        allocate = cuMemAlloc_v2 | hipMalloc (*mut Address, usize) -> Status;
        free = cuMemFree_v2 | hipFree (Address) -> Status;
        write = cuMemcpyHtoDAsync_v2 | hipMemcpyHtoDAsync
            (Address, *const c_void, usize, Handle) -> Status;
        read = cuMemcpyDtoHAsync_v2 | hipMemcpyDtoHAsync
            (*mut c_void, Address, usize, Handle) -> Status;
        copy = cuMemcpyDtoDAsync_v2 | hipMemcpyDtoDAsync
            (Address, Address, usize, Handle) -> Status;

        load_module = cuModuleLoadDataEx | hipModuleLoadDataEx
            (*mut Handle, *const c_void, c_uint, *mut c_int, *mut *mut c_void) -> Status;
        unload_module = cuModuleUnload | hipModuleUnload (Handle) -> Status;
        function = cuModuleGetFunction | hipModuleGetFunction
            (*mut Handle, Handle, *const c_char) -> Status;
        launch = cuLaunchKernel | hipModuleLaunchKernel (
            Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle,
            *mut *mut c_void, *mut *mut c_void
        ) -> Status;
    }
}

functions! {
    CudaFunctions {
        error_name = cuGetErrorName (Status, *mut *const c_char) -> Status;
        retain_context = cuDevicePrimaryCtxRetain (*mut Handle, DeviceId) -> Status;
        release_context = cuDevicePrimaryCtxRelease_v2 (DeviceId) -> Status;
        push_context = cuCtxPushCurrent_v2 (Handle) -> Status;
        pop_context = cuCtxPopCurrent_v2 (*mut Handle) -> Status;
        function_attribute = cuFuncGetAttribute (*mut c_int, c_int, Handle) -> Status;
        set_function_attribute = cuFuncSetAttribute (Handle, c_int, c_int) -> Status;
    }
}

functions! {
    /// HIP has contexts too, but popping one does not bring back the thread's earlier device.
    HipFunctions {
        error_name = hipGetErrorName (Status) -> *const c_char;
        current_device = hipGetDevice (*mut DeviceId) -> Status;
        set_device = hipSetDevice (DeviceId) -> Status;
    }
}

/// One edition of `hipDeviceProp_t`. No other function gives a device's architecture.
pub struct HipProperties {
    pub function: &'static str,
    /// Where `gcnArchName` is.
    pub architecture_at: usize,
}

pub type GetHipProperties = unsafe extern "C" fn(*mut c_void, DeviceId) -> Status;

/// ROCm 6 rearranged the struct, and gave the function that fills the new one another name.
pub const HIP_PROPERTIES: [HipProperties; 2] = [
    HipProperties { function: "hipGetDevicePropertiesR0600", architecture_at: 1160 },
    HipProperties { function: "hipGetDeviceProperties", architecture_at: 396 },
];

macro_rules! numbers {
    ($($name:ident: $($spelling:ident = $value:literal),+;)*) => {
        $(pub const $name: Number = Number(&[$($value),+]);)*

        #[cfg(test)]
        pub const SPELLINGS: &[(&str, c_int)] = &[$($((stringify!($spelling), $value)),+),*];
    };
}

#[derive(Clone, Copy)]
pub struct Number(&'static [c_int]);

impl Number {
    pub fn of(self, api: Api) -> c_int {
        api.choose(self.0)
    }
}

// HIP's attributes have had these numbers since ROCm 5.
numbers! {
    GROUP_SIZE: CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
        hipDeviceAttributeMaxThreadsPerBlock = 56;
    ITEMS_X: CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = 2, hipDeviceAttributeMaxBlockDimX = 26;
    ITEMS_Y: CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = 3, hipDeviceAttributeMaxBlockDimY = 27;
    ITEMS_Z: CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = 4, hipDeviceAttributeMaxBlockDimZ = 28;
    GROUPS_X: CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5, hipDeviceAttributeMaxGridDimX = 29;
    GROUPS_Y: CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = 6, hipDeviceAttributeMaxGridDimY = 30;
    GROUPS_Z: CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = 7, hipDeviceAttributeMaxGridDimZ = 31;
    SHARED_BYTES: CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
        hipDeviceAttributeMaxSharedMemoryPerBlock = 74;
    COMPUTE_UNITS: CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
        hipDeviceAttributeMultiprocessorCount = 63;
    NON_BLOCKING: CU_STREAM_NON_BLOCKING = 1, hipStreamNonBlocking = 1;

    CUDA_CAPABILITY_MAJOR: CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75;
    CUDA_CAPABILITY_MINOR: CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76;
    CUDA_STATIC_SHARED_BYTES: CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1;
    CUDA_DYNAMIC_SHARED_LIMIT: CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;
    CUDA_ERROR_LOG: CU_JIT_ERROR_LOG_BUFFER = 5;
    CUDA_ERROR_LOG_BYTES: CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6;
}
