//! Which accesses of a launch are ordered before an item's next one.
//!
//! Time moves on at each wait. Barriers need only a number for the group and one for each pair of
//! lanes. A release is a node in a graph, which points to what its item had acquired, and which is
//! searched only when nothing simpler orders two accesses.

use super::Access;
use brilgpu_ir::Op;
use brilgpu_ir::opcode::{Order as MemoryOrder, Scope};
use rustc_hash::FxHashMap;

/// An index into the graph. 0 is a node that tells nothing.
type Knowledge = usize;

#[derive(Default)]
struct Node {
    time: u64,
    /// What the releasing item could vouch for by itself, unless this only joins its parents.
    release: Option<Release>,
    parents: [Knowledge; 2],
    /// The latest access that a search from here has found: its item and time.
    found: Option<(u16, u64)>,
    last_search: u64,
}

struct Release {
    item: u16,
    group_start: u64,
    barrier: u64,
    lanes: Box<[u64]>,
}

/// What has been released, to the items of one group and to all.
#[derive(Clone, Copy, Default, PartialEq)]
struct Scoped {
    group: Knowledge,
    device: Knowledge,
}

#[derive(Clone, Default)]
struct Item {
    acquired: Knowledge,
    /// What its last fence would release, and what its next would acquire.
    fenced: Scoped,
    pending: Scoped,
    /// For each lane of its subgroup, the time before which that lane's accesses are ordered.
    lanes: Vec<u64>,
}

#[derive(Default)]
pub struct Order {
    now: u64,
    group_starts: Vec<u64>,
    group_start: u64,
    /// The group's last barrier, or its start.
    barrier: u64,
    subgroup_size: usize,
    group_size: usize,
    /// Empty until one has more to tell than barriers do.
    items: Vec<Item>,
    /// By slot and offset: what an atomic there would acquire, and the start of the group that wrote.
    places: FxHashMap<usize, FxHashMap<u64, (Scoped, u64)>>,
    graph: Vec<Node>,
    searches: u64,
}

impl Order {
    pub fn new(group_size: u64, subgroup_size: u64) -> Self {
        let (group_size, subgroup_size) = (group_size as usize, subgroup_size as usize);
        Self { group_size, subgroup_size, graph: vec![Node::default()], ..Self::default() }
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }

    pub fn group_at(&self, time: u64) -> u64 {
        self.group_starts.partition_point(|&start| start <= time) as u64 - 1
    }

    pub fn start_group(&mut self) {
        self.group_start = self.tick();
        self.barrier = self.group_start;
        self.group_starts.push(self.group_start);
        self.items.clear();
    }

    pub(super) fn forget(&mut self, slot: usize) {
        self.places.remove(&slot);
    }

    fn item(&mut self, item: usize) -> &mut Item {
        self.items.resize(self.group_size, Item::default());
        &mut self.items[item]
    }

    pub fn pass_barrier(&mut self) {
        self.barrier = self.tick();
        self.pool_knowledge(0..self.items.len());
    }

    pub fn pass_subgroup_barrier(&mut self, items: impl Iterator<Item = usize> + Clone) {
        let (now, mut lanes) = (self.tick(), vec![0; self.subgroup_size]);
        for item in items.clone() {
            lanes
                .iter_mut()
                .zip(&self.item(item).lanes)
                .for_each(|(all, &own)| *all = own.max(*all));
            lanes[item % self.subgroup_size] = now;
        }
        items.clone().for_each(|item| self.items[item].lanes.clone_from(&lanes));
        self.pool_knowledge(items);
    }

    fn pool_knowledge(&mut self, items: impl Iterator<Item = usize> + Clone) {
        let mut known: Vec<_> = items.clone().map(|item| self.items[item].acquired).collect();
        known.sort_unstable();
        known.dedup();
        let all = known.into_iter().fold(0, |all, own| self.join(all, own));
        items.for_each(|item| self.items[item].acquired = all);
    }

    fn join(&mut self, first: Knowledge, second: Knowledge) -> Knowledge {
        let (older, newer) = (first.min(second), first.max(second));
        if older == 0 || older == newer || self.graph[newer].parents.contains(&older) {
            return newer;
        }
        self.graph.push(Node {
            time: self.graph[newer].time.max(self.graph[older].time),
            parents: [older, newer],
            ..Node::default()
        });
        self.graph.len() - 1
    }

    fn join_scoped(&mut self, first: Scoped, second: Scoped) -> Scoped {
        Scoped {
            group: self.join(first.group, second.group),
            device: self.join(first.device, second.device),
        }
    }

