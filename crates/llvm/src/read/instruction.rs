//! Reads instructions and constant expressions. Bare numbers are those of the C interface's enums.

use std::collections::HashMap;
use std::ffi::{c_int, c_uint};

use super::value::ALLOWANCE;
use super::{Access, Atomic, Instruction, Operation, Reader, Scope};
use crate::library::api;
use crate::parsed::ParsedModule;
use crate::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Ordering, RmwOp};

const BRANCH: c_int = 2;
const SWITCH: c_int = 3;
const OR: c_int = 24;
const CALL: c_int = 45;

const CONTRACT: c_uint = 1 << 5;
const APPROXIMATE: c_uint = 1 << 6;

/// A constant expression that stands for more than this many others is not read.
const EXPRESSION_ALLOWANCE: u64 = 1 << 16;

impl Reader<'_> {
    pub(super) fn instruction(&mut self, raw: *mut api::Value) -> Instruction {
        let api = self.api;
        // SAFETY: `raw` is a live instruction, and is asked only what its opcode can answer.
        unsafe {
            let opcode = (api.LLVMGetInstructionOpcode)(raw);
            let mut operands = self.raw_operands(raw);
            match opcode {
                BRANCH => operands.truncate(operands.len() / 3),
                CALL => operands.truncate((api.LLVMGetNumArgOperands)(raw) as usize),
                SWITCH => {
                    let cases = 1..(api.LLVMGetNumSuccessors)(raw);
                    operands.truncate(1);
                    operands.extend(cases.map(|case| (api.LLVMGetSwitchCaseValue)(raw, case)));
                }
                _ => {}
            }
            let operation = match opcode {
                OR if (api.LLVMGetIsDisjoint)(raw) != 0 => Operation::Binary(BinaryOp::Add),
                _ => self.operation(raw, opcode),
            };
            let has_flags = (api.LLVMCanValueUseFastMathFlags)(raw) != 0;
            let flags = if has_flags { (api.LLVMGetFastMathFlags)(raw) } else { 0 };
            Instruction {
                operation,
                operands: operands.into_iter().map(|raw| self.value(raw, ALLOWANCE)).collect(),
                ty: self.ty((api.LLVMTypeOf)(raw)),
                contract: flags & CONTRACT != 0,
                approximate: flags & APPROXIMATE != 0,
                location: self.location(raw),
            }
        }
    }

    pub(super) fn expression(&mut self, raw: *mut api::Value, allowance: u64) -> Instruction {
        const SHUFFLE: c_int = 52;
        // SAFETY: `raw` is a live constant expression.
        let (opcode, ty) =
            unsafe { ((self.api.LLVMGetConstOpcode)(raw), (self.api.LLVMTypeOf)(raw)) };
        let operands = self.raw_operands(raw);
        let share = allowance.min(EXPRESSION_ALLOWANCE).saturating_sub(1) / operands.len() as u64;
        Instruction {
            operation: match opcode {
                // Only an instruction's mask can be read.
                SHUFFLE => Operation::Other("a constant `shufflevector`"),
                _ => self.operation(raw, opcode),
            },
            operands: operands.into_iter().map(|operand| self.value(operand, share)).collect(),
            ty: self.ty(ty),
            contract: false,
            approximate: false,
            location: None,
        }
    }

    pub(super) fn raw_operands(&self, user: *mut api::Value) -> Vec<*mut api::Value> {
        // SAFETY: `user` is a live instruction, constant or metadata node.
        unsafe {
            let count = (self.api.LLVMGetNumOperands)(user) as c_uint;
            (0..count).map(|index| (self.api.LLVMGetOperand)(user, index)).collect()
        }
    }

    fn operation(&mut self, raw: *mut api::Value, opcode: c_int) -> Operation {
        let api = self.api;
        // SAFETY: `raw` is alive, and is asked only what its opcode can answer.
        unsafe {
            let block = |block| self.numbers[&(api.LLVMBasicBlockAsValue)(block)];
            let successor = |index| block((api.LLVMGetSuccessor)(raw, index));
            let indices = || {
                let count = (api.LLVMGetNumIndices)(raw) as usize;
                std::slice::from_raw_parts((api.LLVMGetIndices)(raw), count).to_vec()
            };
            match opcode {
                1 => Operation::Return,
                BRANCH if (api.LLVMGetNumSuccessors)(raw) == 1 => Operation::Jump(successor(0)),
                BRANCH => Operation::Branch { yes: successor(0), no: successor(1) },
                SWITCH => {
                    let cases = (1..(api.LLVMGetNumSuccessors)(raw)).map(successor).collect();
                    Operation::Switch { default: successor(0), cases }
                }
                4 => Operation::Other("a computed `goto`"),
                7 => Operation::Unreachable,
                8..=25 => Operation::Binary(BINARY[opcode as usize - 8]),
                26 => Operation::Alloca {
                    element: self.ty((api.LLVMGetAllocatedType)(raw)),
                    align: (api.LLVMGetAlignment)(raw).into(),
                },
                27 => Operation::Load(self.access(raw)),
                28 => Operation::Store(self.access(raw)),
                29 => Operation::ElementPointer(self.ty((api.LLVMGetGEPSourceElementType)(raw))),
                30..=41 => Operation::Cast(CASTS[opcode as usize - 30]),
                42 => {
                    let predicate = (api.LLVMGetICmpPredicate)(raw) as usize;
                    Operation::IntCompare(INT_PREDICATES[predicate - 32])
                }
                43 => {
                    let predicate = (api.LLVMGetFCmpPredicate)(raw) as usize;
                    Operation::FloatCompare(FLOAT_PREDICATES[predicate])
                }
                44 => {
                    let incoming = |index| block((api.LLVMGetIncomingBlock)(raw, index));
                    let count = (api.LLVMGetNumOperands)(raw) as c_uint;
                    Operation::Phi((0..count).map(incoming).collect())
                }
                CALL => self.call(raw),
                46 => Operation::Select,
                49 => Operation::Other("a variadic function"),
                50 => Operation::ExtractElement,
                51 => Operation::InsertElement,
                52 => {
                    let source = |lane| (api.LLVMGetMaskValue)(raw, lane).try_into().ok();
                    Operation::Shuffle((0..(api.LLVMGetNumMaskElements)(raw)).map(source).collect())
                }
                53 => Operation::ExtractValue(indices()),
                54 => Operation::InsertValue(indices()),
                55 => Operation::Fence(self.atomic(raw, (api.LLVMGetOrdering)(raw))),
                56 => {
                    let success = (api.LLVMGetCmpXchgSuccessOrdering)(raw);
                    let ordering = match (success, (api.LLVMGetCmpXchgFailureOrdering)(raw)) {
                        (RELEASE, ACQUIRE) => ACQUIRE_RELEASE,
                        (success, failure) => success.max(failure),
                    };
                    Operation::CompareExchange(self.atomic(raw, ordering))
                }
                57 => match UPDATES.get((api.LLVMGetAtomicRMWBinOp)(raw) as usize) {
                    Some(&op) => {
                        Operation::Update(op, self.atomic(raw, (api.LLVMGetOrdering)(raw)))
                    }
                    None => Operation::Other("this kind of `atomicrmw`"),
                },
                5 | 58 | 59 | 61..=65 => Operation::Other("exception handling"),
                60 => Operation::Cast(CastOp::AddrSpaceCast),
                66 => Operation::Negate,
                67 => Operation::Other("inline assembly"),
                68 => Operation::Freeze,
                69 => Operation::Cast(CastOp::PtrToAddr),
                _ => Operation::Other("this kind of instruction"),
            }
        }
    }

    fn call(&mut self, raw: *mut api::Value) -> Operation {
        let (api, kind) = (self.api, self.api.attribute_kind("align"));
        // SAFETY: `raw` is a live call, and `align` has a number.
        unsafe {
            let align = |place| {
                let found = (api.LLVMGetCallSiteEnumAttribute)(raw, place, kind);
                (!found.is_null()).then(|| (api.LLVMGetEnumAttributeValue)(found))
            };
            Operation::Call {
                callee: self.value((api.LLVMGetCalledValue)(raw), ALLOWANCE),
                aligns: (1..=(api.LLVMGetNumArgOperands)(raw)).map(align).collect(),
            }
        }
    }

    fn access(&self, raw: *mut api::Value) -> Access {
        // SAFETY: `raw` is a live load or store.
        unsafe {
            let ordering = (self.api.LLVMGetOrdering)(raw);
            Access {
                align: (self.api.LLVMGetAlignment)(raw).into(),
                volatile: (self.api.LLVMGetVolatile)(raw) != 0,
                atomic: (ordering != NOT_ATOMIC).then(|| self.atomic(raw, ordering)),
            }
        }
    }

    fn atomic(&self, raw: *mut api::Value, ordering: c_int) -> Atomic {
        // SAFETY: `raw` is a live atomic instruction.
        let scope = unsafe { (self.api.LLVMGetAtomicSyncScopeID)(raw) };
        Atomic {
            ordering: match ordering {
                1 => Ordering::Unordered,
                2 => Ordering::Monotonic,
                ACQUIRE => Ordering::Acquire,
                RELEASE => Ordering::Release,
                ACQUIRE_RELEASE => Ordering::AcqRel,
                _ => Ordering::SeqCst,
            },
            scope: self.scopes.get(&scope).copied().unwrap_or(Scope::System),
        }
    }
}

