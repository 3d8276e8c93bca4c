//! The primitive arithmetic opcodes, with the meaning that `brilgpu_ir::eval` gives them.

use super::code::{Class, Operand};
use super::kernel::KernelWriter;
use brilgpu_ir::eval::from_f64;
use brilgpu_ir::{Opcode, Type};
use brilgpu_passes::ssa::Inst;

pub(super) fn constant(ty: Type, bits: u64) -> Operand {
    match ty {
        Type::F32 => Operand::Text(format!("0F{bits:08x}")),
        Type::FLOAT => Operand::Text(format!("0D{bits:016x}")),
        _ => bits.into(),
    }
}

/// HSAIL's instruction for an opcode of the device library.
pub(super) fn approximation(code: Opcode) -> Option<&'static str> {
    Some(match code {
        Opcode::FastRecip => "nrcp",
        Opcode::FastSqrt => "nsqrt",
        Opcode::FastRsqrt => "nrsqrt",
        Opcode::FastExp2 => "nexp2",
        Opcode::FastLog2 => "nlog2",
        _ => return None,
    })
}

/// A type as a part of an instruction's name: `b`, `u`, `s` or `f`, and its register's width.
fn typed(letter: char, ty: Type) -> String {
    format!("{}{}", if ty == Type::BOOL { 'b' } else { letter }, Class::of(ty).bits())
}

fn is_narrow(ty: Type) -> bool {
    ty.size() < 4 && ty != Type::BOOL
}