    fn release(&mut self, item: usize, scope: Scope) -> Scoped {
        let (time, Item { acquired, lanes, .. }) = (self.tick(), self.item(item).clone());
        let release = Release {
            item: item as u16,
            group_start: self.group_start,
            barrier: self.barrier,
            lanes: lanes.into(),
        };
        self.graph.push(Node {
            time,
            release: Some(release),
            parents: [acquired, 0],
            ..Node::default()
        });
        let node = self.graph.len() - 1;
        Scoped { group: node, device: if scope >= Scope::Device { node } else { 0 } }
    }

    fn acquire(&mut self, item: usize, offered: Scoped, scope: Scope) {
        let taken = if scope >= Scope::Device {
            self.join(offered.group, offered.device)
        } else {
            offered.group
        };
        let earlier = self.item(item).acquired;
        self.items[item].acquired = self.join(earlier, taken);
    }

    pub fn fence(&mut self, item: usize, op: Op) {
        if acquires(op) {
            let pending = self.item(item).pending;
            self.acquire(item, pending, op.scope);
        }
        if releases(op) {
            let released = self.release(item, op.scope);
            self.items[item].fenced =
                Scoped { device: released.device.max(self.items[item].fenced.device), ..released };
        }
    }

    fn offered_at(&self, (slot, offset): (usize, u64)) -> Scoped {
        match self.places.get(&slot).and_then(|places| places.get(&offset)) {
            Some(&(offered, group_start)) if group_start == self.group_start => offered,
            Some(&(offered, _)) => Scoped { group: 0, ..offered },
            None => Scoped::default(),
        }
    }

    pub fn read_atomically(&mut self, place: (usize, u64), item: usize, op: Op) {
        match self.offered_at(place) {
            offered if offered == Scoped::default() => {}
            offered if acquires(op) => self.acquire(item, offered, op.scope),
            offered => {
                let earlier = self.item(item).pending;
                self.items[item].pending = self.join_scoped(earlier, offered);
            }
        }
    }

    /// A write that also reads passes on what was released before it.
    pub fn write_atomically(&mut self, place: (usize, u64), item: usize, op: Op, also_reads: bool) {
        let (earlier, mut offered) = (
            self.offered_at(place),
            self.items.get(item).map(|own| own.fenced).unwrap_or_default(),
        );
        if releases(op) {
            let released = self.release(item, op.scope);
            offered = Scoped { device: released.device.max(offered.device), ..released };
        }
        if also_reads {
            offered = self.join_scoped(earlier, offered);
        }
        if offered != earlier {
            self.places.entry(place.0).or_default().insert(place.1, (offered, self.group_start));
        }
    }

    /// By the item's own order, or by a barrier.
    #[inline]
    pub(super) fn is_plainly_before(&self, earlier: &Access, item: u16) -> bool {
        let by_lanes = || {
            self.items
                .get(usize::from(item))
                .is_some_and(|own| self.lanes_have_met(&own.lanes, item, earlier))
        };
        earlier.time >= self.group_start
            && (earlier.item == item || earlier.time < self.barrier || by_lanes())
    }

    fn lanes_have_met(&self, lanes: &[u64], item: u16, earlier: &Access) -> bool {
        let (own, other, size) = (usize::from(item), usize::from(earlier.item), self.subgroup_size);
        !lanes.is_empty() && own / size == other / size && earlier.time < lanes[other % size]
    }

    pub(super) fn is_released_to(&mut self, earlier: &Access, item: u16) -> bool {
        let Some(root) = self.items.get(usize::from(item)).map(|own| own.acquired) else {
            return false;
        };
        let (mut work, wanted) = (vec![root], Some((earlier.item, earlier.time)));
        self.searches += 1;
        while let Some(index) = work.pop() {
            let node = &self.graph[index];
            if node.time <= earlier.time || node.last_search == self.searches {
                continue;
            }
            let vouches = |by: &Release| {
                earlier.time >= by.group_start
                    && (earlier.item == by.item
                        || earlier.time < by.barrier
                        || self.lanes_have_met(&by.lanes, by.item, earlier))
            };
            if node.found == wanted || node.release.as_ref().is_some_and(vouches) {
                self.graph[root].found = wanted;
                return true;
            }
            work.extend(node.parents);
            self.graph[index].last_search = self.searches;
        }
        false
    }
}

fn acquires(op: Op) -> bool {
    !matches!(op.order, MemoryOrder::Relaxed | MemoryOrder::Release)
}

fn releases(op: Op) -> bool {
    !matches!(op.order, MemoryOrder::Relaxed | MemoryOrder::Acquire)
}
