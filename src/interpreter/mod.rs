//! Runs actions on concrete stores: the executable meaning of the language, and the judge of
//! the prover.
//!
//! `eval` gives expressions their meaning and `statement` gives statements theirs, as steps of a
//! `machine` that pauses at each choice. `explore` drives it, and every search is built on that.

mod advice;
mod budget;
mod culprit;
mod delta;
mod ending;
mod eval;
mod explore;
mod frame;
#[cfg(test)]
mod guided;
mod hint;
mod interference;
mod machine;
mod outcomes;
mod raise;
mod run;
mod runs;
mod sample;
mod shrink;
mod single;
mod statement;
mod store;
mod use_after_delete;
mod violation;
mod visit;
mod well_formed;
mod witness;
mod write;

pub use advice::{Advice, Answer, Choice, Exploration};
pub use budget::{Budget, Search};
pub use culprit::{Culprit, culprits};
pub use delta::Delta;
pub use eval::broken_rules;
#[cfg(test)]
pub use guided::{Distance, Guess, Guide, search_guided};
pub use hint::find_broken_hint;
pub use interference::find_interference;
pub use outcomes::{Outcomes, coexecute, outcomes};
pub use run::{Deletion, Event, EventKind, Link, Outcome, Run};
pub use runs::{every_run, runs_by_end};
pub use sample::sample_start;
pub use shrink::shrink;
pub use single::{find_any_violation, is_intended, run_once, violated};
pub use store::{Atom, Birth, Fact, Iteration, Object, ObjectId, Start, Store};
pub use use_after_delete::{UseAfterDelete, find_use_after_delete};
pub use violation::{find_commit, find_violation};
pub use well_formed::well_formed;
pub use witness::{Discrepancy, Side, Witness};

#[cfg(test)]
mod tests;
