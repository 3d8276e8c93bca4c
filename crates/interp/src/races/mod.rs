//! Finds races, whatever order the items run in. Each word remembers enough of its accesses that a
//! later one meets any that it is not [ordered](order) after.

mod order;

pub use order::Order;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

const WORD: u64 = 4;
const PAGE_WORDS: usize = 64;
/// With barriers alone, two readers stand for all. Finer waits can order a write after some only.
const READERS: [usize; 2] = [2, 66];
/// Different races to report of one launch.
const MOST_RACES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    /// Only a plain write races with these two.
    AtomicRead,
    AtomicWrite,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub time: u64,
    /// The step, in the user's own code.
    pub site: u32,
    pub item: u16,
    /// A flag for each byte of the word.
    bytes: u8,
    pub action: Action,
}

/// The first time that two steps raced.
pub struct Race {
    pub accesses: [Access; 2],
    pub slot: usize,
    pub offset: u64,
    /// Of the later access.
    pub size: u64,
}

type History = SmallVec<[Access; 3]>;
type Page = Box<[History; PAGE_WORDS]>;

pub struct Races {
    pub order: Order,
    /// By the array's slot. A page is made when it is first touched.
    pages: Vec<Vec<Option<Page>>>,
    most_readers: usize,
    /// The steps that have raced, the lower first.
    pairs: FxHashSet<[u32; 2]>,
    /// Those that are yet to be described.
    pub fresh: Vec<Race>,
}

impl Races {
    pub fn new(order: Order, has_finer_waits: bool) -> Self {
        let (pages, pairs, fresh) = Default::default();
        Self { order, pages, most_readers: READERS[usize::from(has_finer_waits)], pairs, fresh }
    }

    /// The array has ended, and another may take its slot.
    pub fn forget(&mut self, slot: usize) {
        let pages = self.pages.get_mut(slot).into_iter().flatten().flatten();
        pages.for_each(|page| page.iter_mut().for_each(SmallVec::clear));
        self.order.forget(slot);
    }

    pub fn note(
        &mut self,
        (slot, offset, size): (usize, u64, u64),
        item: u32,
        site: usize,
        action: Action,
    ) {
        let end = offset + size;
        for word in offset / WORD..end.div_ceil(WORD) {
            let (first, last) = (offset.saturating_sub(word * WORD), (end - word * WORD).min(WORD));
            let bytes = (1 << last) - (1 << first);
            let access = Access {
                time: self.order.now(),
                site: site as u32,
                item: item as u16,
                bytes,
                action,
            };
            let history = history(&mut self.pages, slot, word as usize);
            for earlier in history.iter().filter(|earlier| earlier.conflicts_with(access)) {
                if self.order.is_plainly_before(earlier, access.item) {
                    continue;
                }
                let pair = [earlier.site.min(access.site), earlier.site.max(access.site)];
                if self.pairs.len() < MOST_RACES
                    && !self.pairs.contains(&pair)
                    && !self.order.is_released_to(earlier, access.item)
                {
                    self.pairs.insert(pair);
                    let offset = word * WORD + u64::from((earlier.bytes & bytes).trailing_zeros());
                    self.fresh.push(Race { accesses: [*earlier, access], slot, offset, size });
                }
            }
            remember(history, access, &self.order, self.most_readers);
        }
    }

    pub fn last_write(&mut self, slot: usize, offset: u64) -> Option<Access> {
        let history = history(&mut self.pages, slot, (offset / WORD) as usize);
        let wrote = |access: &&Access| {
            matches!(access.action, Action::Write | Action::AtomicWrite)
                && access.bytes >> (offset % WORD) & 1 == 1
        };
        history.iter().rfind(wrote).copied()
    }
}

fn history(pages: &mut Vec<Vec<Option<Page>>>, slot: usize, word: usize) -> &mut History {
    fn grown<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
        if index >= list.len() {
            list.resize_with(index + 1, T::default);
        }
        &mut list[index]
    }
    let page = grown(grown(pages, slot), word / PAGE_WORDS);
    &mut page.get_or_insert_with(|| Box::new(std::array::from_fn(|_| History::new())))
        [word % PAGE_WORDS]
}

/// An access stands in for those that are ordered before it, which need no longer be kept.
fn remember(history: &mut History, access: Access, order: &Order, most_readers: usize) {
    if access.action == Action::Write {
        history.retain(|earlier| {
            earlier.bytes &= !access.bytes;
            earlier.bytes != 0
        });
        return history.push(access);
    }
    let mut readers = 0;
    for earlier in
        history.iter_mut().filter(|it| it.action != Action::Write && it.bytes == access.bytes)
    {
        readers += 1;
        if readers == most_readers || order.is_plainly_before(earlier, access.item) {
            return *earlier = access;
        }
    }
    history.push(access);
}

impl Access {
    fn conflicts_with(&self, other: Self) -> bool {
        self.bytes & other.bytes != 0
            && (self.action == Action::Write || other.action == Action::Write)
    }
}
