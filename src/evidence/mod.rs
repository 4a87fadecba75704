//! What a verdict rests on. Only this folder makes these values, and only they make a verdict.
//!
//! | Value | Made by | Gives |
//! |---|---|---|
//! | [`Unsat`] | an unbounded query about a [`Conjecture`], under a [`ProofPlan`] | a part of a proof |
//! | [`Proof`] | the `Unsat` of a goal, and those of each loop invariant that it assumes | `proved` |
//! | [`Cover`] | the proofs for a whole nest of loops, or the query with no quantifier for an innermost one | `coexecutable`, and a plan that coexecutes them |
//! | [`Unaffected`] | the footprints | `proved`, with no query |
//! | [`Redundant`] | the sets of types that an action and the rules name | a query without the other subtypes |
//! | [`Piecewise`] | a proof for each statement that can break a property, if there is any | `proved` |
//! | [`Instantiated`] | one query with no quantifier, for all of an action's properties | `proved` |
//! | [`Receipt`] | a proof or a cover, in this run or in one that wrote the cache | the same again, while the action and the assumed rules are unchanged |
//! | [`Replayed`] | the interpreter, from a start that keeps every rule | `violated`, `interfering`, `spreads` |
//! | [`Bounded`] | a proof, all the runs, or two actions' being the same | `bounded` |
//!
//! Each value knows what it is about, and counts for nothing else. It trusts `model`, `slicing`,
//! `encode`, `symbolic`, `logic`, the solver's `unsat` and the interpreter, and none of its callers.

mod bounded;
mod cover;
mod instantiated;
mod piecewise;
mod proof;
mod receipt;
mod redundant;
mod replayed;
mod unaffected;
mod unsat;
mod verdict;

pub use bounded::Bounded;
pub use cover::{Cover, ProofPlan};
pub use instantiated::Instantiated;
pub use piecewise::Piecewise;
pub use proof::Proof;
pub use receipt::{Recalled, Receipt};
pub use redundant::{AlikeTypes, Redundant};
pub use replayed::{Interference, Replayed, Violation};
pub use unaffected::{Affected, RuleReaders, Rules, Unaffected};
pub use unsat::{Assumptions, Case, Conjecture, EmptyTypes, Halt, Prover, Unproved, Unsat};
pub use verdict::{Evidence, client_spreads, spreads};
