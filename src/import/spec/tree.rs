//! A spec that is yet to be written out.

use super::Expr;
use crate::import::ruby::Place;

#[derive(Debug, Default)]
pub struct Spec {
    pub entities: Vec<Entity>,
    pub invariants: Vec<Claim>,
    pub constraints: Vec<Claim>,
    pub procedures: Vec<Routine>,
    pub actions: Vec<Routine>,
}

#[derive(Debug)]
pub struct Entity {
    pub name: String,
    pub extends: Option<String>,
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub inverse: Option<String>,
    pub on_delete: Option<&'static str>,
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Such as `value`, `bool`, `set User` or `Post | Comment`.
    Written(String),
    Enum(Vec<String>),
}

#[derive(Debug)]
pub struct Claim {
    pub name: String,
    pub formula: Expr,
    pub place: Place,
}

/// Code that may write, and was not understood.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    pub place: Place,
    pub what: String,
}

/// An action or a procedure.
#[derive(Clone, Debug, Default)]
pub struct Routine {
    pub name: String,
    pub place: Place,
    pub params: Vec<(String, Type)>,
    pub body: Vec<Stmt>,
    pub may_fail: Vec<String>,
    pub unread: Vec<Gap>,
    /// The entity that the action exists only to destroy.
    pub destroys: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub place: Place,
    /// What it stands in for, where it allows more than the code does.
    pub approximates: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Create {
        entity: String,
        binds: Option<String>,
        with: Vec<(String, Expr)>,
    },
    Delete(Expr),
    /// The owners, the field, `=`, `+=` or `-=`, and the value.
    SetField(Expr, String, &'static str, Expr),
    Let(String, Expr),
    SetVar(String, Expr),
    Pick(String, Expr),
    PickSubset(String, Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    Maybe(Vec<Stmt>, Vec<Stmt>),
    For(String, Expr, Vec<Stmt>),
    /// A `require` that what was written depends on, such as a validation.
    Require(Expr),
    /// A `require` that only says how the code got here, and may go if nothing needs it.
    Assume(Expr),
    Call(String, Vec<Expr>),
}

impl Stmt {
    pub fn is_write(&self) -> bool {
        matches!(
            self.kind,
            StmtKind::Create { .. }
                | StmtKind::Delete(_)
                | StmtKind::SetField(..)
                | StmtKind::Call(..)
        )
    }

    pub fn blocks(&mut self) -> Vec<&mut Vec<Stmt>> {
        match &mut self.kind {
            StmtKind::If(_, first, second) | StmtKind::Maybe(first, second) => vec![first, second],
            StmtKind::For(_, _, body) => vec![body],
            _ => Vec::new(),
        }
    }

    /// Its own, and not those of its blocks.
    pub fn expressions(&mut self) -> Vec<&mut Expr> {
        match &mut self.kind {
            StmtKind::Create { with, .. } => with.iter_mut().map(|(_, value)| value).collect(),
            StmtKind::SetField(owners, _, _, value) => vec![owners, value],
            StmtKind::Delete(expr)
            | StmtKind::Let(_, expr)
            | StmtKind::SetVar(_, expr)
            | StmtKind::Pick(_, expr)
            | StmtKind::PickSubset(_, expr)
            | StmtKind::If(expr, ..)
            | StmtKind::For(_, expr, _)
            | StmtKind::Require(expr)
            | StmtKind::Assume(expr) => vec![expr],
            StmtKind::Call(_, arguments) => arguments.iter_mut().collect(),
            StmtKind::Maybe(..) => Vec::new(),
        }
    }

    /// The variables in its own expressions, with repeats.
    pub fn reads(&mut self) -> Vec<String> {
        let mut names = Vec::new();
        for expr in self.expressions() {
            expr.each_var(&mut |var| names.push(var.to_string()));
        }
        names
    }

    /// Each variable that it binds, sets or reads.
    pub fn each_name(&mut self, visit: &mut impl FnMut(&mut String)) {
        if let StmtKind::Create {
            binds: Some(var), ..
        }
        | StmtKind::Let(var, _)
        | StmtKind::SetVar(var, _)
        | StmtKind::Pick(var, _)
        | StmtKind::PickSubset(var, _)
        | StmtKind::For(var, ..) = &mut self.kind
        {
            visit(var);
        }
        self.expressions()
            .into_iter()
            .for_each(|expr| expr.each_name(visit));
    }
}
