//! Linear-scan register allocation. A value that finds no register lives in the spill segment, and
//! passes through a scratch register at each use.

use super::code::{Class, Code, Line, Operand, Register, label};
use cranelift_entity::SecondaryMap;
use std::collections::BTreeSet;
use std::fmt::Write;

const CONTROL_REGISTERS: usize = 128;
/// The other registers share a pool, of which a `$d` takes two words.
const POOL_WORDS: usize = 2048;
/// Of each class, kept for spilled values. No line names more.
const SCRATCH: usize = 5;

#[derive(Clone, Copy)]
enum Place {
    Register(usize),
    /// In slots of its class.
    Spilled(usize),
}

/// The first and last line at which a value is live.
#[derive(Clone, Copy)]
struct Interval {
    start: usize,
    end: usize,
    value: Register,
}

pub(super) struct Allocation<'a> {
    code: &'a Code,
    places: SecondaryMap<Register, Option<Place>>,
    /// By class: the registers that hold values, and where the slots start in bytes.
    used: [usize; 3],
    slots_start: [usize; 3],
    pub spill_bytes: u64,
}

fn slot_bytes(class: Class) -> usize {
    if class == Class::Double { 8 } else { 4 }
}

impl<'a> Allocation<'a> {
    pub fn new(code: &'a Code) -> Self {
        let mut by_class: [Vec<Interval>; 3] = Default::default();
        intervals(code)
            .into_iter()
            .for_each(|live| by_class[code.classes[live.value] as usize].push(live));
        let mut places = SecondaryMap::new();
        let mut place = |class: Class, most| {
            scan(&by_class[class as usize], most, &mut |value, at| places[value] = Some(at))
        };
        let [_, singles, doubles] = Class::ALL.map(|class| place(class, usize::MAX).0);
        let (wanted, room) = (singles + 2 * doubles, POOL_WORDS - 3 * SCRATCH);
        let share = |count: usize| if wanted > room { count * room / wanted } else { count };
        let most = [CONTROL_REGISTERS - SCRATCH, share(singles), share(doubles)];
        let (mut used, mut slots_start, mut end) = ([0; 3], [0; 3], 0);
        for class in Class::ALL.into_iter().rev() {
            let (registers, slots) = place(class, most[class as usize]);
            (used[class as usize], slots_start[class as usize]) = (registers, end);
            end += slots * slot_bytes(class);
        }
        Self { code, places, used, slots_start, spill_bytes: end.next_multiple_of(8) as u64 }
    }

    pub fn write(&self, text: &mut String) {
        let targets: BTreeSet<_> = self.code.runs.iter().flat_map(|run| &run.successors).collect();
        for (index, run) in self.code.runs.iter().enumerate() {
            if targets.contains(&index) {
                _ = writeln!(text, "{}:", label(index));
            }
            run.lines.iter().for_each(|line| self.write_line(line, text));
        }
    }

    fn write_line(&self, line: &Line, text: &mut String) {
        let (mut taken, mut after) = ([0; 3], String::new());
        let mut name = |value: Register, is_result: bool| {
            let class = self.code.classes[value];
            let named = |number: usize| format!("${}{number}", ["c", "s", "d"][class as usize]);
            let slot = match self.places[value].expect("every register has a place") {
                Place::Register(number) => return named(number),
                Place::Spilled(slot) => self.slots_start[class as usize] + slot * slot_bytes(class),
            };
            let scratch = named(self.used[class as usize] + taken[class as usize]);
            taken[class as usize] += 1;
            // A condition goes through the last scratch `$s`, which no operand of its line has.
            let word = format!("$s{}", self.used[Class::Single as usize] + SCRATCH - 1);
            let (bits, bytes, slot) =
                (class.bits(), slot_bytes(class), format!("[%spills][{slot}]"));
            _ = match (class, is_result) {
                (Class::Control, true) => writeln!(
                    after,
                    "  cvt_u32_b1 {word}, {scratch};\n  st_spill_align(4)_u32 {word}, {slot};"
                ),
                (Class::Control, false) => writeln!(
                    text,
                    "  ld_spill_align(4)_u32 {word}, {slot};\n  cvt_b1_u32 {scratch}, {word};"
                ),
                (_, true) => {
                    writeln!(after, "  st_spill_align({bytes})_u{bits} {scratch}, {slot};")
                }
                (_, false) => {
                    writeln!(text, "  ld_spill_align({bytes})_u{bits} {scratch}, {slot};")
                }
            };
            scratch
        };
        let mut words: Vec<String> =
            line.results.iter().map(|&result| name(result, true)).collect();
        if words.len() > 1 {
            words = vec![format!("({})", words.join(", "))];
        }
        words.extend(line.operands.iter().map(|operand| match operand {
            Operand::Register(value) => name(*value, false),
            Operand::At(value) => format!("[{}]", name(*value, false)),
            Operand::Text(word) => word.clone(),
        }));
        let gap = if words.is_empty() { "" } else { " " };
        _ = write!(text, "  {}{gap}{};\n{after}", line.op, words.join(", "));
    }
}

