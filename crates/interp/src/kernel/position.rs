//! Where an item is in its launch. Items and groups are numbered in x-then-y-then-z order.

use brilgpu_ir::{Geometry, Op, Opcode};

pub struct Grid {
    pub geometry: Geometry,
    pub subgroup_size: u64,
    /// The group that is running.
    group: [u64; 3],
}

fn coordinate(index: u64, [width, height, _]: [u64; 3], axis: usize) -> u64 {
    match axis {
        0 => index % width,
        1 => index / width % height,
        _ => index / width / height,
    }
}

/// One number where the other axes are unused.
fn describe(noun: &str, [x, y, z]: [u64; 3], sizes: [u64; 3]) -> String {
    match sizes {
        [_, 1, 1] => format!("{noun} {x}"),
        [_, _, 1] => format!("{noun} ({x}, {y})"),
        _ => format!("{noun} ({x}, {y}, {z})"),
    }
}

impl Grid {
    pub fn new(geometry: Geometry, subgroup_size: u64) -> Self {
        Self { geometry, subgroup_size, group: [0; 3] }
    }

    pub fn enter_group(&mut self, index: u64) {
        self.group = [0, 1, 2].map(|axis| coordinate(index, self.geometry.groups, axis));
    }

    pub fn lane(&self, item: u32) -> u64 {
        u64::from(item) % self.subgroup_size
    }

    /// The value of an opcode that asks about the launch, or `None` for any other.
    pub fn answer(&self, op: Op, item: u32) -> Option<u64> {
        let Geometry { groups, items, offset, dynamic_shared_bytes } = &self.geometry;
        let axis = op.axis();
        let local = || coordinate(item.into(), *items, axis);
        Some(match op.code {
            Opcode::LocalId => local(),
            Opcode::GroupId => self.group[axis],
            Opcode::GlobalId => {
                (self.group[axis] * items[axis] + local()).wrapping_add(offset[axis])
            }
            Opcode::LocalSize => items[axis],
            Opcode::NumGroups => groups[axis],
            Opcode::GlobalSize => groups[axis] * items[axis],
            Opcode::GlobalOffset => offset[axis],
            Opcode::SharedDynamicBytes => *dynamic_shared_bytes,
            Opcode::SubgroupSize => self.subgroup_size,
            Opcode::SubgroupId => u64::from(item) / self.subgroup_size,
            Opcode::SubgroupLane => self.lane(item),
            Opcode::SubgroupCount => self.geometry.group_size().div_ceil(self.subgroup_size),
            _ => return None,
        })
    }

    pub fn describe_group(&self) -> String {
        describe("group", self.group, self.geometry.groups)
    }

    pub fn describe_item(&self, item: u32) -> String {
        let items = self.geometry.items;
        describe("item", [0, 1, 2].map(|axis| coordinate(item.into(), items, axis)), items)
    }
}
