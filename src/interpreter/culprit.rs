//! The rows that make a violated property false.

use super::{Atom, Link};
use crate::model::BoundId;

/// One reason why a property is false.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Culprit {
    /// Members for the leading `forall`s, outermost first, under which the rest is false.
    pub bindings: Vec<(BoundId, Atom)>,
    /// The members that are too many for a `no`, `lone`, `count`, `in` or `==` under those.
    pub members: Vec<Atom>,
    /// For a `restrict`, the link that stops the `delete`.
    pub link: Option<Link>,
}
