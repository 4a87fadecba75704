//! Typed expressions: sets and formulas.

use super::{BoundId, EntityId, EnumId, FieldId, VarId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SetExpr {
    Empty,
    /// The live objects of a type, subtypes included.
    All(EntityId),
    Enum(EnumId),
    /// The members that are still live. For a list, the set of its members.
    Var(VarId),
    /// The member itself, live or not.
    Bound(BoundId),
    /// One step from every member. Several steps where its types each have a field of that name.
    Follow(Box<SetExpr>, Vec<Step>),
    /// One or more steps.
    Closure(Box<SetExpr>, Vec<Step>),
    Binary(SetOp, Box<SetExpr>, Box<SetExpr>),
    Filter(BoundId, Box<SetExpr>, Box<Formula>),
    /// A truth value in the form in which it is stored. Reading one back is [`Formula::Some`].
    Truth(Box<Formula>),
    /// The owners that are marked as holding a stale key in this field.
    Stale(FieldId),
    At(Moment, Box<SetExpr>),
    /// In a loop invariant: that loop's members that are done, deleted ones included.
    Visited,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    Const(bool),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Implies(Box<Formula>, Box<Formula>),
    Iff(Box<Formula>, Box<Formula>),
    Quantified(Quantifier, BoundId, SetExpr, Box<Formula>),
    Subset(SetExpr, SetExpr),
    Equal(SetExpr, SetExpr),
    /// `no S` is its negation.
    Some(SetExpr),
    /// `one S` and `lone S` are counts too.
    Count(SetExpr, Comparison, u8),
    At(Moment, Box<Formula>),
}

/// A field, and the way in which it is followed. A link counts only while both ends are live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Forward(FieldId),
    Backward(FieldId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SetOp {
    Union,
    Difference,
    Intersection,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Quantifier {
    Forall,
    Exists,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// An earlier store in which an expression is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Moment {
    /// `old(E)`
    ActionStart,
    /// `entry(E)`, in a loop invariant: where that loop began.
    LoopEntry,
}
