//! What a piece of code does to the store, for all its runs at once.
//!
//! A trace is a straight list of events, each with the condition under which it happens. Their
//! operands are terms: pure expressions over unknowns, and over the store at some moment of the
//! trace. So code that changes nothing leaves nothing behind, and `lower` writes out only the
//! terms that an event needs.

mod abridge;
mod changes;
mod closing;
mod data;
mod event;
mod logic;
mod lower;
mod memo;
mod nodes;
mod op;
mod reads;
mod sets;
mod substitute;
mod tables;
mod term;
mod truth_tables;

pub use abridge::{Abridger, Limit};
pub use closing::Leaving;
pub use data::{Question, names_ids};
pub use event::{Event, EventKind, Site, Tally};
pub use lower::{formula, lower};
pub use op::{Op, Read};
pub use reads::compares;
pub use substitute::Substitution;
pub use tables::{Effect, Effects, Tables};
pub use term::{Sort, Term};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::{EntityId, FieldId};
use term::Summary;

#[derive(Default)]
pub struct Trace {
    pub tables: Tables,
    events: Vec<Event>,
    nodes: nodes::Nodes,
    summaries: Vec<Summary>,
    types: IndexSet<Vec<EntityId>, FxBuildHasher>,
    fields: IndexSet<Vec<FieldId>, FxBuildHasher>,
    /// What terms came to, where that takes work and holds until the events change.
    settled: FxHashMap<(Op, Sort, Box<[Term]>), Term>,
    conjunctions: memo::Memo<Term>,
    /// Whether a condition holds on a path, by the path's number.
    pub decisions: memo::Memo<Option<bool>>,
    paths: std::cell::Cell<u32>,
    unknowns: u32,
    /// How often a truth has been read off the events. What follows from it holds for these only.
    pub looks: u64,
    /// How many methods are being summarised, each with events of its own.
    summaries_open: u32,
}
