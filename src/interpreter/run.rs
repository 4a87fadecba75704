//! The record of one run of an action.

use super::{Atom, Delta, Iteration, Object, Start, Store};
use crate::model::{Exception, Failure, FieldId, StmtId, VarId};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Run {
    pub start: Start,
    /// The option that it took at each choice.
    pub choices: Vec<usize>,
    pub events: Vec<Event>,
    /// The store where the run stopped, before any rollback, with the variables then in scope.
    /// A `delete` that fails leaves it as it was.
    pub end: Store,
    pub outcome: Outcome,
    /// Where an action that is not atomic stops short: the rows that it had committed.
    pub remains: Option<Store>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    Committed,
    /// By a `require`, a `pick` with nothing to pick, or a `raise` of no property's name.
    Refused,
    /// What one statement raised and nothing rescued, then every constraint that is false at the end.
    Failed(Vec<Failure>),
}

/// A statement that ran, or an iteration that began.
#[derive(Clone, Debug)]
pub struct Event {
    pub stmt: StmtId,
    pub span: Span,
    /// How many blocks enclose the statement, the action's own apart.
    pub depth: usize,
    pub kind: EventKind,
    /// What the statement itself changed, variables included. Its blocks have their own events.
    pub delta: Delta,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EventKind {
    Created(Object),
    Deleted(Deletion),
    /// A field was written, whether or not that changed it.
    Wrote {
        owners: Vec<Object>,
        value: Vec<Atom>,
    },
    /// The members of a variable after its `let` or a `set`.
    Assigned(VarId, Vec<Atom>),
    /// Empty too where `pick … in` refuses the action.
    Picked(VarId, Vec<Atom>),
    /// Whether an `if` or a `maybe` took its first block.
    Branched(bool),
    /// A loop was reached, with this many iterations to run.
    LoopReached(usize),
    /// An iteration began, binding the loop's variable. It has the loop's statement and depth.
    Iteration(VarId, Iteration),
    /// Whether a `require` or an `assert` held.
    Checked(bool),
    Called(Vec<(VarId, Vec<Atom>)>),
    Locked(Vec<Object>),
    /// The block of a `try` or a transaction began.
    Entered,
    /// By a `raise`, or by a commit that breaks constraints.
    Raised(Vec<Exception>),
    /// A handler began. It has the statement and depth of its `try`, and its own span.
    Rescued,
    /// It has the transaction's statement and depth.
    RolledBack,
}

/// All that one `delete` reaches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Deletion {
    pub named: Vec<Object>,
    /// For each further object deleted, the link by which it followed; causes come first.
    pub cascaded: Vec<Link>,
    /// The `restrict` links from survivors. With any, the `delete` fails and changes nothing.
    pub restricted: Vec<Link>,
}

/// `owner.field` holds `target`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub field: FieldId,
    pub owner: Object,
    pub target: Object,
}
