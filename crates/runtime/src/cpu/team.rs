//! Threads that outlive a launch and help with it. The launching thread works too, and does not
//! wait for a helper that has not started, so a small launch costs little more than a call.

use crate::device::lock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Arrays are in scratch memory, so this is only for what a long kernel spills.
const STACK_BYTES: usize = 8 << 20;
/// How long a thread looks for more work before it sleeps. Waking it takes about as long.
const VIGIL: Duration = Duration::from_micros(50);

/// It is given the number of the thread, 0 for the one that launches.
type Work<'a> = &'a (dyn Fn(usize) + Sync);

pub(super) struct Team {
    threads: usize,
    /// Held by the thread whose work is on offer.
    helpers: Mutex<Helpers>,
}

struct Helpers {
    shared: Arc<Shared>,
    handles: Vec<JoinHandle<()>>,
    /// The child of a fork has none of its parent's threads.
    forks: usize,
}

/// How many forks led to this process. Asking for its id instead would cost each launch a system call.
static FORKS: AtomicUsize = AtomicUsize::new(0);

fn count_forks() {
    #[cfg(unix)]
    {
        extern "C" fn in_the_child() {
            FORKS.fetch_add(1, Ordering::Relaxed);
        }
        static REGISTERED: std::sync::Once = std::sync::Once::new();
        REGISTERED.call_once(|| {
            // SAFETY: the handler only adds to an atomic, which is allowed after a fork.
            unsafe { libc::pthread_atfork(None, None, Some(in_the_child)) };
        });
    }
}

#[derive(Default)]
struct Shared {
    board: Mutex<Board>,
    /// Counts the offers. It changes only under the lock, as `working` rises.
    offers: AtomicU64,
    working: AtomicUsize,
    offered: Condvar,
    finished: Condvar,
}

#[derive(Default)]
struct Board {
    work: Option<Work<'static>>,
    sleepers: usize,
    leader_sleeps: bool,
    is_closed: bool,
}

/// Whether `is_done` came true soon.
fn spin_until(is_done: impl Fn() -> bool) -> bool {
    let mut start = None;
    while !is_done() {
        if start.get_or_insert_with(Instant::now).elapsed() > VIGIL {
            return false;
        }
        std::hint::spin_loop();
    }
    true
}

impl Helpers {
    fn new(threads: usize) -> std::io::Result<Self> {
        count_forks();
        let forks = FORKS.load(Ordering::Relaxed);
        let mut helpers = Self { shared: Arc::default(), handles: Vec::new(), forks };
        for number in 1..threads {
            let (shared, builder) = (helpers.shared.clone(), std::thread::Builder::new());
            let handle = builder.stack_size(STACK_BYTES).spawn(move || shared.help(number))?;
            helpers.handles.push(handle);
        }
        Ok(helpers)
    }

    fn are_ours(&self) -> bool {
        self.forks == FORKS.load(Ordering::Relaxed)
    }
}

impl Team {
    pub fn new(threads: usize) -> std::io::Result<Self> {
        Ok(Self { threads, helpers: Mutex::new(Helpers::new(threads)?) })
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Calls `work` on this thread, and on each helper that is free before that call returns.
    pub fn run(&self, work: Work) {
        let Ok(mut helpers) = self.helpers.try_lock() else { return work(0) };
        if !helpers.are_ours() {
            let Ok(fresh) = Helpers::new(self.threads) else { return work(0) };
            *helpers = fresh;
        }
        // SAFETY: only the lifetime changes. The offer is withdrawn, and every helper that took it
        // has finished, before this function returns or unwinds.
        let offered = unsafe { std::mem::transmute::<Work, Work<'static>>(work) };
        let _offer = helpers.shared.offer(offered);
        work(0);
    }
}

/// Withdraws the work when dropped, and waits for the helpers.
struct Offer<'a>(&'a Shared);

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        let Self(shared) = self;
        lock(&shared.board).work = None;
        let is_finished = || shared.working.load(Ordering::Acquire) == 0;
        if !spin_until(is_finished) {
            let mut board = lock(&shared.board);
            board.leader_sleeps = true;
            let woken = shared.finished.wait_while(board, |_| !is_finished());
            woken.unwrap_or_else(PoisonError::into_inner).leader_sleeps = false;
        }
    }
}

impl Shared {
    fn offer(&self, work: Work<'static>) -> Offer<'_> {
        self.announce(|board| board.work = Some(work));
        Offer(self)
    }

    fn announce(&self, change: impl FnOnce(&mut Board)) {
        let mut board = lock(&self.board);
        change(&mut board);
        self.offers.fetch_add(1, Ordering::Relaxed);
        let has_sleepers = std::mem::take(&mut board.sleepers) > 0;
        drop(board);
        if has_sleepers {
            self.offered.notify_all();
        }
    }

    fn help(&self, number: usize) {
        let mut seen = 0;
        loop {
            let has_news = |seen| self.offers.load(Ordering::Relaxed) != seen;
            spin_until(|| has_news(seen));
            let mut board = lock(&self.board);
            while !has_news(seen) {
                board.sleepers += 1;
                board = self.offered.wait(board).unwrap_or_else(PoisonError::into_inner);
            }
            seen = self.offers.load(Ordering::Relaxed);
            if board.is_closed {
                return;
            }
            let Some(work) = board.work else { continue };
            self.working.fetch_add(1, Ordering::Relaxed);
            drop(board);
            work(number);
            if self.working.fetch_sub(1, Ordering::Release) == 1 && lock(&self.board).leader_sleeps
            {
                self.finished.notify_one();
            }
        }
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        if !self.are_ours() {
            return self.handles.drain(..).for_each(std::mem::forget);
        }
        self.shared.announce(|board| board.is_closed = true);
        self.handles.drain(..).for_each(|helper| _ = helper.join());
    }
}