/// In order of their starts. Liveness is found by walking back from each use to a definition.
fn intervals(code: &Code) -> Vec<Interval> {
    let mut spans = SecondaryMap::<Register, Option<(usize, usize)>>::new();
    let mut cover = |value: Register, at: usize| {
        spans[value] =
            Some(spans[value].map_or((at, at), |(start, end)| (start.min(at), end.max(at))));
    };
    let (mut defined_in, mut needed_by) =
        (SecondaryMap::<_, Vec<usize>>::new(), SecondaryMap::<_, Vec<usize>>::new());
    let (mut predecessors, mut bounds, mut at) = (vec![Vec::new(); code.runs.len()], Vec::new(), 0);
    for (index, run) in code.runs.iter().enumerate() {
        run.successors.iter().for_each(|&to| predecessors[to].push(index));
        bounds.push((at, at + run.lines.len() + 1));
        for line in &run.lines {
            at += 1;
            for used in line.operands.iter().filter_map(Operand::register) {
                cover(used, at);
                if defined_in[used].last() != Some(&index) {
                    needed_by[used].push(index);
                }
            }
            for &result in &line.results {
                cover(result, at);
                defined_in[result].push(index);
            }
        }
        at += 2;
    }
    let mut last_seen = vec![None; code.runs.len()];
    for (value, work) in needed_by.iter_mut() {
        while let Some(run) = work.pop() {
            if last_seen[run].replace(value) == Some(value) {
                continue;
            }
            cover(value, bounds[run].0);
            for &earlier in &predecessors[run] {
                cover(value, bounds[earlier].1);
                work.extend(defined_in[value].binary_search(&earlier).is_err().then_some(earlier));
            }
        }
    }
    let live = spans
        .iter()
        .filter_map(|(value, span)| span.map(|(start, end)| Interval { start, end, value }));
    let mut live: Vec<Interval> = live.collect();
    live.sort_by_key(|interval| interval.start);
    live
}

/// Gives out at most `most` registers, spilling what is live longest. Returns how many registers
/// and slots that took.
fn scan(
    intervals: &[Interval],
    most: usize,
    place: &mut impl FnMut(Register, Place),
) -> (usize, usize) {
    let (registers, mut spilled) =
        number(intervals, most, |value, at| place(value, Place::Register(at)));
    spilled.sort_by_key(|interval| interval.start);
    (registers, number(&spilled, usize::MAX, |value, at| place(value, Place::Spilled(at))).0)
}

fn number(
    intervals: &[Interval],
    most: usize,
    mut give: impl FnMut(Register, usize),
) -> (usize, Vec<Interval>) {
    let (mut active, mut free) = (BTreeSet::<(usize, usize, usize)>::new(), BTreeSet::new());
    let (mut count, mut left_out) = (0, Vec::new());
    for (index, interval) in intervals.iter().enumerate() {
        while active.first().is_some_and(|&(end, ..)| end < interval.start) {
            free.extend(active.pop_first().map(|(.., number)| number));
        }
        let number = if let Some(number) = free.pop_first() {
            number
        } else if count < most {
            count += 1;
            count - 1
        } else if let Some(&(_, longest, number)) =
            active.last().filter(|last| last.0 > interval.end)
        {
            active.pop_last();
            left_out.push(intervals[longest]);
            number
        } else {
            left_out.push(*interval);
            continue;
        };
        active.insert((interval.end, index, number));
        give(interval.value, number);
    }
    (count, left_out)
}