impl KernelWriter<'_> {
    pub fn arithmetic(&mut self, code: Opcode, inst: &Inst, args: &[Operand]) -> Operand {
        use Opcode::*;
        let result = inst.ty.expect("arithmetic has a result");
        let ty = inst.args.last().map_or(result, |&last| self.function.ty(last));
        let (class, mut args) = (Class::of(result), args.to_vec());
        if let Some((name, letter)) = instruction(code) {
            if matches!(code, Shl | Lshr | Ashr) {
                let count = self.resize(args[1].clone(), ty, Type::I32);
                args[1] = if is_narrow(ty) {
                    self.apply("and", 'b', Type::I32, &[count, u64::from(ty.bits() - 1).into()])
                } else {
                    count
                };
            }
            if letter == 's' {
                args.iter_mut().for_each(|arg| *arg = self.signed(arg.clone(), ty));
            }
            let answer = match code {
                Div | Rem | Udiv | Urem
                    if matches!(self.function.signed(inst.args[1]), None | Some(0 | -1)) =>
                {
                    self.divide(name, letter, ty, &args)
                }
                _ => self.apply(name, letter, result, &args),
            };
            return if letter == 'b' && code != Not { answer } else { self.wrap(answer, result) };
        }
        if let Some((relation, letter)) = comparison(code) {
            if letter == 's' {
                args.iter_mut().for_each(|arg| *arg = self.signed(arg.clone(), ty));
            }
            return self.compare(relation, letter, ty, &args);
        }
        match code {
            Finf => constant(result, from_f64(result.repr(), f64::INFINITY)),
            Fnan => constant(result, from_f64(result.repr(), f64::NAN)),
            Select => self.apply("cmov", 'b', result, &args),
            Ptradd => self.step(inst, result, &args),
            Ptrcast | Ptrtoint | Inttoptr | Trunc | Zext | Char2int | Int2char => {
                self.resize(args.remove(0), ty, result)
            }
            Bitcast | Float2bits | Bits2float => self.apply("mov", 'b', result, &args),
            Sext => self.sign_extend(args.remove(0), ty, result),
            Popcount | Clz | Ctz => self.count_bits(code, ty, args.remove(0)),
            Bitreverse => {
                let reversed = self.apply("bitrev", 'b', ty, &args);
                if is_narrow(ty) {
                    self.apply("shr", 'u', ty, &[reversed, u64::from(32 - ty.bits()).into()])
                } else {
                    reversed
                }
            }
            Fpext | Fptrunc if ty == result => args.remove(0),
            Fpext => self.code.compute("cvt_f64_f32", class, &args),
            Fptrunc => self.code.compute("cvt_near_f32_f64", class, &args),
            Sitofp | Uitofp => {
                let whole = if ty.size() == 8 { Type::INT } else { Type::I32 };
                let (letter, number) = match code {
                    Sitofp => ('s', self.sign_extend(args.remove(0), ty, whole)),
                    _ => ('u', self.resize(args.remove(0), ty, whole)),
                };
                self.code.compute(
                    format!("cvt_near_{}_{}", typed('f', result), typed(letter, whole)),
                    class,
                    &[number],
                )
            }
            Fptosi | Fptoui => {
                let to = typed(if code == Fptosi { 's' } else { 'u' }, result);
                let whole =
                    self.code.compute(format!("cvt_zeroi_{to}_{}", typed('f', ty)), class, &args);
                self.wrap(whole, result)
            }
            _ => unreachable!("`{}` is not primitive arithmetic", code.info().name),
        }
    }

    fn apply(&mut self, name: &str, letter: char, ty: Type, args: &[Operand]) -> Operand {
        self.code.compute(format!("{name}_{}", typed(letter, ty)), Class::of(ty), args)
    }

    fn compare(&mut self, relation: &str, letter: char, ty: Type, args: &[Operand]) -> Operand {
        self.code.compute(format!("cmp_{relation}_b1_{}", typed(letter, ty)), Class::Control, args)
    }

    /// Clears the bits of the register that a narrow integer does not have.
    fn wrap(&mut self, value: Operand, ty: Type) -> Operand {
        if is_narrow(ty) {
            self.apply("and", 'b', ty, &[value, ty.repr().wrap(u64::MAX).into()])
        } else {
            value
        }
    }

    /// Fills the register with a narrow integer's sign.
    fn signed(&mut self, value: Operand, ty: Type) -> Operand {
        if is_narrow(ty) {
            self.apply("bitextract", 's', ty, &[value, 0.into(), u64::from(ty.bits()).into()])
        } else {
            value
        }
    }

    pub fn resize(&mut self, mut value: Operand, from: Type, to: Type) -> Operand {
        if to == Type::BOOL && from != Type::BOOL {
            let low = self.apply("and", 'b', from, &[value, 1.into()]);
            return self.compare("ne", 'u', from, &[low, 0.into()]);
        }
        if Class::of(from) != Class::of(to) {
            value = self.code.compute(
                format!("cvt_{}_{}", typed('u', to), typed('u', from)),
                Class::of(to),
                &[value],
            );
        }
        if to.size() < from.size() { self.wrap(value, to) } else { value }
    }

    fn sign_extend(&mut self, value: Operand, from: Type, to: Type) -> Operand {
        if from == Type::BOOL {
            return self.apply(
                "cmov",
                'b',
                to,
                &[value, to.repr().wrap(u64::MAX).into(), 0.into()],
            );
        }
        let word = self.signed(value, from);
        if Class::of(from) == Class::of(to) {
            self.wrap(word, to)
        } else {
            self.code.compute("cvt_s64_s32", Class::Double, &[word])
        }
    }

    fn step(&mut self, inst: &Inst, pointer: Type, args: &[Operand]) -> Operand {
        let size = pointer.pointee().expect("it is a pointer").size();
        if let Some(count) = self.function.signed(inst.args[1]) {
            return self.apply(
                "add",
                'u',
                pointer,
                &[args[0].clone(), (count as u64).wrapping_mul(size).into()],
            );
        }
        let index = self.sign_extend(args[1].clone(), self.function.ty(inst.args[1]), Type::INT);
        self.apply("mad", 'u', pointer, &[index, size.into(), args[0].clone()])
    }

    /// HSAIL counts in a whole register, and gives -1 for no bit set.
    fn count_bits(&mut self, code: Opcode, ty: Type, value: Operand) -> Operand {
        let (name, letter) = match code {
            Opcode::Popcount => ("popcount", 'b'),
            Opcode::Clz => ("firstbit", 'u'),
            _ => ("lastbit", 'u'),
        };
        let (whole, own) = (u64::from(Class::of(ty).bits()), u64::from(ty.bits()));
        let mut count =
            self.code.compute(format!("{name}_u32_{}", typed(letter, ty)), Class::Single, &[value]);
        if code != Opcode::Popcount {
            count = self.apply(
                "min",
                'u',
                Type::I32,
                &[count, if code == Opcode::Clz { whole } else { own }.into()],
            );
        }
        if code == Opcode::Clz && own < whole {
            count = self.apply("sub", 'u', Type::I32, &[count, (whole - own).into()]);
        }
        self.resize(count, Type::I32, ty)
    }

    /// Dividing by 0, or `MIN` by -1, is undefined, so those divide by 1 instead.
    fn divide(&mut self, name: &str, letter: char, ty: Type, args: &[Operand]) -> Operand {
        let is_unsafe = if letter == 'u' {
            self.compare("eq", 'u', ty, &[args[1].clone(), 0.into()])
        } else {
            let above = self.apply("add", 'u', ty, &[args[1].clone(), 1.into()]);
            self.compare("le", 'u', ty, &[above, 1.into()])
        };
        let safe = self.apply("cmov", 'b', ty, &[is_unsafe.clone(), 1.into(), args[1].clone()]);
        let answer = self.apply(name, letter, ty, &[args[0].clone(), safe]);
        if (name, letter) != ("div", 's') {
            return answer;
        }
        let negated = self.apply("sub", 'u', ty, &[0.into(), args[0].clone()]);
        self.apply("cmov", 'b', ty, &[is_unsafe, negated, answer])
    }
}

