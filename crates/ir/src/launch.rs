//! The shape of a launch, and what a device allows of it.

use crate::Kernel;

/// Whose hardware runs the kernels, as `target.is.*` reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vendor {
    Cpu,
    Nvidia,
    Amd,
    Intel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// From 1 to 3. The sizes along the others are 1.
    pub axes: u64,
    pub groups: [u64; 3],
    /// Items per group.
    pub items: [u64; 3],
    /// Added to each `global_id`.
    pub offset: [u64; 3],
    pub dynamic_shared_bytes: u64,
}

impl Geometry {
    /// With as many axes as these sizes need.
    pub fn new(groups: [u64; 3], items: [u64; 3]) -> Self {
        let axes =
            (1..3).rfind(|&axis| groups[axis] != 1 || items[axis] != 1).unwrap_or(0) as u64 + 1;
        Self { axes, groups, items, offset: [0; 3], dynamic_shared_bytes: 0 }
    }

    /// With as many axes as the longest list. `offset` may be empty.
    pub fn from_lists(groups: &[u64], items: &[u64], offset: &[u64]) -> Option<Self> {
        let padded = |list: &[u64], rest| {
            std::array::from_fn(|axis| list.get(axis).copied().unwrap_or(rest))
        };
        let axes = groups.len().max(items.len()).max(offset.len()) as u64;
        (axes <= 3 && !groups.is_empty() && !items.is_empty()).then(|| Self {
            axes,
            offset: padded(offset, 0),
            ..Self::new(padded(groups, 1), padded(items, 1))
        })
    }

    pub fn group_count(&self) -> u64 {
        product(self.groups)
    }

    pub fn group_size(&self) -> u64 {
        product(self.items)
    }

    /// Items along each axis.
    pub fn global_size(&self) -> [u64; 3] {
        std::array::from_fn(|axis| self.groups[axis].saturating_mul(self.items[axis]))
    }

    /// Where a group is, given its number in x-then-y-then-z order.
    pub fn group_id(&self, group: u64) -> [u64; 3] {
        coordinates(group, self.groups)
    }

    #[inline]
    pub fn local_id(&self, item: u64) -> [u64; 3] {
        coordinates(item, self.items)
    }

    pub fn describe_item(&self, item: u64) -> String {
        describe("item", item, self.items)
    }

    pub fn describe_group(&self, group: u64) -> String {
        describe("group", group, self.groups)
    }

    /// Says which item of a launch met a fault.
    pub fn describe_place(&self, kernel: &str, group: u64, item: u64) -> String {
        let (group, item) = (self.describe_group(group), self.describe_item(item));
        format!("in the kernel `@{kernel}`, {group}, {item}")
    }
}

#[inline]
fn coordinates(number: u64, [width, height, _]: [u64; 3]) -> [u64; 3] {
    [number % width, number / width % height, number / width / height]
}

/// Leaves out the axes that are unused.
fn describe(noun: &str, number: u64, sizes: [u64; 3]) -> String {
    match (sizes, coordinates(number, sizes)) {
        ([_, 1, 1], [x, ..]) => format!("{noun} {x}"),
        ([_, _, 1], [x, y, _]) => format!("{noun} ({x}, {y})"),
        (_, [x, y, z]) => format!("{noun} ({x}, {y}, {z})"),
    }
}

fn product(sizes: [u64; 3]) -> u64 {
    sizes.into_iter().fold(1, u64::saturating_mul)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub max_group_size: u64,
    /// Per group: arrays, parameters and dynamic shared memory together.
    pub max_shared_bytes: u64,
    /// Per item.
    pub max_private_bytes: u64,
    pub compute_units: u64,
    /// For kernels that do not require another.
    pub subgroup_size: u64,
}

impl Limits {
    /// Groups along one axis, so that a `group_id` fits an `i32`.
    pub const MAX_GROUPS_PER_AXIS: u64 = i32::MAX as u64;
    pub const MAX_GROUPS: u64 = 1 << 48;
    pub const MAX_SUBGROUP_SIZE: u64 = 64;

    /// The limits of `cpu` and `interp`, which accept the same launches.
    pub const fn host(compute_units: u64, subgroup_size: u64) -> Self {
        Self {
            max_group_size: 1024,
            max_shared_bytes: 1 << 20,
            max_private_bytes: 1 << 20,
            compute_units,
            subgroup_size,
        }
    }

    /// Says why the launch is impossible, if it is.
    pub fn admit(&self, kernel: &Kernel, geometry: &Geometry) -> Result<(), String> {
        let show = |sizes: [u64; 3]| sizes.map(|size| size.to_string()).join("×");
        let (items, size) = (show(geometry.items), geometry.group_size());
        if size == 0 {
            return Err(format!("a group of {items} items is empty"));
        }
        if size > self.max_group_size {
            let most = self.max_group_size;
            return Err(format!("a group of {items} items is over the device's limit of {most}"));
        }
        if let Some(required) = kernel.group_size.filter(|&required| required != geometry.items) {
            return Err(format!("it requires groups of {} items, not {items}", show(required)));
        }
        if let Some(most) = kernel.group_limit.filter(|&most| size > most) {
            return Err(format!("it limits its groups to {most} items, and {items} is more"));
        }
        let too_wide = geometry.groups.iter().any(|&groups| groups > Self::MAX_GROUPS_PER_AXIS);
        if too_wide || geometry.group_count() > Self::MAX_GROUPS {
            return Err(format!(
                "{} groups are too many: the limit is {} along an axis and 2^48 in all",
                show(geometry.groups),
                Self::MAX_GROUPS_PER_AXIS
            ));
        }
        self.admit_shared(geometry.dynamic_shared_bytes)
    }

    pub fn admit_shared(&self, bytes: u64) -> Result<(), String> {
        within(bytes, self.max_shared_bytes, "shared memory per group")
    }

    pub fn admit_private(&self, bytes: u64) -> Result<(), String> {
        within(bytes, self.max_private_bytes, "private memory per item")
    }
}

fn within(bytes: u64, most: u64, what: &str) -> Result<(), String> {
    if bytes > most {
        return Err(format!("it needs {bytes} bytes of {what}, and the device has {most}"));
    }
    Ok(())
}
