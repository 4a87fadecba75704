//! What to check, and within what limits.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::model::Action;
use crate::solver::{Solver, Z3};

/// As good as no limit, yet safe to add to the clock and to count in 32 bits of milliseconds.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// How loops are modelled when a property is checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Approach {
    /// The best model that is sound for each loop: coexecution, or else induction and unrolling.
    #[default]
    Auto,
    /// Coexecution alone. Where a loop is not coexecutable, the verdict is unknown.
    Coexecution,
    /// An order on any number of iterations, and a store between each two.
    Sequential,
    /// At most this many iterations, rows of a type and values. It can refute but never prove.
    Unroll(u32),
}

/// Settings for checking a spec. The default checks everything.
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) timeout: Duration,
    pub(crate) actions: Vec<String>,
    pub(crate) properties: Vec<String>,
    pub(crate) all: bool,
    pub(crate) approach: Approach,
    pub(crate) seed: u32,
    pub(crate) shortcuts: bool,
    pub(crate) emit_smt: Option<PathBuf>,
    pub(crate) cache: Option<PathBuf>,
    pub(crate) sample: Option<Duration>,
    /// A limit for each check that, unlike the time, is the same on any machine: in Z3's resource
    /// units, and a unit for each byte of a query.
    pub(crate) work: u64,
    pub(crate) solver: Arc<dyn SharedSolver>,
}

/// A solver that options can hold, and still be printed and shared between threads.
pub trait SharedSolver: Solver + fmt::Debug + Send + Sync + RefUnwindSafe {}

impl<S: Solver + fmt::Debug + Send + Sync + RefUnwindSafe> SharedSolver for S {}

impl Default for Options {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(10),
            actions: Vec::new(),
            properties: Vec::new(),
            all: false,
            approach: Approach::Auto,
            seed: 0,
            shortcuts: true,
            emit_smt: None,
            cache: None,
            sample: None,
            work: u64::MAX,
            solver: Arc::new(Z3),
        }
    }
}

impl Options {
    /// Limits the time for each check and each loop. The default is ten seconds.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout.min(LONGEST_TIMEOUT);
        self
    }

    /// Selects an action by its exact name. With none selected, all are checked but those that
    /// are `on_demand`.
    #[must_use]
    pub fn action(mut self, name: impl Into<String>) -> Self {
        self.actions.push(crate::syntax::normalized(&name.into()));
        self
    }

    /// Selects a property by its exact name. With none selected, all are checked.
    #[must_use]
    pub fn property(mut self, name: impl Into<String>) -> Self {
        self.properties
            .push(crate::syntax::normalized(&name.into()));
        self
    }

    /// Also lists the checks that an action can't affect, which are otherwise only counted.
    #[must_use]
    pub fn all(mut self, all: bool) -> Self {
        self.all = all;
        self
    }

    /// Chooses how loops are modelled. The default, [`Approach::Auto`], decides the most.
    #[must_use]
    pub fn approach(mut self, approach: Approach) -> Self {
        self.approach = approach;
        self
    }

    /// Seeds Z3's heuristics. Another seed may decide an unknown, and never reverses a verdict.
    #[must_use]
    pub fn seed(mut self, seed: u32) -> Self {
        self.seed = seed;
        self
    }

    /// With `false`, every rule is a query about all of every action, which assumes every rule.
    /// That is far slower and never reverses a verdict, so it serves to measure or cross-check.
    #[must_use]
    pub fn shortcuts(mut self, shortcuts: bool) -> Self {
        self.shortcuts = shortcuts;
        self
    }

    /// Writes each solver query into this folder as SMT-LIB, creating the folder if need be.
    #[must_use]
    pub fn emit_smt(mut self, folder: impl Into<PathBuf>) -> Self {
        self.emit_smt = Some(folder.into());
        self
    }

    /// Keeps verdicts in this folder, so that an unchanged check is not solved again. A proof from it
    /// is trusted, so nobody should be able to write there who can't change the spec.
    #[must_use]
    pub fn cache(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cache = Some(folder.into());
        self
    }

    /// Has [`Spec::compare`](crate::Spec::compare) take the checks in a random order, drawn from the
    /// seed, and start none after this time once it has a row.
    #[must_use]
    pub fn sample(mut self, time: Duration) -> Self {
        self.sample = Some(time);
        self
    }

    /// When a check that starts now must end.
    pub(crate) fn deadline(&self) -> Instant {
        Instant::now() + self.timeout
    }

    pub(crate) fn selects_action(&self, action: &Action) -> bool {
        self.selects_action_named(&action.name, action.on_demand)
    }

    pub(crate) fn selects_action_named(&self, name: &str, on_demand: bool) -> bool {
        selects(&self.actions, name) && !(on_demand && self.actions.is_empty())
    }

    pub(crate) fn selects_property(&self, name: &str) -> bool {
        selects(&self.properties, name)
    }
}

fn selects(names: &[String], name: &str) -> bool {
    names.is_empty() || names.iter().any(|selected| selected == name)
}