/// The numbers that this context gives the scopes narrower than the system.
pub(super) fn scopes(parsed: &ParsedModule) -> HashMap<c_uint, Scope> {
    let names: [(Scope, &[&str]); 3] = [
        (Scope::Subgroup, &["singlethread", "subgroup", "wavefront"]),
        (Scope::Group, &["workgroup", "block"]),
        (Scope::Device, &["device", "agent", "cluster"]),
    ];
    let mut scopes = HashMap::new();
    for (scope, names) in names {
        for name in names.iter().flat_map(|name| [name.to_string(), format!("{name}-one-as")]) {
            let (context, start) = (parsed.context.raw(), name.as_ptr().cast());
            // SAFETY: the context is alive, and the name is valid for its length.
            let number = unsafe { (parsed.api.LLVMGetSyncScopeID)(context, start, name.len()) };
            scopes.insert(number, scope);
        }
    }
    scopes
}

const NOT_ATOMIC: c_int = 0;
const ACQUIRE: c_int = 4;
const RELEASE: c_int = 5;
const ACQUIRE_RELEASE: c_int = 6;

const BINARY: [BinaryOp; 18] = {
    use BinaryOp::*;
    [
        Add, FAdd, Sub, FSub, Mul, FMul, UDiv, SDiv, FDiv, URem, SRem, FRem, Shl, LShr, AShr, And,
        Or, Xor,
    ]
};

const CASTS: [CastOp; 12] = {
    use CastOp::*;
    [Trunc, ZExt, SExt, FpToUi, FpToSi, UiToFp, SiToFp, FpTrunc, FpExt, PtrToInt, IntToPtr, BitCast]
};

const INT_PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
};

const FLOAT_PREDICATES: [FloatPredicate; 16] = {
    use FloatPredicate::*;
    [False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True]
};

#[rustfmt::skip]
const UPDATES: [RmwOp; 21] = {
    use RmwOp::*;
    [
        Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin,
        UIncWrap, UDecWrap, USubCond, USubSat, FMaximum, FMinimum,
    ]
};
