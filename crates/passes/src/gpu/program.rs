//! What a GPU back end says of its target, and what it is given to write.

use crate::Known;
use crate::analysis::{Aliases, Cfg, Object, Origins};
use crate::pipeline::Computes;
use crate::ssa::{Function, Text, Value};
use brilgpu_ir::{DataId, FuncId, Kernel, Op, Position, Target, Type};
use cranelift_entity::{EntitySet, PrimaryMap};
use std::collections::BTreeMap;

/// What a GPU and its driver do by themselves. The passes make up the rest.
#[derive(Clone, Copy, Debug)]
pub struct Gpu {
    pub family: Family,
    /// Lanes in the hardware's subgroup. The kernel's own may be a part of one.
    pub wave: u64,
    pub launcher: Launcher,
    pub computes: Computes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Lanes run independently, and a barrier does not wait for one that has returned.
    Nvidia,
    /// Lanes run in step, so all of a group must come to a barrier together.
    Amd,
    /// As `Amd`. Subgroups may also end with each row, and a launch sizes each shared parameter.
    OpenCl,
    /// As `Amd`. A launch sizes each shared parameter, and no driver prints.
    Hsa,
}

impl Gpu {
    /// Whether all shared memory that a launch sizes comes as pointers among the parameters.
    pub(super) fn passes_shared(&self) -> bool {
        matches!(self.family, Family::OpenCl | Family::Hsa)
    }
}

/// Whose host program launches the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Launcher {
    /// It passes every parameter by itself, then the [`Hidden`] ones, and reads the [`Report`]s.
    Runtime,
    /// It knows only the kernel's own parameters, so the code brings its data and has the driver
    /// print. What the driver has no other way to do is [`Hidden`].
    User,
}

/// A parameter after the kernel's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// The start of the module's data, as [`DataLayout`](super::DataLayout) places it.
    Data,
    /// The buffer for [`records`](super::records).
    Records,
    Offset(usize),
    /// On OpenCL and HSA only.
    DynamicShared,
    DynamicSharedBytes,
    /// The size of what this shared parameter points to.
    SharedBytes(usize),
}

/// An instruction that leaves a record for the host.
#[derive(Clone, Debug)]
pub struct Report {
    pub op: Op,
    pub target: Target,
    pub operands: Vec<Type>,
    pub position: Option<Position>,
}

/// One item's program, in what every GPU has. Beside primitive arithmetic, it holds only:
///
/// - `local_id`, `group_id`, `local_size` and `num_groups`;
/// - arrays, all in the entry block, and the `address` of shared data, to be [`padded`](super::padded);
/// - `shared.dynamic`, except on OpenCL and HSA;
/// - loads, stores and atomics of integers and floats. The pointer's element type means nothing
///   to them: the type is that of the result or the value. `mem.copy` and `mem.fill`;
/// - `ptrtoint` to an `int` and `inttoptr` from one, as the 64-bit address in the generic space;
/// - `barrier` and `fence`. Except on NVIDIA, every item reaches a barrier, and all together;
/// - `subgroup.active`, `subgroup.ballot`, `subgroup.barrier`, and `subgroup.shuffle` of an `i32` by
///   an `i32`, all over the hardware's subgroup. On NVIDIA the last three end in an `i32` mask. On the
///   others they have none, and act on the lanes that are there.
///
/// For a [`Launcher::User`] there are also:
///
/// - the `address` of the other data;
/// - `global_offset` on OpenCL, `num_axes` there and on HSA, and `shared.dynamic_bytes` on the others;
/// - [`Kind::Text`](crate::ssa::Kind::Text), a pointer to constant bytes with a zero after them;
/// - `printf`, of such a format and then of `i32`s, `int`s, `float`s and pointers to strings;
/// - `trap`, which a return follows.
///
/// A value in one space may stand wherever a generic pointer is wanted.
pub struct ItemProgram {
    pub kernel: FuncId,
    pub function: Function,
    pub cfg: Cfg,
    pub origins: Origins,
    pub aliases: Aliases,
    /// The function's parameters. Except on OpenCL and HSA, one for shared memory has become an `int`: its
    /// offset in the dynamic shared memory. The sizes are those that the launch must have, and the
    /// subgroup's is the hardware's, given if the code depends on it.
    pub signature: Kernel,
    pub hidden: Vec<Hidden>,
    pub reports: Vec<Report>,
    pub texts: PrimaryMap<Text, Vec<u8>>,
    /// The barriers that only some items may come to, or not together. Only NVIDIA has any.
    pub divergent_barriers: EntitySet<Value>,
    /// The data whose `address` is taken, and all that it points to in turn.
    pub data: Vec<DataId>,
    /// The kernel's own arrays and data: shared per group, and private per item.
    pub shared_bytes: u64,
    pub private_bytes: u64,
    /// Where each lies in those bytes, and the alignment that their start needs.
    pub offsets: BTreeMap<Object, u64>,
    pub shared_align: u64,
    pub private_align: u64,
    /// The start of the dynamic shared memory holds them, if they are too many to be static.
    pub moved_shared_bytes: u64,
    pub dynamic_shared_align: u64,
    pub known: Known,
}
