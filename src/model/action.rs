//! Actions and their statements.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Claim, EntityId, Escapes, Exception, Failure, FieldId, Footprint, Formula, Handler, RuleId,
    SetExpr, StmtId, Table, Type, Unread, VarId,
};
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
    /// Those of `ensures` that, like invariants, also bind a run that stops short.
    pub lasting_ensures: BTreeSet<usize>,
    pub may_fail: BTreeSet<Failure>,
    /// If not, a run that stops short keeps what it wrote outside any unfinished transaction.
    pub atomic: bool,
    /// Whether only its end checks the constraints. If not, its [`StmtKind::Commit`]s keep them.
    pub deferred: bool,
    /// The ways in that lead to it.
    pub routes: Vec<String>,
    /// False where it `destroys` a type whose rows no way in destroys.
    pub reached: bool,
    /// Whether it is left out unless it is selected by name.
    pub on_demand: bool,
    /// Its own, and that of the procedures that it calls.
    pub unread: Vec<Unread>,
    /// The [`StmtKind::Call`]s that run a method. Their first argument is the receiver.
    pub invocations: BTreeMap<StmtId, Invocation>,
    /// Whether its body has a [`StmtKind::Cutoff`]. It then lacks the deeper runs, so proves nothing.
    pub recurses: bool,
}

/// What a hint calls the result of its method so far.
pub const RESULT: &str = "result";
/// What it calls whether the method has returned.
pub const RETURNED: &str = "returned";

/// One inlined copy of a method.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub name: String,
    /// Bound outside the call, and holds the result when the call ends.
    pub result: Option<VarId>,
}

impl Action {
    pub fn add_lasting_ensures(&mut self, claim: Claim) {
        self.lasting_ensures.insert(self.ensures.len());
        self.ensures.push(claim);
    }

    pub fn is_partial(&self) -> bool {
        !self.unread.is_empty()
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
            lasting_ensures: BTreeSet::new(),
            may_fail: BTreeSet::new(),
            atomic: true,
            deferred: true,
            routes: Vec::new(),
            reached: true,
            on_demand: false,
            unread: Vec::new(),
            invocations: BTreeMap::new(),
            recurses: false,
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

    /// Whether it only serves a method's call, a `return` or a commit, and so has no text of its own.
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
        /// The fields that start with a stale key.
        stale: Vec<FieldId>,
    },
    Delete(SetExpr),
    /// Each owner is written in the one of `fields` that its type has, if any.
    SetField {
        owners: SetExpr,
        fields: Vec<FieldId>,
        op: WriteOp,
        value: SetExpr,
        /// Whether it leaves a stale key. It then assigns the empty set.
        stale: bool,
    },
    /// It does nothing when an action runs alone.
    Lock(SetExpr),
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
    Raise(Exception),
    Try(Block, Vec<Handler>),
    /// Whatever leaves it before its end undoes its writes to rows.
    Transaction(Block),
    /// Raises those of these constraints that are false. It ends each outermost transaction that
    /// can break them, in an action that is not `deferred`.
    Commit(Vec<RuleId>),
    /// A recursive call that is not inlined. A run that gets here shows nothing about the spec.
    Cutoff,
    /// In a slice alone: makes what it writes arbitrary, and may then leave in any of these ways.
    Havoc(Box<(Footprint, Escapes)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
