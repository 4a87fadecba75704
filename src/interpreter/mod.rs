//! Runs actions on concrete stores: the executable meaning of the language, and the judge of
//! the prover.

mod budget;
mod culprit;
mod delta;
mod run;
mod store;
mod witness;

pub use budget::{Budget, Search};
pub use culprit::Culprit;
pub use delta::Delta;
pub use run::{Deletion, Event, EventKind, Link, Outcome, Run};
pub use store::{Atom, Birth, Fact, Iteration, Object, ObjectId, Start, Store};
pub use witness::{Parting, Side, Witness};
