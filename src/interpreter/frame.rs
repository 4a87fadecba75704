//! The machine's stack: what is left to do.

use std::hash::{Hash, Hasher};

use super::raise::Destination;
use super::{Atom, Iteration, Store};
use crate::model::{Handler, Loop, SetExpr, Stmt, VarId};

/// All that the rest of a run depends on. Runs that meet in one need exploring only once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Configuration<'m> {
    pub store: Store,
    pub stack: Vec<Frame<'m>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Frame<'m> {
    /// A block, and how many of its statements have begun.
    Block(Code<'m, [Stmt]>, usize),
    /// The parameters of a procedure whose body is running.
    Call(Code<'m, [(VarId, SetExpr)]>),
    Loop(LoopFrame<'m>),
    /// A `maybe` that awaits its choice of two blocks.
    Maybe(Code<'m, Stmt>, [Code<'m, [Stmt]>; 2]),
    /// A `pick … in` that awaits its choice of a candidate.
    PickOne(Code<'m, Stmt>, VarId, Vec<Atom>),
    /// A `pick … subset`, which decides one member at a time.
    PickSubset {
        stmt: Code<'m, Stmt>,
        var: VarId,
        undecided: Vec<Atom>,
        taken: Vec<Atom>,
    },
    /// A `try` whose own block is running.
    Try(Code<'m, Stmt>, Code<'m, [Handler]>),
    /// An open transaction, and the store in which it began.
    Transaction(Code<'m, Stmt>, Store),
    /// A statement that has raised several things at once, and awaits the choice of one.
    Raising(Vec<Destination>),
    /// A run that gets here is of no interest. It is for an iteration that must leave its loop.
    DeadEnd,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct LoopFrame<'m> {
    pub stmt: Code<'m, Stmt>,
    pub code: Code<'m, Loop>,
    pub pending: Vec<Iteration>,
    pub current: Option<Iteration>,
}

/// A part of the action, compared by its place and not by its content.
pub(super) struct Code<'m, T: ?Sized>(pub &'m T);

impl<T: ?Sized> Clone for Code<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Code<'_, T> {}

impl<T: ?Sized> PartialEq for Code<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T: ?Sized> Eq for Code<'_, T> {}

impl<T: ?Sized> Hash for Code<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}
