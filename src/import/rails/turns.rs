//! Lets threads share some state, in an order that doesn't depend on how fast each is.
//!
//! Each has a clock that counts its own work, and gets its turn only once the others' clocks have
//! passed its own. This is the method of Olszewski, Ansel and Amarasinghe's Kendo (ASPLOS 2009).

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The time of one that holds up no other.
const RESTING: u64 = u64::MAX;
const PAUSE: Duration = Duration::from_micros(100);

#[derive(Default)]
struct Clock {
    time: AtomicU64,
    /// What it has been put forward by, while it rested.
    lead: AtomicU64,
    has_left: AtomicBool,
}

struct Table<T> {
    clocks: Vec<Clock>,
    /// How often all have rested at once.
    round: AtomicU64,
    shared: Mutex<T>,
}

pub struct Seat<T> {
    table: Arc<Table<T>>,
    pub number: usize,
}

/// The first, and so many others.
pub fn seats<T>(others: usize, shared: T) -> (Seat<T>, Vec<Seat<T>>) {
    let table = Arc::new(Table {
        clocks: (0..=others).map(|_| Clock::default()).collect(),
        round: AtomicU64::new(0),
        shared: Mutex::new(shared),
    });
    let seat = |number| Seat {
        table: Arc::clone(&table),
        number,
    };
    (seat(0), (1..=others).map(seat).collect())
}

impl Clock {
    fn set(&self, work: u64) -> u64 {
        let time = work + self.lead.load(SeqCst);
        self.time.store(time, SeqCst);
        time
    }
}

impl<T: 'static> Seat<T> {
    pub fn count(&self) -> usize {
        self.table.clocks.len()
    }

    fn own(&self) -> &Clock {
        &self.table.clocks[self.number]
    }

    fn others(&self) -> impl Iterator<Item = (usize, &Clock)> {
        let all = self.table.clocks.iter().enumerate();
        all.filter(|it| it.0 != self.number && !it.1.has_left.load(SeqCst))
    }

    /// To be told the work so far between turns, so that the others need not wait for the next.
    pub fn pace(&self) -> impl Fn(u64) + use<T> {
        let (table, number) = (Arc::clone(&self.table), self.number);
        move |work| _ = table.clocks[number].set(work)
    }

    /// The turn lasts until its clock is next set.
    pub fn turn(&self, work: u64) -> MutexGuard<'_, T> {
        let own = (self.own().set(work), self.number);
        while self
            .others()
            .any(|(number, it)| (it.time.load(SeqCst), number) < own)
        {
            std::thread::sleep(PAUSE);
        }
        self.table
            .shared
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// For one whose turn it is. Those that rest go on from its time.
    pub fn wake_others(&self) {
        let now = self.own().time.load(SeqCst);
        for (_, clock) in self.others() {
            _ = clock.time.compare_exchange(RESTING, now, SeqCst, SeqCst);
        }
    }

    /// Ends its turn, and waits to be woken. Gives false if all have come to rest instead.
    pub fn rest(&self) -> bool {
        let (own, round) = (self.own(), self.table.round.load(SeqCst));
        let are_others_resting = || self.others().all(|it| it.1.time.load(SeqCst) == RESTING);
        if are_others_resting() {
            self.table.round.fetch_add(1, SeqCst);
            self.wake_others();
            return false;
        }
        let before = own.time.swap(RESTING, SeqCst);
        while own.time.load(SeqCst) == RESTING {
            if self.others().next().is_none() {
                _ = own.time.compare_exchange(RESTING, before, SeqCst, SeqCst);
            }
            std::thread::sleep(PAUSE);
        }
        own.lead.fetch_add(own.time.load(SeqCst) - before, SeqCst);
        self.table.round.load(SeqCst) == round
    }
}

impl<T> Drop for Seat<T> {
    fn drop(&mut self) {
        self.table.clocks[self.number].has_left.store(true, SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use std::thread::{scope, sleep};
    use std::time::Duration;

    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::{Seat, seats};

    #[derive(Default)]
    struct Chores {
        /// Each makes two that are half as large.
        due: Vec<u64>,
        log: Vec<(usize, u64)>,
    }

    fn work(seat: Seat<Chores>, seed: u64) -> Vec<(usize, u64)> {
        let (mut random, mut clock, mut made) = (Pcg64Mcg::seed_from_u64(seed), 0, Vec::new());
        loop {
            let mut chores = seat.turn(clock);
            if !made.is_empty() {
                chores.due.append(&mut made);
                seat.wake_others();
            }
            let Some(size) = chores.due.pop() else {
                drop(chores);
                if seat.rest() {
                    continue;
                }
                return seat.turn(clock).log.clone();
            };
            chores.log.push((seat.number, size));
            drop(chores);
            sleep(Duration::from_micros(random.random_range(0..400)));
            clock += size;
            made.extend([size / 2, size / 3].into_iter().filter(|&it| it > 0));
        }
    }

    #[test]
    fn who_does_what_is_the_same_however_fast_each_is() {
        let log = |seed: u64| {
            let (first, others) = seats(
                1,
                Chores {
                    due: vec![40],
                    ..Chores::default()
                },
            );
            scope(|scope| {
                for seat in others {
                    scope.spawn(move || work(seat, !seed));
                }
                work(first, seed)
            })
        };
        let first = log(0);
        assert!(
            [0, 1]
                .iter()
                .all(|&number| first.iter().any(|it| it.0 == number))
        );
        (1..8).for_each(|seed| assert_eq!(log(seed), first, "seed {seed}"));
    }
}
