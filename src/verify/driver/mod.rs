//! Runs the work on any number of specs from one queue, and gathers it in source order.
//!
//! Each task fills a slot of its own, so the report doesn't depend on which thread ran what.

mod action_work;
mod loop_work;
mod queue;
mod shard;
mod spec_work;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

pub use shard::{ParseShardError, Shard};

use super::{Options, SpecContext};
use crate::cache::Folder;
use crate::findings::{Scope, SpecReport};
use crate::model::Model;
use crate::source::{Diagnostics, STACK_BYTES, on_deep_stack};
use action_work::ActionWork;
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
    /// For the whole run.
    pub budget: Option<Duration>,
}

/// A run that is under way.
pub struct Progress<'a> {
    specs: Vec<SpecWork<'a>>,
    done: AtomicUsize,
    total: usize,
}

/// Tasks are taken in this order: all that is cheap first, so that a run that is cut short has most
/// of its answers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    expense: Expense,
    stage: Stage,
    spec: usize,
    action: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Expense {
    /// The rules, and the cheap attempts on short actions.
    Low,
    /// A sweep of a long action, by its rank and then the action's weight.
    Middling(usize, usize),
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Rules,
    /// One of the attempts on all of an action's checks.
    Sweep(usize),
    /// The actions take turns, so that a hard one holds up no other.
    Brief {
        turn: usize,
        check: usize,
    },
    Thorough {
        turn: usize,
        check: usize,
    },
    Loops,
    Lint(usize),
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
    let end = (schedule.budget).and_then(|budget| Instant::now().checked_add(budget));
    let work = || {
        let context = |&(model, options)| SpecContext::new(model, options).ending_at(end);
        let contexts: Vec<_> = specs.iter().map(context).collect();
        let progress = Progress::new(&contexts, schedule);
        progress.complete(jobs, watch);
        let caches = contexts.iter().filter_map(|spec| Some(spec.cache()?.0.0));
        BTreeSet::from_iter(caches)
            .into_iter()
            .for_each(|path| Folder(path).prune());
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
    /// for the reason `interrupted` unless the budget has ended, and warnings may be missing.
    pub fn findings(&self) -> Vec<Result<SpecReport, Diagnostics>> {
        self.specs.iter().map(SpecWork::report).collect()
    }

    fn new(contexts: &'a [SpecContext<'a>], schedule: Schedule) -> Self {
        let mut sharder = Sharder::new(schedule.shard);
        let work = |spec| SpecWork::new(spec, schedule.scope, &mut sharder);
        let specs: Vec<_> = contexts.iter().map(work).collect();
        let actions = specs.iter().flat_map(|spec| &spec.actions);
        let steps = |action: &ActionWork| 1 + action.checks() + action.lints();
        Self {
            total: specs.len() + actions.map(steps).sum::<usize>(),
            done: AtomicUsize::new(0),
            specs,
        }
    }

    fn complete(&self, jobs: usize, mut watch: impl FnMut(&Progress)) {
        let queue = Queue::new(self.specs.iter().enumerate().flat_map(|(spec, work)| {
            let begins = (0..work.actions.len()).map(|action| (Stage::Sweep(0), action));
            (begins.chain([(Stage::Rules, 0)]))
                .map(move |(stage, action)| self.task(stage, spec, action))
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
    fn perform(&self, task: Task) -> Vec<Task> {
        let spec = &self.specs[task.spec];
        let (finished, next) = match task.stage {
            Stage::Rules => {
                spec.check_rules();
                (1, Vec::new())
            }
            _ if spec.is_over() => (0, Vec::new()),
            stage => {
                let work = &spec.actions[task.action];
                let started = Instant::now();
                let advanced = advance(work, stage);
                work.save();
                tracing::debug!(action = work.name(), ?stage, took = ?started.elapsed(), "task");
                advanced
            }
        };
        self.done.fetch_add(finished, Ordering::Relaxed);
        Vec::from_iter(
            next.into_iter()
                .map(|stage| self.task(stage, task.spec, task.action)),
        )
    }

    fn task(&self, stage: Stage, spec: usize, action: usize) -> Task {
        let weight = (self.specs[spec].actions.get(action)).and_then(ActionWork::weight_if_long);
        let expense = match (stage, weight) {
            (Stage::Rules, _) | (Stage::Sweep(_) | Stage::Brief { .. }, None) => Expense::Low,
            (Stage::Sweep(rank), Some(weight)) => Expense::Middling(rank, weight),
            _ => Expense::High,
        };
        Task {
            expense,
            stage,
            spec,
            action,
        }
    }
}

/// Gives how many steps the stage has finished, and the stages that follow it.
fn advance(work: &ActionWork, stage: Stage) -> (usize, Vec<Stage>) {
    match stage {
        Stage::Rules => {}
        Stage::Sweep(rank) => {
            let open = work.open().len();
            return match work.sweep(rank) {
                true => (open - work.open().len(), vec![Stage::Sweep(rank + 1)]),
                false => follow_up(work, open),
            };
        }
        Stage::Brief { turn, check } => {
            work.try_briefly(check);
            if !work.is_decided(check) {
                return (0, vec![Stage::Thorough { turn, check }]);
            }
        }
        Stage::Thorough { check, .. } => work.finish_check(check),
        Stage::Loops => work.report_on_loops(),
        Stage::Lint(index) => work.run_lint(index),
    }
    (1, Vec::new())
}

/// After an action's last sweep, before which so many of its checks were `open`.
fn follow_up(work: &ActionWork, open: usize) -> (usize, Vec<Stage>) {
    let brief =
        (work.open().into_iter().enumerate()).map(|(turn, check)| Stage::Brief { turn, check });
    let mut next = Vec::from_iter(brief.chain(work.has_open_loops().then_some(Stage::Loops)));
    let finished = 1 + open - next.len();
    next.extend((0..work.lints()).map(Stage::Lint));
    (finished, next)
}
