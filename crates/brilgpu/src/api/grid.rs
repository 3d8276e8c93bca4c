//! The shape of a launch.

use super::Error;
use brilgpu_ir::Geometry;

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid(pub(super) Geometry);

impl Grid {
    /// That many groups of that many items, along one to three axes.
    pub fn new<const AXES: usize>(groups: [u64; AXES], items: [u64; AXES]) -> Self {
        const { assert!(1 <= AXES && AXES <= 3, "a grid has one to three axes") };
        Self::from_slices(&groups, &items, &[]).expect("it has that many")
    }

    /// With as many axes as the longest slice. `offset` is added to each `global_id`, and may be
    /// empty.
    pub fn from_slices(groups: &[u64], items: &[u64], offset: &[u64]) -> Result<Self, Error> {
        let geometry = Geometry::from_lists(groups, items, offset);
        geometry.map(Self).ok_or_else(|| Error::new("a grid has one to three axes"))
    }

    /// The size of each group's dynamic shared memory.
    #[must_use]
    pub fn shared_bytes(self, bytes: u64) -> Self {
        Self(Geometry { dynamic_shared_bytes: bytes, ..self.0 })
    }
}
