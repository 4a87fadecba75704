//! Deciding many specs at once, on all cores.

use std::num::NonZeroUsize;
use std::thread;
use std::time::Duration;

use super::Spec;
use crate::findings::{Scope, SpecReport};
use crate::solver;
use crate::source::Diagnostics;
use crate::verify::driver::{self, Schedule};
use crate::verify::{Options, Progress, Shard};

/// Specs that are decided in parallel. The findings don't depend on the number of jobs.
///
/// ```
/// use coexec::findings::Scope;
/// use coexec::{Batch, Options, Spec};
///
/// let forum = Spec::load("specs/forum.yaml")?;
/// let batch = Batch::new(Scope::Check).spec(&forum, Options::default());
/// assert_eq!(batch.run(|_| {}).remove(0)?, forum.check(&Options::default())?);
/// # Ok::<(), coexec::Diagnostics>(())
/// ```
#[derive(Clone, Debug)]
pub struct Batch<'a> {
    specs: Vec<(&'a Spec, Options)>,
    schedule: Schedule,
}

impl<'a> Batch<'a> {
    /// An empty batch, with a job for each core.
    pub fn new(scope: Scope) -> Self {
        let schedule = Schedule {
            scope,
            jobs: thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            shard: Shard::default(),
            budget: None,
        };
        let specs = Vec::new();
        Self { specs, schedule }
    }

    /// Adds a spec.
    #[must_use]
    pub fn spec(mut self, spec: &'a Spec, options: Options) -> Self {
        self.specs.push((spec, options));
        self
    }

    /// Sets how many checks run at once. With [`Options::emit_smt`] they run one by one.
    #[must_use]
    pub fn jobs(mut self, jobs: NonZeroUsize) -> Self {
        self.schedule.jobs = jobs;
        self
    }

    /// Decides only one part. Given the same specs and options, each finding is in just one shard.
    #[must_use]
    pub fn shard(mut self, shard: Shard) -> Self {
        self.schedule.shard = shard;
        self
    }

    /// Limits the time for the whole run. What is not decided by then is unknown.
    #[must_use]
    pub fn budget(mut self, budget: Duration) -> Self {
        self.schedule.budget = Some(budget);
        self
    }

    /// Whether the options leave nothing to check, in any shard.
    pub fn selects_no_check(&self) -> bool {
        self.specs.iter().all(|(spec, options)| {
            matches!(driver::selects_a_check(&spec.model, options), Ok(false))
        })
    }

    /// Gives each spec's findings, or its errors as for [`Spec::check`], in the order added.
    /// Meanwhile it calls `watch` several times a second.
    pub fn run(&self, watch: impl FnMut(&Progress) + Send) -> Vec<Result<SpecReport, Diagnostics>> {
        let specs = self.specs.iter();
        let models: Vec<_> = specs.map(|(spec, how)| (&spec.model, how)).collect();
        driver::run(&models, self.schedule, watch)
    }
}

/// How much this process has used Z3.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SolverUsage {
    /// Summed over all jobs.
    pub time: Duration,
    pub queries: u64,
}

impl SolverUsage {
    /// The total of the queries that have ended.
    pub fn so_far() -> Self {
        let usage = solver::usage();
        Self {
            time: usage.time,
            queries: usage.queries,
        }
    }
}
