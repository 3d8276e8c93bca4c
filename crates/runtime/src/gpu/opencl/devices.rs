//! Finds the devices that can run our code, and what each of them has.

use super::api::{Answer, Api, Handle, api, handles};
use crate::gpu::driver::{Outcome, Properties};
use brilgpu_codegen::Architecture;
use brilgpu_codegen::spirv::{Features, MAX_PRIVATE_BYTES};
use brilgpu_ir::Limits;

// Queries, named as in OpenCL's headers without `CL_` or `CL_DEVICE_`.
const PLATFORM_NAME: u32 = 0x0902;
const TYPE: u32 = 0x1000;
const MAX_COMPUTE_UNITS: u32 = 0x1002;
const MAX_WORK_GROUP_SIZE: u32 = 0x1004;
const MAX_WORK_ITEM_SIZES: u32 = 0x1005;
const ADDRESS_BITS: u32 = 0x100d;
const MAX_PARAMETER_SIZE: u32 = 0x1017;
const SINGLE_FP_CONFIG: u32 = 0x101b;
const LOCAL_MEM_SIZE: u32 = 0x1023;
const AVAILABLE: u32 = 0x1027;
const NAME: u32 = 0x102b;
const DRIVER_VERSION: u32 = 0x102d;
const VERSION: u32 = 0x102f;
const EXTENSIONS: u32 = 0x1030;
const SVM_CAPABILITIES: u32 = 0x1053;
const IL_VERSION: u32 = 0x105b;
const ATOMIC_MEMORY_CAPABILITIES: u32 = 0x1063;
const ATOMIC_FENCE_CAPABILITIES: u32 = 0x1064;
const GENERIC_ADDRESS_SPACE_SUPPORT: u32 = 0x1069;
const SUB_GROUP_SIZES_INTEL: u32 = 0x4108;

// Bits of their answers.
const TYPE_CPU: u64 = 1 << 1;
const TYPE_GPU: u64 = 1 << 2;
const TYPE_ALL: u64 = 0xffff_ffff;
const FP_IEEE: u64 = 0b111; // Denormals, infinities and NaNs, and rounding to nearest.
const FP_CORRECTLY_ROUNDED_DIVIDE_SQRT: u64 = 1 << 7;
const SVM_COARSE_GRAIN_BUFFER: u64 = 1;
const ATOMIC_ORDERS_AND_DEVICE_SCOPE: u64 = 0b11_0111;
const ATOMIC_SCOPE_ALL_DEVICES: u64 = 1 << 6;

/// The device library's group operations have room for no more.
const MAX_GROUP_SIZE: u64 = 1024;
/// Shared memory that is kept back where kernels align their own.
const ALIGNING_BYTES: u64 = 1024;

pub struct Device {
    pub api: &'static Api,
    pub handle: Handle,
    pub platform: String,
}

/// In the loader's order. With none, it says why.
pub fn usable() -> Outcome<Vec<Device>> {
    let api = api()?;
    let (mut usable, mut reasons) = (Vec::new(), Vec::new());
    // SAFETY: `handles` gives room for `count`.
    let platforms = handles(|count, to, all| unsafe { (api.clGetPlatformIDs)(count, to, all) });
    for platform in platforms {
        // SAFETY: the platform is valid, and `Answer` gives room for `size`.
        let name = Answer::to(|size, to, needed| unsafe {
            (api.clGetPlatformInfo)(platform, PLATFORM_NAME, size, to, needed)
        });
        // SAFETY: as above.
        let devices = handles(|count, to, all| unsafe {
            (api.clGetDeviceIDs)(platform, TYPE_ALL, count, to, all)
        });
        for handle in devices {
            let device = Device { api, handle, platform: name.text() };
            match device.shortcoming() {
                Some(reason) => reasons.push(format!("{} {reason}", device.ask(NAME).text())),
                None => usable.push(device),
            }
        }
    }
    match (usable.is_empty(), reasons.is_empty()) {
        (false, _) => Ok(usable),
        (true, true) => Err("no OpenCL runtime with a device is installed".to_owned()),
        (true, false) => Err(reasons.join("; ")),
    }
}

impl Device {
    fn ask(&self, query: u32) -> Answer {
        // SAFETY: the device is valid, and `Answer` gives room for `size`.
        Answer::to(|size, to, needed| unsafe {
            (self.api.clGetDeviceInfo)(self.handle, query, size, to, needed)
        })
    }

    fn has_bits(&self, query: u32, bits: u64) -> bool {
        self.ask(query).number() & bits == bits
    }

