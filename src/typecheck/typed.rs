//! A checked expression, and the formulas that several forms of syntax lower to.

use crate::model::{Comparison, Formula, Kind, SetExpr};
use crate::syntax::ast;

pub enum Typed {
    Set(Set),
    Truth(Formula),
}

pub struct Set {
    pub expr: SetExpr,
    pub kind: Kind,
    /// Whether its form shows that it has at most one member. The prover relies on this.
    pub single: bool,
}

impl Typed {
    /// A stored truth value reads as a formula.
    pub fn read(expr: SetExpr, kind: Kind, single: bool) -> Self {
        match kind {
            Kind::Bool => Self::Truth(Formula::Some(expr)),
            _ => Self::Set(Set { expr, kind, single }),
        }
    }

    /// The form in which a field or a variable holds it.
    pub fn stored(self) -> Set {
        match self {
            Self::Set(set) => set,
            Self::Truth(formula) => Set {
                expr: SetExpr::Truth(Box::new(formula)),
                kind: Kind::Bool,
                single: true,
            },
        }
    }
}

pub fn not(formula: Formula) -> Formula {
    Formula::Not(Box::new(formula))
}

pub fn comparison(op: ast::Comparison) -> Comparison {
    match op {
        ast::Comparison::Eq => Comparison::Eq,
        ast::Comparison::Ne => Comparison::Ne,
        ast::Comparison::Lt => Comparison::Lt,
        ast::Comparison::Le => Comparison::Le,
        ast::Comparison::Gt => Comparison::Gt,
        ast::Comparison::Ge => Comparison::Ge,
    }
}

/// Parentheses round an inner `and` leave no trace.
pub fn conjunction(parts: Vec<Formula>) -> Formula {
    let flat = parts.into_iter().flat_map(|part| match part {
        Formula::And(inner) => inner,
        other => vec![other],
    });
    Formula::And(flat.collect())
}

pub fn disjunction(parts: Vec<Formula>) -> Formula {
    let flat = parts.into_iter().flat_map(|part| match part {
        Formula::Or(inner) => inner,
        other => vec![other],
    });
    Formula::Or(flat.collect())
}
