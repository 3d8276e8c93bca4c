//! The loop where a program spends its time: common instructions on ordinary values.
//!
//! It decides nothing of its own. At anything unusual it stops with the step undone, and the
//! engine runs that instruction in full, with every check and message.

use super::program::Program;
use super::step::Action;
use super::thread::Thread;
use crate::memory::{Intent, Memory};
use crate::races;
use crate::value::Value;

/// Runs until a step that it cannot do, and gives the cost of those that it did. It cannot branch
/// once the thread has no `branches_left`.
pub fn run(program: &Program, thread: &mut Thread, memory: &mut Memory) -> u64 {
    let steps = program.steps.as_slice();
    let (mut pc, mut executed, item) = (thread.pc, 0, thread.item);
    let mut slots = &mut thread.stack[thread.base..];
    loop {
        let step = &steps[pc];

        macro_rules! or_stop {
            ($option:expr) => {
                match $option {
                    Some(content) => content,
                    None => break,
                }
            };
        }
        macro_rules! go_to {
            ($target:expr) => {{
                (pc, executed) = ($target, executed + u64::from(step.cost));
                continue;
            }};
        }
        macro_rules! ordinary {
            ($operand:ident) => {
                or_stop!(Some(slots[step.$operand as usize]).filter(|value| value.is_ordinary()))
            };
        }
        /// Names each operand's bits as the given function reads them, for use in the result.
        macro_rules! compute {
            ($read:expr, |$($operand:ident),*| $result:expr) => {{
                $(let $operand = $read(ordinary!($operand).bits);)*
                Value::of($result.into())
            }};
        }
        macro_rules! element {
            ($intent:ident) => {{
                let (pointer, shape) =
                    (slots[step.a as usize], (step.detail.into(), step.c.into()));
                or_stop!(memory.try_element(pointer, shape, item, Intent::$intent))
            }};
        }

        macro_rules! note {
            ($place:ident, $action:ident) => {
                let site = || program.user_step(pc, &thread.frames);
                memory.note($place, step.detail.into(), item, site, races::Action::$action);
            };
        }
        macro_rules! spend_a_branch {
            () => {
                thread.branches_left = or_stop!(thread.branches_left.checked_sub(1))
            };
        }

        let unsigned = |bits: u64| bits;
        let signed = |bits: u64| (bits << step.unused_bits) as i64 >> step.unused_bits;
        let wrap = |bits: u64| bits & u64::MAX >> step.unused_bits;
        let shift = |count: u64| count & u64::from(63 - step.unused_bits);
        let (double, single) = (f64::from_bits, |bits: u64| f32::from_bits(bits as u32));

        let result = match step.action {
            Action::General => break,
            Action::Nothing => go_to!(pc + 1),
            Action::Const => Value::of(u64::from(step.a) | u64::from(step.b) << 32),
            Action::Copy => ordinary!(a),
            Action::Select => {
                let (condition, first, second) = (ordinary!(a), ordinary!(b), ordinary!(c));
                if condition.bits != 0 { first } else { second }
            }
            Action::Add => compute!(unsigned, |a, b| wrap(a.wrapping_add(b))),
            Action::Sub => compute!(unsigned, |a, b| wrap(a.wrapping_sub(b))),
            Action::Mul => compute!(unsigned, |a, b| wrap(a.wrapping_mul(b))),
            Action::Div => compute!(signed, |a, b| wrap(or_stop!(a.checked_div(b)) as u64)),
            Action::And => compute!(unsigned, |a, b| a & b),
            Action::Or => compute!(unsigned, |a, b| a | b),
            Action::Xor => compute!(unsigned, |a, b| a ^ b),
            Action::Not => compute!(unsigned, |a| wrap(!a)),
            Action::Shl => compute!(unsigned, |a, b| wrap(a << shift(b))),
            Action::Lshr => compute!(unsigned, |a, b| a >> shift(b)),
            Action::Ashr => compute!(unsigned, |a, b| wrap((signed(a) >> shift(b)) as u64)),
            Action::Eq => compute!(unsigned, |a, b| a == b),
            Action::Ne => compute!(unsigned, |a, b| a != b),
            Action::Lt => compute!(signed, |a, b| a < b),
            Action::Le => compute!(signed, |a, b| a <= b),
            Action::Ult => compute!(unsigned, |a, b| a < b),
            Action::Ule => compute!(unsigned, |a, b| a <= b),
            Action::Wrap => compute!(unsigned, |a| wrap(a)),
            Action::Sext => compute!(signed, |a| a as u64 & u64::MAX >> step.detail),
            Action::Fadd64 => compute!(double, |a, b| (a + b).to_bits()),
            Action::Fsub64 => compute!(double, |a, b| (a - b).to_bits()),
            Action::Fmul64 => compute!(double, |a, b| (a * b).to_bits()),
            Action::Fdiv64 => compute!(double, |a, b| (a / b).to_bits()),
            Action::Feq64 => compute!(double, |a, b| a == b),
            Action::Flt64 => compute!(double, |a, b| a < b),
            Action::Fle64 => compute!(double, |a, b| a <= b),
            Action::Fadd32 => compute!(single, |a, b| (a + b).to_bits()),
            Action::Fsub32 => compute!(single, |a, b| (a - b).to_bits()),
            Action::Fmul32 => compute!(single, |a, b| (a * b).to_bits()),
            Action::Fdiv32 => compute!(single, |a, b| (a / b).to_bits()),
            Action::Fma32 => compute!(single, |a, b, c| a.mul_add(b, c).to_bits()),
            Action::Flt32 => compute!(single, |a, b| a < b),
            Action::Fle32 => compute!(single, |a, b| a <= b),
            Action::Sitofp64 => compute!(signed, |a| (a as f64).to_bits()),
            Action::Sitofp32 => compute!(signed, |a| (a as f32).to_bits()),
            Action::Eval => {
                let operation = &program.operations[step.detail as usize];
                compute!(unsigned, |a, b, c| or_stop!(operation.apply([a, b, c]).ok()))
            }
            Action::Ptradd => {
                let (pointer, elements) = (ordinary!(a), signed(ordinary!(b).bits));
                let bytes = or_stop!(elements.checked_mul(step.detail.into()));
                Value { bits: or_stop!(pointer.bits.checked_add_signed(bytes)), ..pointer }
            }
            Action::Load => {
                let place = element!(Read);
                let value = memory.contents(place).load_from_word(place.offset, step.detail.into());
                note!(place, Read);
                // A byte may hold more than a `bool` can.
                or_stop!((value.is_known() && wrap(value.bits) == value.bits).then_some(value))
            }
            Action::LoadPointer => {
                let place = element!(Read);
                note!(place, Read);
                let contents = memory.contents(place);
                let (value, tag) =
                    (contents.load_from_word(place.offset, 8), contents.tag(place.offset));
                or_stop!((value.is_known() && tag != 0).then_some(Value { tag, ..value }))
            }
            Action::Store => {
                let (value, place) = (ordinary!(b), element!(Write));
                let contents = memory.contents_mut(place);
                if value.tag != 0 && !contents.has_tags() {
                    break;
                }
                let has_changed = contents.store_in_word(place.offset, step.detail.into(), value);
                memory.changes += u64::from(has_changed);
                note!(place, Write);
                go_to!(pc + 1)
            }
            Action::Jump => {
                spend_a_branch!();
                go_to!(step.b as usize)
            }
            Action::Branch => {
                spend_a_branch!();
                if ordinary!(a).bits != 0 {
                    go_to!(step.b as usize)
                }
                // A real branch is predicted, where a conditional move would stall the next step.
                std::hint::black_box(());
                go_to!(step.c as usize)
            }
            Action::Label => {
                slots[step.dest as usize + 1] = slots[step.dest as usize];
                Value::of(step.a.into())
            }
            Action::Call => {
                let callee = &program.routines[step.a as usize];
                let args = &program.arguments[step.b as usize..step.c as usize];
                let ordinary = args.iter().all(|&arg| slots[arg as usize].is_ordinary());
                if !ordinary || !thread.has_room_for(callee) {
                    break;
                }
                let base = thread.stack.len();
                for &arg in args {
                    thread.stack.push(thread.get(arg as usize));
                }
                thread.enter(pc, callee, base);
                slots = &mut thread.stack[base..];
                go_to!(callee.entry)
            }
            Action::Return => {
                let (value, call) = (ordinary!(a), or_stop!(thread.frames.last()).call);
                if steps[call].action != Action::Call {
                    break;
                }
                thread.leave();
                slots = &mut thread.stack[thread.base..];
                slots[steps[call].dest as usize] = value;
                go_to!(call + 1)
            }
            Action::ReturnNothing => {
                let call = or_stop!(thread.leave());
                slots = &mut thread.stack[thread.base..];
                go_to!(call + 1)
            }
        };
        slots[step.dest as usize] = result;
        go_to!(pc + 1)
    }
    thread.pc = pc;
    executed
}
