//! The rules for an instruction's sizes and counts, which compiled host code follows too.

use crate::Fault;
use brilgpu_ir::{FaultKind, Function, Geometry, Instr};

/// An instruction that is being run.
pub trait Operands {
    fn source(&self) -> (&Function, &Instr);

    fn integer(&self, index: usize) -> Result<i64, Fault>;

    /// A fault whose message is an operand's name and then `predicate`.
    #[cold]
    fn blame(&self, index: usize, predicate: impl AsRef<str>) -> Fault {
        let (function, instr) = self.source();
        Fault::new(format!("`{}` {}", function.vars[instr.args[index]].name, predicate.as_ref()))
    }

    /// An integer operand that must be `least` or more.
    fn size(&self, index: usize, least: i64) -> Result<u64, Fault> {
        match self.integer(index)? {
            size if size >= least => Ok(size as u64),
            size => {
                let op = self.source().1.op;
                Err(self.blame(index, format!("is {size}, but `{op}` needs at least {least}")))
            }
        }
    }

    /// The bytes that an allocating instruction asks for.
    fn allocation_size(&self) -> Result<u64, Fault> {
        let (count, element) = (self.size(0, 1)?, self.source().1.ty);
        count.checked_mul(element.size()).ok_or_else(|| {
            Fault::new(format!("out of memory: {count} elements of `{element}` fit in no machine"))
        })
    }

    /// The sizes that a `launch` gives.
    fn geometry(&self) -> Result<Geometry, Fault> {
        let op = self.source().1.op;
        let mut geometry = Geometry { axes: op.axes() as u64, ..Geometry::new([1; 3], [1; 3]) };
        for axis in 0..op.axes() {
            geometry.groups[axis] = self.size(axis, 0)?;
            geometry.items[axis] = self.size(op.axes() + axis, 0)?;
            if op.offset {
                geometry.offset[axis] = self.size(2 * op.axes() + axis, 0)?;
            }
        }
        if op.dynamic {
            geometry.dynamic_shared_bytes = self.size(op.launch_sizes() - 1, 0)?;
        }
        Ok(geometry)
    }

    /// For a launch's argument.
    fn beyond_kernels(&self, index: usize) -> Fault {
        self.blame(index, "points to host memory, which a kernel cannot reach")
            .of_kind(FaultKind::WrongSide)
            .note("`copy` it to memory from `alloc.device`")
    }
}