/// The name and type letter of an instruction whose result has its operands' type.
fn instruction(code: Opcode) -> Option<(&'static str, char)> {
    use Opcode::*;
    Some(match code {
        Add => ("add", 'u'),
        Sub => ("sub", 'u'),
        Mul => ("mul", 'u'),
        Div => ("div", 's'),
        Rem => ("rem", 's'),
        Udiv => ("div", 'u'),
        Urem => ("rem", 'u'),
        SmulHi => ("mulhi", 's'),
        UmulHi => ("mulhi", 'u'),
        Not => ("not", 'b'),
        And => ("and", 'b'),
        Or => ("or", 'b'),
        Xor => ("xor", 'b'),
        Shl => ("shl", 'u'),
        Lshr => ("shr", 'u'),
        Ashr => ("shr", 's'),
        Smin => ("min", 's'),
        Smax => ("max", 's'),
        Umin => ("min", 'u'),
        Umax => ("max", 'u'),
        Abs => ("abs", 's'),
        Fadd => ("add", 'f'),
        Fsub => ("sub", 'f'),
        Fmul => ("mul", 'f'),
        Fdiv => ("div", 'f'),
        Fneg => ("neg", 'f'),
        Fma | Mad => ("fma", 'f'),
        Sqrt => ("sqrt", 'f'),
        Fabs => ("abs", 'f'),
        Copysign => ("copysign", 'f'),
        Fmin => ("min", 'f'),
        Fmax => ("max", 'f'),
        Floor => ("floor", 'f'),
        Ceil => ("ceil", 'f'),
        Ftrunc => ("trunc", 'f'),
        Rint => ("rint", 'f'),
        _ => (approximation(code)?, 'f'),
    })
}

fn comparison(code: Opcode) -> Option<(&'static str, char)> {
    use Opcode::*;
    Some(match code {
        Eq | Ceq => ("eq", 'u'),
        Ne => ("ne", 'u'),
        Lt => ("lt", 's'),
        Le => ("le", 's'),
        Gt => ("gt", 's'),
        Ge => ("ge", 's'),
        Ult | Clt => ("lt", 'u'),
        Ule | Cle => ("le", 'u'),
        Ugt | Cgt => ("gt", 'u'),
        Uge | Cge => ("ge", 'u'),
        Feq => ("eq", 'f'),
        Fne => ("neu", 'f'),
        Flt => ("lt", 'f'),
        Fle => ("le", 'f'),
        Fgt => ("gt", 'f'),
        Fge => ("ge", 'f'),
        _ => return None,
    })
}
