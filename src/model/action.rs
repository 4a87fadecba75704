//! Actions and their statements.

use std::collections::{BTreeMap, BTreeSet};

use super::{Claim, EntityId, Failure, FieldId, Formula, SetExpr, StmtId, Table, Type, VarId};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Action {
    pub name: String,
    pub span: Span,
    pub params: Vec<VarId>,
    /// Each call of a procedure has its own copy of that procedure's variables.
    pub variables: Table<VarId, Variable>,
    pub body: Block,
    pub ensures: Vec<Claim>,
    pub may_fail: BTreeSet<Failure>,
    /// Its own, and that of the procedures that it calls.
    pub unread: Vec<Unread>,
    /// The [`StmtKind::Call`]s that run a method. Their first argument is the receiver.
    pub invocations: BTreeMap<StmtId, Invocation>,
    /// The asserts, all named [`TOO_DEEP`], that stand where a recursion is followed no further.
    pub cutoffs: BTreeSet<StmtId>,
}

/// The name of a cut-off. A run that fails there has given up: it shows nothing about the spec.
pub const TOO_DEEP: &str = "recursion too deep";

/// One inlined copy of a method.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub name: String,
    /// Bound outside the call, and holds the result when the call ends.
    pub result: Option<VarId>,
}

/// Code that may write, and that the spec leaves out.
#[derive(Clone, Debug)]
pub struct Unread {
    pub what: String,
    pub span: Span,
}

impl Action {
    pub fn is_partial(&self) -> bool {
        !self.unread.is_empty()
    }

    /// Whether it can reach a recursion. Its body then lacks the deeper runs, so proves nothing.
    pub fn recurses(&self) -> bool {
        !self.cutoffs.is_empty()
    }

    /// An action that does nothing, and so commits from every valid store.
    pub fn idle(span: Span) -> Self {
        Self {
            name: "rules".to_owned(),
            span,
            params: Vec::new(),
            variables: Table::default(),
            body: Vec::new(),
            ensures: Vec::new(),
            may_fail: BTreeSet::new(),
            unread: Vec::new(),
            invocations: BTreeMap::new(),
            cutoffs: BTreeSet::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// Whether some `set` changes it after its `let`.
    pub reassigned: bool,
}

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub id: StmtId,
    /// Its first key and that key's value. The copies of a procedure's statement share it.
    pub span: Span,
    pub kind: StmtKind,
    /// Whether it has `allow: use_after_delete`.
    pub allows_use_after_delete: bool,
    /// What it stands for, where it allows more than the real code does.
    pub approximates: Option<String>,
}

impl Stmt {
    pub fn new(id: StmtId, span: Span, kind: StmtKind) -> Self {
        Self {
            id,
            span,
            kind,
            allows_use_after_delete: false,
            approximates: None,
        }
    }

    /// Whether it only serves a method's call or a `return`, and so has no text of its own.
    pub fn is_scaffolding(&self) -> bool {
        self.span.start == self.span.end
    }
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Create {
        entity: EntityId,
        binds: Option<VarId>,
        with: Vec<(FieldId, SetExpr)>,
    },
    Delete(SetExpr),
    /// Each owner is written in the one of `fields` that its type has, if any.
    SetField {
        owners: SetExpr,
        fields: Vec<FieldId>,
        op: WriteOp,
        value: SetExpr,
    },
    Let(VarId, SetExpr),
    SetVar(VarId, WriteOp, SetExpr),
    PickOne(VarId, SetExpr),
    PickSubset(VarId, SetExpr),
    If(Formula, Block, Block),
    Maybe(Block, Block),
    For(Loop),
    Require(Formula),
    Assert(Claim),
    /// A procedure's or a method's body, inlined after its arguments are bound.
    Call {
        arguments: Vec<(VarId, SetExpr)>,
        body: Block,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WriteOp {
    Assign,
    Add,
    Remove,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// Distinct within an action, but for the copies of one procedure's loop.
    pub name: String,
    pub var: VarId,
    pub domain: SetExpr,
    /// The `list` parameter, where the loop runs over its positions.
    pub list: Option<VarId>,
    pub body: Block,
    pub hints: Vec<Claim>,
}
