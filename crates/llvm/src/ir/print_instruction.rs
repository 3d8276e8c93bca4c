//! The assembly syntax of instructions: `result = opcode flags operands, attachments`.

use std::fmt::{self, Display, Formatter};

use super::text::{commas, each, when};
use super::{Access, Block, Clause, Instruction, Local, Operation};

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Some(result) = self.result {
            write!(f, "{result} = ")?;
        }
        if let Operation::Call { tail: Some(tail), .. } = self.operation {
            write!(f, "{tail} ")?;
        }
        f.write_str(self.operation.opcode())?;
        self.flags.fmt(f)?;
        write_operands(f, &self.operation)?;
        each(", ", &self.attachments).fmt(f)
    }
}

impl Operation {
    pub fn opcode(&self) -> &'static str {
        match self {
            Self::Ret(_) => "ret",
            Self::Br(_) | Self::CondBr { .. } => "br",
            Self::Switch { .. } => "switch",
            Self::IndirectBr { .. } => "indirectbr",
            Self::Invoke { .. } => "invoke",
            Self::CallBr { .. } => "callbr",
            Self::Resume(_) => "resume",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::CatchRet { .. } => "catchret",
            Self::CleanupRet { .. } => "cleanupret",
            Self::Unreachable => "unreachable",
            Self::FNeg(_) => "fneg",
            Self::Binary(op, ..) => op.keyword(),
            Self::ICmp(..) => "icmp",
            Self::FCmp(..) => "fcmp",
            Self::Cast(op, ..) => op.keyword(),
            Self::Select { .. } => "select",
            Self::Freeze(_) => "freeze",
            Self::Phi { .. } => "phi",
            Self::ExtractElement { .. } => "extractelement",
            Self::InsertElement { .. } => "insertelement",
            Self::Shuffle { .. } => "shufflevector",
            Self::ExtractValue { .. } => "extractvalue",
            Self::InsertValue { .. } => "insertvalue",
            Self::Alloca { .. } => "alloca",
            Self::Load { .. } => "load",
            Self::Store { .. } => "store",
            Self::Gep { .. } => "getelementptr",
            Self::Fence(_) => "fence",
            Self::AtomicRmw { .. } => "atomicrmw",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::Call { .. } => "call",
            Self::VaArg { .. } => "va_arg",
            Self::LandingPad { .. } => "landingpad",
            Self::CatchPad { .. } => "catchpad",
            Self::CleanupPad { .. } => "cleanuppad",
        }
    }
}

