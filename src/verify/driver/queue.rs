//! Tasks that any number of threads take in order, and that can make more tasks ready.

use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

pub struct Queue<T> {
    state: Mutex<State<T>>,
    /// For idle threads: there is a task to take, or there will be no more.
    stirred: Condvar,
    finished: Condvar,
}

struct State<T> {
    ready: BTreeSet<T>,
    running: usize,
    /// A task has panicked, so the rest are dropped.
    is_broken: bool,
}

impl<T> State<T> {
    fn is_finished(&self) -> bool {
        self.is_broken || (self.ready.is_empty() && self.running == 0)
    }
}

/// Ends a task even if it panics, so that no thread waits for it for ever.
struct Running<'a, T: Ord> {
    queue: &'a Queue<T>,
    next: Vec<T>,
}

impl<T: Ord> Drop for Running<'_, T> {
    fn drop(&mut self) {
        let mut state = self.queue.state();
        state.running -= 1;
        state.is_broken |= thread::panicking();
        state.ready.extend(self.next.drain(..));
        self.queue.stirred.notify_all();
        if state.is_finished() {
            self.queue.finished.notify_all();
        }
    }
}

impl<T: Ord> Queue<T> {
    pub fn new(ready: impl IntoIterator<Item = T>) -> Self {
        Self {
            state: Mutex::new(State {
                ready: ready.into_iter().collect(),
                running: 0,
                is_broken: false,
            }),
            stirred: Condvar::new(),
            finished: Condvar::new(),
        }
    }

    /// Takes the least task that is ready, again and again. `run` gives those that waited for it.
    pub fn serve(&self, run: impl Fn(T) -> Vec<T>) {
        while let Some(task) = self.take() {
            let mut running = Running {
                queue: self,
                next: Vec::new(),
            };
            running.next = run(task);
        }
    }

    pub fn finishes_within(&self, time: Duration) -> bool {
        let waited = (self.finished).wait_timeout_while(self.state(), time, |s| !s.is_finished());
        let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.is_finished()
    }

    fn take(&self) -> Option<T> {
        let is_idle = |state: &mut State<T>| state.ready.is_empty() && !state.is_finished();
        let waited = self.stirred.wait_while(self.state(), is_idle);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        let task = state.ready.pop_first().filter(|_| !state.is_broken)?;
        state.running += 1;
        Some(task)
    }

    fn state(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_task_made_ready_goes_before_greater_ones() {
        let (queue, order) = (Queue::new([20, 10]), Mutex::new(Vec::new()));
        queue.serve(|task| {
            order.lock().unwrap().push(task);
            Vec::from_iter((task % 10 == 0).then_some(task + 1))
        });
        assert_eq!(*order.lock().unwrap(), [10, 11, 20, 21]);
    }

    #[test]
    fn an_idle_thread_stays_for_tasks_that_are_not_yet_ready() {
        let (queue, together) = (Queue::new([0]), Barrier::new(2));
        let run = |task| match task {
            0 => vec![1, 2],
            _ => {
                together.wait();
                Vec::new()
            }
        };
        thread::scope(|scope| {
            scope.spawn(|| queue.serve(run));
            queue.serve(run);
        });
        assert!(queue.finishes_within(Duration::ZERO));
    }

    #[test]
    fn a_panic_ends_the_queue() {
        let queue = Queue::new([0, 1]);
        let crash = || queue.serve(|task| panic!("task {task} ran"));
        assert!(thread::scope(|scope| scope.spawn(crash).join().is_err()));
        assert!(thread::scope(|scope| scope.spawn(crash).join().is_ok()));
        assert!(queue.finishes_within(Duration::ZERO));
    }
}
