//! A spec as it is written. `None` and the `Invalid` variants stand for parts with a reported error.

use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// The definitions of a file and of all that it includes.
#[derive(Debug, Default)]
pub struct Spec {
    pub entities: Vec<Entity>,
    pub invariants: Vec<Claim>,
    pub constraints: Vec<Claim>,
    pub procedures: Vec<Routine>,
    pub actions: Vec<Routine>,
    pub never_deleted: Vec<Name>,
    pub may_dangle: Vec<Member>,
    pub settings: Settings,
    /// No file has these three: a scan fills them in.
    ///
    /// Rules that each action is asked to keep if they held before it, and that no other proof assumes.
    pub guesses: Vec<Claim>,
    pub shorthands: Vec<Shorthand>,
    /// Further names, each with the entity that it is for.
    pub aliases: Vec<(String, String)>,
}

/// What an application's own rules tell a scan.
#[derive(Debug, Default)]
pub struct Settings {
    pub exclude: Vec<Name>,
    pub adopt: Vec<Name>,
    pub dismiss: Vec<Name>,
}

/// A name that can follow a `.` as a field's does.
#[derive(Debug)]
pub struct Shorthand {
    pub entity: String,
    pub name: String,
    /// `forall row in T | F` for a test, and `forall row in T, other in U | F` for an association.
    pub meaning: Expr,
}

/// `Type.field`
#[derive(Debug)]
pub struct Member {
    pub entity: Name,
    pub field: Name,
}

/// `PATH:LINE`, a line of the code that a spec stands for.
#[derive(Clone, Debug)]
pub struct CodeLine {
    /// Relative to the file that says it.
    pub path: String,
    pub line: usize,
}

/// Code that may write, and that its routine leaves out.
#[derive(Debug)]
pub struct Unread {
    pub what: String,
    pub span: Span,
    /// `None` if it may write anything.
    pub writes: Option<Vec<Written>>,
}

/// `Type`, or `Type.field`.
#[derive(Debug)]
pub enum Written {
    Rows(Name),
    Field(Member),
}

#[derive(Debug)]
pub struct Entity {
    pub name: Name,
    pub extends: Option<Name>,
    pub is_abstract: bool,
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
    /// Whether an error may have hidden some of its fields or methods.
    pub incomplete: bool,
}

#[derive(Debug)]
pub struct Method {
    pub routine: Routine,
    /// `self`, as though it were declared at the method's name.
    pub receiver: Name,
    pub returns: Option<Option<Type>>,
}

#[derive(Debug)]
pub struct Field {
    pub name: Name,
    pub ty: Option<Type>,
    pub inverse: Option<Name>,
    /// The option, where it is true.
    pub required: Option<Span>,
    pub unique: Option<Span>,
    pub on_delete: Option<(OnDelete, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnDelete {
    Nullify,
    Cascade,
    Restrict,
    Dangle,
}

#[derive(Debug)]
pub struct Type {
    pub prefix: Option<Prefix>,
    pub base: BaseType,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Optional,
    Set,
    List,
}

#[derive(Debug)]
pub enum BaseType {
    Entities(Vec<Name>),
    Value,
    Bool,
    Enum(Vec<Name>),
}

#[derive(Debug)]
pub struct Claim {
    pub name: Name,
    pub formula: Expr,
    pub span: Span,
}

/// An action, a procedure or a method. The keys that its kind doesn't take have their defaults.
#[derive(Debug)]
pub struct Routine {
    pub name: Name,
    pub params: Vec<(Name, Option<Type>)>,
    /// The parameters that are passed by reference.
    pub updates: Vec<(Name, Option<Type>)>,
    pub body: Vec<Stmt>,
    pub ensures: Vec<Claim>,
    pub may_fail: Vec<Name>,
    pub destroys: Option<Name>,
    pub atomic: bool,
    pub deferred: bool,
    pub routes: Vec<String>,
    pub reached: bool,
    pub on_demand: bool,
    pub unread: Vec<Unread>,
    /// Its text without layout or comments. An action's is empty.
    pub canonical: String,
    /// Whether an error may have hidden some of its parameters.
    pub incomplete: bool,
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub allows_use_after_delete: bool,
    pub approximates: Option<String>,
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind {
    Create {
        entity: Option<Name>,
        binds: Option<Name>,
        with: Vec<(Name, Expr)>,
    },
    Delete(Expr),
    Set(Expr, WriteOp, Expr),
    Let(Name, Expr),
    PickOne(Name, Expr),
    PickSubset(Name, Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    Maybe(Vec<Stmt>, Vec<Stmt>),
    For(Box<Loop>),
    Require(Expr),
    Assert(Option<Name>, Expr),
    Call(Name, Vec<Expr>),
    Invoke(Box<Invoke>),
    Return(Option<Expr>),
    Lock(Expr),
    Raise(Name),
    /// A block, and a handler for each name.
    Try(Vec<Stmt>, Vec<(Name, Vec<Stmt>)>),
    Transaction(Vec<Stmt>),
    /// It may have been meant to bind a variable.
    Invalid {
        may_bind: bool,
    },
}

impl Stmt {
    /// The blocks directly inside it.
    pub fn blocks(&self) -> Vec<&[Stmt]> {
        match &self.kind {
            StmtKind::If(_, first, second) | StmtKind::Maybe(first, second) => vec![first, second],
            StmtKind::For(each) => vec![&each.body],
            StmtKind::Transaction(body) => vec![body],
            StmtKind::Try(body, handlers) => {
                let handlers = handlers.iter().map(|(_, handler)| &handler[..]);
                [&body[..]].into_iter().chain(handlers).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// `receiver.method(arguments)`
#[derive(Debug)]
pub struct Invoke {
    pub receiver: Expr,
    pub method: Name,
    pub arguments: Vec<Expr>,
    pub binds: Option<Name>,
    /// The name of the assert that the receiver is there.
    pub guard: String,
}

#[derive(Debug)]
pub struct Loop {
    pub head: Option<(Name, Expr)>,
    pub name: Option<Name>,
    pub body: Vec<Stmt>,
    pub hints: Vec<Claim>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteOp {
    Assign,
    Add,
    Remove,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: Box<ExprKind>,
    pub span: Span,
    /// The longest way down to a leaf, which the parser bounds.
    pub(super) height: usize,
}

impl Expr {
    pub fn truth(span: Span) -> Self {
        Self {
            kind: Box::new(ExprKind::Bool(true)),
            ..Self::invalid(span)
        }
    }

    pub(super) fn invalid(span: Span) -> Self {
        Self {
            kind: Box::new(ExprKind::Invalid),
            span,
            height: 0,
        }
    }
}

#[derive(Debug)]
pub enum ExprKind {
    Name(String),
    Bool(bool),
    /// `none`, or `none(T)`.
    Empty(Option<Type>),
    Visited,
    Field(Expr, Name),
    Closure(Expr, Name),
    /// `S.^(A.f + B.g)`
    ClosureAlong(Expr, Vec<Member>),
    Stale(Member),
    /// `stale()`
    StaleKey,
    Binary(BinaryOp, Expr, Expr),
    Filter(Name, Expr, Expr),
    Old(Expr),
    Entry(Expr),
    Not(Expr),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Forall(Name, Expr, Expr),
    Exists(Name, Expr, Expr),
    Some(Expr),
    No(Expr),
    /// `one S` and `lone S` too.
    Count(Expr, Comparison, u8),
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Iff,
    Implies,
    Equal,
    NotEqual,
    In,
    NotIn,
    Union,
    Difference,
    Intersection,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}
