//! A question for Z3.

use std::fmt;
use std::time::Instant;

use crate::logic::Script;

#[derive(Clone, Debug)]
pub struct Request {
    /// SMT-LIB declarations, definitions and asserts, and no other command.
    pub script: String,
    /// How many asserts `script` has. Z3 skips a command that it doesn't know without an error.
    pub assertions: usize,
    pub purpose: Purpose,
    pub tactic: Tactic,
    /// The budget in Z3's deterministic resource units, minimising included.
    pub effort: u64,
    pub seed: u32,
    pub deadline: Instant,
    /// The Bool constants whose values are wanted, spelt as in `script`.
    pub read: Vec<String>,
    /// For [`Tactic::Cases`]: how many of those in turn are of use only if all of them are false.
    pub group_sizes: Vec<usize>,
    /// Groups of Bool constants. As few as can be are true in the first, then in the second, and
    /// so on. In a long script it is only that none of them can be left out. If a limit is reached meanwhile, the answer is the best model so far.
    pub minimise: Vec<Vec<String>>,
}

/// The fields of a [`Request`] that say how hard to try.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub effort: u64,
    pub seed: u32,
    pub deadline: Instant,
}

/// Why a query is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It is over sorts of every size.
    Proof,
    /// Several proofs in one.
    Cases,
    /// For a small store that the interpreter can start from.
    Search,
    /// To try candidate loop invariants on small stores.
    Trial,
}

impl fmt::Display for Purpose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Proof => "proof",
            Self::Cases => "cases",
            Self::Search => "search",
            Self::Trial => "trial",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tactic {
    /// An incremental SAT solver, for scripts with only Bool constants and no quantifier.
    Propositional,
    /// `simplify`, `qe-light`, then `smt`.
    Quantified,
    /// `smt` with E-matching held to young terms, and more model-based instances at a time.
    Shallow,
    /// `smt` that splits cases by the formula's structure. Like `Shallow` it has no preprocessing,
    /// which on a large formula can use up the effort.
    Structural,
    /// Incremental `smt`, for scripts with no quantifier. It tries each constant that is to be read on
    /// its own, for so many conflicts, and gives it as false only if no model has it true.
    Cases { conflicts: u32 },
}

impl Tactic {
    /// The logic for which Z3 picks the incremental solver, if one is wanted.
    pub(super) fn logic(self) -> Option<&'static str> {
        match self {
            Self::Propositional => Some("QF_FD"),
            Self::Cases { .. } => Some("QF_UF"),
            Self::Quantified | Self::Shallow | Self::Structural => None,
        }
    }

    /// The tactics that run before `smt`.
    pub(super) fn preprocessing(self) -> &'static [&'static str] {
        match self {
            Self::Quantified => &["simplify", "qe-light"],
            Self::Propositional | Self::Shallow | Self::Structural | Self::Cases { .. } => &[],
        }
    }

    /// The parameters of `smt` that differ from Z3's defaults.
    pub(super) fn settings(self) -> Vec<(&'static str, Setting)> {
        match self {
            Self::Shallow => vec![
                ("qi.eager_threshold", Setting::Real(2.0)),
                ("qi.lazy_threshold", Setting::Real(3.0)),
                ("mbqi.max_cexs", Setting::Whole(20)),
            ],
            Self::Structural => vec![
                ("auto_config", Setting::Flag(false)),
                ("case_split", Setting::Whole(3)),
            ],
            Self::Cases { conflicts } => vec![("max_conflicts", Setting::Whole(conflicts))],
            Self::Propositional | Self::Quantified => Vec::new(),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Setting {
    Flag(bool),
    Whole(u32),
    Real(f64),
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Whole(number) => number.fmt(f),
            Self::Real(number) => write!(f, "{number:?}"),
        }
    }
}

/// Z3's `rlimit` for one check: it has 32 bits, and zero would mean no limit.
pub(super) fn rlimit(effort: u64) -> u32 {
    u32::try_from(effort).unwrap_or(u32::MAX).max(1)
}

impl Request {
    /// One that wants no values.
    pub fn new(script: Script, purpose: Purpose, tactic: Tactic, limits: Limits) -> Self {
        Self {
            script: script.text,
            assertions: script.assertions,
            purpose,
            tactic,
            effort: limits.effort,
            seed: limits.seed,
            deadline: limits.deadline,
            read: Vec::new(),
            group_sizes: Vec::new(),
            minimise: Vec::new(),
        }
    }

    /// A file for the `z3` program with the same tactic, seed and effort. It does not minimise.
    pub fn standalone(&self) -> String {
        let Self { script, seed, .. } = self;
        let (preamble, check) = match (self.tactic, self.tactic.logic()) {
            (Tactic::Cases { conflicts }, Some(logic)) => {
                let checks = (self.read.iter()).map(|it| format!("(check-sat-assuming ({it}))"));
                (
                    format!(
                        "(set-option :smt.random_seed {seed})\n(set-option :smt.max_conflicts {conflicts})\n\
                         (set-logic {logic})\n"
                    ),
                    Vec::from_iter(checks).join("\n"),
                )
            }
            (_, Some(logic)) => (
                format!("(set-option :sat.random_seed {seed})\n(set-logic {logic})\n"),
                "(check-sat)".to_owned(),
            ),
            (tactic, None) => {
                let settings = tactic.settings().into_iter();
                let params: String = settings.map(|(key, to)| format!(" :{key} {to}")).collect();
                let steps = [&["skip"], tactic.preprocessing()].concat().join(" ");
                let smt = format!("(using-params smt :random_seed {seed}{params})");
                (
                    String::new(),
                    format!("(check-sat-using (then {steps} {smt}))"),
                )
            }
        };
        let (script, rlimit) = (script.trim_end(), rlimit(self.effort));
        format!("{preamble}{script}\n(set-option :rlimit {rlimit})\n{check}\n")
    }
}
