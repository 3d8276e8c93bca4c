//! Where an item is in its launch. Items and groups are numbered in x-then-y-then-z order.

use brilgpu_ir::{Geometry, Op, Opcode};

#[derive(Clone, Copy)]
pub struct Grid {
    pub geometry: Geometry,
    pub subgroup_size: u64,
    /// The group that is running, by its number and by its place.
    pub group_number: u64,
    group: [u64; 3],
}

impl Grid {
    pub fn new(geometry: Geometry, subgroup_size: u64) -> Self {
        Self { geometry, subgroup_size, group_number: 0, group: [0; 3] }
    }

    pub fn enter_group(&mut self, index: u64) {
        (self.group_number, self.group) = (index, self.geometry.group_id(index));
    }

    pub fn lane(&self, item: u32) -> u64 {
        u64::from(item) % self.subgroup_size
    }

    /// The value of an opcode that asks about the launch, or `None` for any other.
    pub fn answer(&self, op: Op, item: u32) -> Option<u64> {
        let Geometry { axes, groups, items, offset, dynamic_shared_bytes } = &self.geometry;
        let axis = op.axis();
        let local = || self.geometry.local_id(item.into())[axis];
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
            Opcode::NumAxes => *axes,
            Opcode::SubgroupSize => self.subgroup_size,
            Opcode::SubgroupId => u64::from(item) / self.subgroup_size,
            Opcode::SubgroupLane => self.lane(item),
            Opcode::SubgroupCount => self.geometry.group_size().div_ceil(self.subgroup_size),
            _ => return None,
        })
    }
}
