//! A question for Z3.

use std::time::Instant;

#[derive(Clone, Debug)]
pub struct Request {
    /// SMT-LIB declarations, definitions and asserts, and no other command.
    pub script: String,
    /// How many asserts `script` has. Z3 skips a command that it doesn't know without an error.
    pub assertions: usize,
    pub tactic: Tactic,
    /// The budget in Z3's deterministic resource units, minimising included.
    pub effort: u64,
    pub seed: u32,
    pub deadline: Instant,
    /// The Bool constants whose values are wanted, spelt as in `script`.
    pub read: Vec<String>,
    /// Groups of Bool constants. As few as can be are true in the first, then in the second, and
    /// so on. If a limit is reached meanwhile, the answer is the best model so far.
    pub minimise: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tactic {
    /// An incremental SAT solver, for scripts with only Bool constants and no quantifier.
    Propositional,
    /// `simplify`, `qe-light`, then `smt`.
    Quantified,
    /// The same with E-matching off, which leaves model-based instantiation.
    ModelBased,
}

/// The logic for which Z3 picks its incremental SAT solver.
pub(super) const PROPOSITIONAL_LOGIC: &str = "QF_FD";
/// The tactics that run before `smt`.
pub(super) const PREPROCESSING: [&str; 2] = ["simplify", "qe-light"];

impl Tactic {
    pub(super) fn uses_ematching(self) -> bool {
        self == Tactic::Quantified
    }
}

/// Z3's `rlimit` for one check: it has 32 bits, and zero would mean no limit.
pub(super) fn rlimit(effort: u64) -> u32 {
    u32::try_from(effort).unwrap_or(u32::MAX).max(1)
}

impl Request {
    /// A file for the `z3` program with the same tactic, seed and effort. It does not minimise.
    pub fn standalone(&self) -> String {
        let Self { script, seed, .. } = self;
        let (preamble, check) = match self.tactic {
            Tactic::Propositional => (
                format!(
                    "(set-option :sat.random_seed {seed})\n(set-logic {PROPOSITIONAL_LOGIC})\n"
                ),
                "(check-sat)".to_owned(),
            ),
            Tactic::Quantified | Tactic::ModelBased => (
                String::new(),
                format!(
                    "(check-sat-using (then {} (using-params smt :random_seed {seed} :ematching {})))",
                    PREPROCESSING.join(" "),
                    self.tactic.uses_ematching(),
                ),
            ),
        };
        let (script, rlimit) = (script.trim_end(), rlimit(self.effort));
        format!("{preamble}{script}\n(set-option :rlimit {rlimit})\n{check}\n")
    }
}
