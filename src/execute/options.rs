//! The settings of a run or a replay.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::interpreter::Budget;

/// Settings for [`Spec::run`](crate::Spec::run) and [`Spec::replay`](crate::Spec::replay).
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    pub(super) store: Option<PathBuf>,
    pub(super) arguments: Vec<(String, String)>,
    pub(super) actions: Vec<String>,
    pub(super) properties: Vec<String>,
    pub(super) seed: Option<u64>,
    pub(super) coexecute: bool,
    timeout: Option<Duration>,
}

impl RunOptions {
    /// The YAML or JSON file that a run starts from. Without one, the store is empty.
    pub fn store(mut self, path: impl Into<PathBuf>) -> Self {
        self.store = Some(path.into());
        self
    }

    /// Gives an argument, in place of any in the file. Commas separate a set's or a list's members.
    pub fn argument(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.arguments.push((name.into(), value.into()));
        self
    }

    /// Adds to the actions whose counterexamples are replayed. With none, all are.
    pub fn action(mut self, name: impl Into<String>) -> Self {
        self.actions.push(crate::syntax::normalized(&name.into()));
        self
    }

    /// Adds to the properties whose counterexamples are replayed. With none, all are.
    pub fn property(mut self, name: impl Into<String>) -> Self {
        self.properties
            .push(crate::syntax::normalized(&name.into()));
        self
    }

    /// Makes choices and loop orders at random, in place of taking the first option.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Whether to also compare coexecuting the loops with running them in every order.
    pub fn coexecute(mut self, coexecute: bool) -> Self {
        self.coexecute = coexecute;
        self
    }

    /// The time limit for each run and each search; 10 seconds unless set.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// A budget whose time starts now.
    pub(super) fn budget(&self) -> Budget {
        const STEPS: u64 = 4_000_000;
        let timeout = self.timeout.unwrap_or(Duration::from_secs(10));
        Budget {
            steps: STEPS,
            deadline: Instant::now().checked_add(timeout),
        }
    }
}