    fn lists(&self, query: u32, words: &[&str]) -> bool {
        let listed = self.ask(query).text();
        words.iter().all(|&word| listed.split_whitespace().any(|it| it == word))
    }

    fn is_at_least(&self, version: &str) -> bool {
        self.ask(VERSION).text().split_whitespace().nth(1) >= Some(version)
    }

    fn shortcoming(&self) -> Option<&'static str> {
        let takes_spirv = self.is_at_least("2.1") && self.ask(IL_VERSION).text().contains("SPIR-V");
        let needs = [
            (takes_spirv, "does not take SPIR-V"),
            (self.ask(ADDRESS_BITS).number() == 64, "does not have 64-bit addresses"),
            (
                self.has_bits(SVM_CAPABILITIES, SVM_COARSE_GRAIN_BUFFER),
                "has no shared virtual memory",
            ),
            (self.has_bits(SINGLE_FP_CONFIG, FP_IEEE), "lacks IEEE 754's denormals or infinities"),
            (self.has_bits(AVAILABLE, 1), "is not available"),
        ];
        needs.into_iter().find(|(is_met, _)| !is_met).map(|(_, reason)| reason)
    }

    pub fn is_gpu(&self) -> bool {
        self.has_bits(TYPE, TYPE_GPU)
    }

    pub fn features(&self) -> Features {
        // OpenCL 3.0 made optional what every 2.x device has.
        let optional = |query, bits| !self.is_at_least("3.0") || self.has_bits(query, bits);
        let atomics64 = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"];
        let is_cpu = self.has_bits(TYPE, TYPE_CPU);
        let orders =
            ATOMIC_ORDERS_AND_DEVICE_SCOPE | if is_cpu { 0 } else { ATOMIC_SCOPE_ALL_DEVICES };
        Features {
            keeps_builtins: false,
            float64: self.lists(EXTENSIONS, &["cl_khr_fp64"]),
            atomics64: self.lists(EXTENSIONS, &atomics64),
            generic_pointers: optional(GENERIC_ADDRESS_SPACE_SUPPORT, 1),
            memory_orders: optional(ATOMIC_MEMORY_CAPABILITIES, orders)
                && optional(ATOMIC_FENCE_CAPABILITIES, orders),
            exact_division: self.has_bits(SINGLE_FP_CONFIG, FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
            is_cpu,
            subgroup_sizes: self.subgroup_sizes(),
        }
    }

    fn subgroup_sizes(&self) -> Vec<u64> {
        let extensions = ["cl_khr_subgroup_ballot", "cl_khr_subgroup_shuffle"];
        // PoCL makes subgroups of barriers, so they fail once some lanes have gone another way.
        let runs_in_step = self.is_gpu() || self.platform.starts_with("Intel");
        if !runs_in_step || !self.lists(EXTENSIONS, &extensions) {
            return Vec::new();
        }
        let mut sizes: Vec<u64> = self.ask(SUB_GROUP_SIZES_INTEL).numbers().collect();
        sizes.retain(|&size| size.is_power_of_two() && size <= Limits::MAX_SUBGROUP_SIZE);
        sizes.sort_unstable();
        sizes
    }

    pub fn properties(&self) -> Properties {
        let features = self.features();
        let (name, version) = (self.ask(NAME).text(), self.ask(DRIVER_VERSION).text());
        let max_group_size = self.ask(MAX_WORK_GROUP_SIZE).number().min(MAX_GROUP_SIZE);
        let reserved = if features.is_cpu { ALIGNING_BYTES } else { 0 };
        let sizes = self.ask(MAX_WORK_ITEM_SIZES);
        let along = |axis| sizes.numbers().nth(axis).unwrap_or(1).min(max_group_size);
        Properties {
            description: format!("{name}, by {} {version}", self.platform),
            limits: Limits {
                max_group_size,
                max_shared_bytes: self.ask(LOCAL_MEM_SIZE).number().saturating_sub(reserved),
                max_private_bytes: MAX_PRIVATE_BYTES,
                compute_units: self.ask(MAX_COMPUTE_UNITS).number(),
                subgroup_size: features.default_subgroup_size(),
            },
            architecture: Architecture::Spirv(features),
            max_groups: [Limits::MAX_GROUPS_PER_AXIS; 3],
            max_items: [0, 1, 2].map(along),
            max_global: [u64::MAX; 3],
            max_params_bytes: self.ask(MAX_PARAMETER_SIZE).number(),
        }
    }
}