fn write_operands(f: &mut Formatter, operation: &Operation) -> fmt::Result {
    use Operation::*;
    match operation {
        Ret(None) => f.write_str(" void"),
        Ret(Some(value)) | Resume(value) | FNeg(value) | Freeze(value) => write!(f, " {value}"),
        Br(target) => write!(f, " label {target}"),
        CondBr { condition, if_true, if_false } => {
            write!(f, " {condition}, label {if_true}, label {if_false}")
        }
        Switch { value, default, cases } => {
            write!(f, " {value}, label {default} [")?;
            for (case, target) in cases {
                write!(f, "\n    {case}, label {target}")?;
            }
            f.write_str("\n  ]")
        }
        IndirectBr { address, targets } => write!(f, " {address}, {}", labels(targets)),
        Invoke { call, normal, unwind } => {
            write!(f, "{} to label {normal} unwind label {unwind}", call.operands(None))
        }
        CallBr { call, fallthrough, targets } => {
            write!(f, "{} to label {fallthrough} {}", call.operands(None), labels(targets))
        }
        CatchSwitch { parent, handlers, unwind } => {
            write!(f, " {} {} {}", within(*parent), labels(handlers), unwind_to(*unwind))
        }
        CatchRet { pad, target } => write!(f, " from {pad} to label {target}"),
        CleanupRet { pad, unwind } => write!(f, " from {pad} {}", unwind_to(*unwind)),
        Unreachable => Ok(()),

        Binary(_, left, right) => write!(f, " {left}, {}", right.bare()),
        ICmp(predicate, left, right) => write!(f, " {predicate} {left}, {}", right.bare()),
        FCmp(predicate, left, right) => write!(f, " {predicate} {left}, {}", right.bare()),
        Cast(_, value, ty) => write!(f, " {value} to {ty}"),
        Select { condition, if_true, if_false } => write!(f, " {condition}, {if_true}, {if_false}"),
        Phi { ty, incoming } => {
            let pairs = incoming.iter().map(|(value, block)| {
                fmt::from_fn(move |f| write!(f, "[{}, {block}]", value.bare()))
            });
            write!(f, " {ty} {}", commas(pairs))
        }

        ExtractElement { vector, index } => write!(f, " {vector}, {index}"),
        InsertElement { vector, element, index } => write!(f, " {vector}, {element}, {index}"),
        Shuffle { first, second, mask } => write!(f, " {first}, {second}, {mask}"),
        ExtractValue { aggregate, path } => write!(f, " {aggregate}{}", each(", ", path)),
        InsertValue { aggregate, member, path } => {
            write!(f, " {aggregate}, {member}{}", each(", ", path))
        }

        Alloca { ty, count, align, address_space, in_alloca, swift_error } => {
            write!(f, "{}{}", when(*in_alloca, " inalloca"), when(*swift_error, " swifterror"))?;
            write!(f, " {ty}{}, align {align}", each(", ", count))?;
            match address_space {
                0 => Ok(()),
                _ => write!(f, ", addrspace({address_space})"),
            }
        }
        Load { ty, address, access } => {
            f.write_str(when(access.atomic.is_some(), " atomic"))?;
            write_access(f, access, format_args!("{ty}, {address}"), "")
        }
        Store { value, address, access } => {
            f.write_str(when(access.atomic.is_some(), " atomic"))?;
            write_access(f, access, format_args!("{value}, {address}"), "")
        }
        Gep { element, base, indices } => write!(f, " {element}, {base}{}", each(", ", indices)),
        Fence(atomic) => write!(f, " {atomic}"),
        AtomicRmw { op, address, value, access } => {
            write_access(f, access, format_args!("{op} {address}, {value}"), "")
        }
        CmpXchg { address, expected, new, access, on_failure, weak } => {
            f.write_str(when(*weak, " weak"))?;
            let operands = format_args!("{address}, {expected}, {new}");
            write_access(f, access, operands, format_args!(" {on_failure}"))
        }

        Call { call, tail } => call.operands(*tail).fmt(f),
        VaArg { list, ty } => write!(f, " {list}, {ty}"),
        LandingPad { ty, cleanup, clauses } => {
            write!(f, " {ty}{}{}", when(*cleanup, " cleanup"), each(" ", clauses))
        }
        CatchPad { switch, arguments } => write!(f, " within {switch} [{}]", commas(arguments)),
        CleanupPad { parent, arguments } => {
            write!(f, " {} [{}]", within(*parent), commas(arguments))
        }
    }
}

fn write_access(
    f: &mut Formatter,
    access: &Access,
    operands: impl Display,
    second_ordering: impl Display,
) -> fmt::Result {
    let Access { align, volatile, atomic } = access;
    let (volatile, ordering) = (when(*volatile, " volatile"), each(" ", atomic));
    write!(f, "{volatile} {operands}{ordering}{second_ordering}, align {align}")
}

fn labels(blocks: &[Block]) -> impl Display {
    let labels = blocks.iter().map(|block| each("label ", [block]));
    fmt::from_fn(move |f| write!(f, "[{}]", commas(labels.clone())))
}

fn within(parent: Option<Local>) -> impl Display {
    fmt::from_fn(move |f| match parent {
        Some(pad) => write!(f, "within {pad}"),
        None => f.write_str("within none"),
    })
}

fn unwind_to(target: Option<Block>) -> impl Display {
    fmt::from_fn(move |f| match target {
        Some(block) => write!(f, "unwind label {block}"),
        None => f.write_str("unwind to caller"),
    })
}

impl Display for Clause {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Catch(exception) => write!(f, "catch {exception}"),
            Self::Filter(exceptions) => write!(f, "filter {exceptions}"),
        }
    }
}
