//! Runs the work on any number of specs from one queue, and gathers it in source order.
//!
//! Each task fills a slot of its own, so the report doesn't depend on which thread ran what.

mod action_work;
mod queue;
mod shard;
mod spec_work;

use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

pub use shard::{ParseShardError, Shard};

use super::{Options, SpecContext};
use crate::findings::{Scope, SpecReport};
use crate::model::Model;
use crate::source::{Diagnostics, STACK_BYTES, on_deep_stack};
use queue::Queue;
use shard::Sharder;
use spec_work::SpecWork;

/// How often a watcher is shown the progress.
const TICK: Duration = Duration::from_millis(50);

/// How the work is shared out.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub scope: Scope,
    pub jobs: NonZeroUsize,
    pub shard: Shard,
}

/// A run that is under way.
pub struct Progress<'a> {
    specs: Vec<SpecWork<'a>>,
    done: AtomicUsize,
    total: usize,
}

/// Tasks are taken in this order, which is that of the report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    spec: usize,
    step: Step,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Rules,
    Action(usize, Stage),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Loops,
    Part(usize),
}

/// One result for each spec.
pub fn run(
    specs: &[(&Model, &Options)],
    schedule: Schedule,
    watch: impl FnMut(&Progress) + Send,
) -> Vec<Result<SpecReport, Diagnostics>> {
    // A query's file is numbered, and named after the check that first needs it.
    let emits = specs.iter().any(|(_, options)| options.emit_smt.is_some());
    let jobs = if emits { 1 } else { schedule.jobs.get() };
    let work = || {
        let context = |&(model, options)| SpecContext::new(model, options);
        let contexts: Vec<_> = specs.iter().map(context).collect();
        let progress = Progress::new(&contexts, schedule);
        progress.complete(jobs, watch);
        Ok(progress.findings())
    };
    match specs.first() {
        Some((model, _)) => {
            on_deep_stack(model.path(), work).unwrap_or_else(|error| vec![Err(error); specs.len()])
        }
        None => Vec::new(),
    }
}

/// Whether the options select a check, affected or not, in any shard.
pub fn selects_a_check(model: &Model, options: &Options) -> Result<bool, Diagnostics> {
    on_deep_stack(model.path(), || {
        let spec = SpecContext::new(model, options);
        let selected = spec_work::selected(&spec, Scope::Check);
        Ok(selected
            .iter()
            .any(|(_, properties)| !properties.is_empty()))
    })
}

impl<'a> Progress<'a> {
    /// How many steps are finished. A step is a check, an action's loops, or a search for warnings.
    pub fn done(&self) -> usize {
        self.done.load(Ordering::Relaxed)
    }

    /// How many steps there are.
    pub fn total(&self) -> usize {
        self.total
    }

    /// What is known of each spec by now. A check or a loop that is not yet decided is unknown,
    /// for the reason `interrupted`, and warnings may be missing.
    pub fn findings(&self) -> Vec<Result<SpecReport, Diagnostics>> {
        self.specs.iter().map(SpecWork::report).collect()
    }

    fn new(contexts: &'a [SpecContext<'a>], schedule: Schedule) -> Self {
        let mut sharder = Sharder::new(schedule.shard);
        let work = |spec| SpecWork::new(spec, schedule.scope, &mut sharder);
        let specs: Vec<_> = contexts.iter().map(work).collect();
        let actions = specs.iter().flat_map(|spec| &spec.actions);
        Self {
            total: specs.len() + actions.map(|action| 1 + action.parts()).sum::<usize>(),
            done: AtomicUsize::new(0),
            specs,
        }
    }

    fn complete(&self, jobs: usize, mut watch: impl FnMut(&Progress)) {
        let queue = Queue::new(self.specs.iter().enumerate().flat_map(|(spec, work)| {
            let loops = (0..work.actions.len()).map(|action| Step::Action(action, Stage::Loops));
            (loops.chain([Step::Rules])).map(move |step| Task { spec, step })
        }));
        let serve = || queue.serve(|task| self.perform(task));
        thread::scope(|scope| {
            let builder = || thread::Builder::new().stack_size(STACK_BYTES);
            // Where the system refuses a thread, those that it gave do the work, or this one.
            let workers: Vec<_> = (0..jobs.min(self.total))
                .map_while(|_| builder().spawn_scoped(scope, serve).ok())
                .collect();
            if workers.is_empty() {
                serve();
            }
            while !queue.finishes_within(TICK) {
                watch(self);
            }
            for worker in workers {
                worker.join().unwrap_or_else(|cause| resume_unwind(cause));
            }
        });
    }

    /// Gives the tasks that waited for this one.
    fn perform(&self, Task { spec, step }: Task) -> Vec<Task> {
        let work = &self.specs[spec];
        let mut next = Vec::new();
        match step {
            Step::Rules => work.check_rules(),
            Step::Action(action, Stage::Loops) => {
                if !work.has_failed() {
                    work.actions[action].decide_loops();
                }
                let parts = (0..work.actions[action].parts()).map(Stage::Part);
                let steps = parts.map(|part| Step::Action(action, part));
                next.extend(steps.map(|step| Task { spec, step }));
            }
            Step::Action(..) if work.has_failed() => {}
            Step::Action(action, Stage::Part(index)) => work.actions[action].run_part(index),
        }
        self.done.fetch_add(1, Ordering::Relaxed);
        next
    }
}
