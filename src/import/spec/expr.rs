//! Expressions of the spec language, simplified as they are built.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    Bool(bool),
    /// An entity, an enum value, `none(T)` or `stale(T.f)`.
    Word(String),
    Var(String),
    Field(Box<Expr>, String),
    /// One or more steps along any of some `Type.field`s.
    Closure(Box<Expr>, Vec<String>),
    Binary(Op, Box<[Expr; 2]>),
    Not(Box<Expr>),
    Some(Box<Expr>),
    /// The variable, its set, and the condition.
    Filter(String, Box<[Expr; 2]>),
    Forall(String, Box<[Expr; 2]>),
}

/// From the loosest to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Implies,
    Or,
    And,
    Equal,
    Union,
    Difference,
    Intersection,
}

const NOT: u8 = 4;
const COMPARISON: u8 = 5;
const ATOM: u8 = 8;

impl Op {
    fn spelling(self) -> (&'static str, u8) {
        match self {
            Self::Implies => ("implies", 1),
            Self::Or => ("or", 2),
            Self::And => ("and", 3),
            Self::Equal => ("==", COMPARISON),
            Self::Union => ("+", 6),
            Self::Difference => ("-", 6),
            Self::Intersection => ("&", 7),
        }
    }
}

impl Expr {
    pub fn word(word: impl Into<String>) -> Self {
        Self::Word(word.into())
    }

    pub fn var(name: impl Into<String>) -> Self {
        Self::Var(name.into())
    }

    pub fn none() -> Self {
        Self::word("none")
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::Word(word) if word == "none" || word.starts_with("none("))
    }

    pub fn field(self, name: &str) -> Self {
        Self::Field(Box::new(self), name.to_owned())
    }

    pub fn op(self, op: Op, other: Self) -> Self {
        match (op, self, other) {
            (Op::And, Self::Bool(true), only)
            | (Op::And, only, Self::Bool(true))
            | (Op::Or, Self::Bool(false), only)
            | (Op::Or, only, Self::Bool(false))
            | (Op::Implies, Self::Bool(true), only) => only,
            (Op::And, Self::Bool(false), _) | (Op::And, _, Self::Bool(false)) => Self::Bool(false),
            (Op::Or, Self::Bool(true), _) | (Op::Or, _, Self::Bool(true)) => Self::Bool(true),
            (Op::Equal, only, Self::Bool(true)) => only,
            (Op::Equal, only, Self::Bool(false)) => only.negated(),
            (Op::Equal, only, none) | (Op::Equal, none, only) if none.is_none() => {
                only.some().negated()
            }
            (Op::Difference, only, none) if none.is_none() => only,
            (op, left, right) => Self::Binary(op, Box::new([left, right])),
        }
    }

    pub fn and(self, other: Self) -> Self {
        self.op(Op::And, other)
    }

    pub fn or(self, other: Self) -> Self {
        self.op(Op::Or, other)
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::Bool(true), Self::and)
    }

    pub fn union(parts: impl IntoIterator<Item = Self>) -> Self {
        let sum = parts
            .into_iter()
            .reduce(|sum, part| sum.op(Op::Union, part));
        sum.unwrap_or_else(Self::none)
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Bool(truth) => Self::Bool(!truth),
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    pub fn some(self) -> Self {
        match self.is_none() {
            true => Self::Bool(false),
            false => Self::Some(Box::new(self)),
        }
    }

    pub fn filter(self, var: &str, condition: Self) -> Self {
        match condition {
            Self::Bool(true) => self,
            condition => Self::Filter(var.to_owned(), Box::new([self, condition])),
        }
    }

    pub fn forall(self, var: &str, condition: Self) -> Self {
        Self::Forall(var.to_owned(), Box::new([self, condition]))
    }

    fn parts(&mut self) -> &mut [Self] {
        match self {
            Self::Bool(_) | Self::Word(_) | Self::Var(_) => &mut [],
            Self::Field(part, _) | Self::Closure(part, _) | Self::Not(part) | Self::Some(part) => {
                std::slice::from_mut(part)
            }
            Self::Binary(_, parts) | Self::Filter(_, parts) | Self::Forall(_, parts) => {
                &mut **parts
            }
        }
    }

    /// Calls `visit` on each variable that it reads.
    pub fn each_var(&mut self, visit: &mut impl FnMut(&mut Self)) {
        match self {
            Self::Var(_) => visit(self),
            _ => self
                .parts()
                .iter_mut()
                .for_each(|part| part.each_var(visit)),
        }
    }

    /// Calls `visit` on the name of each variable that it reads or binds.
    pub fn each_name(&mut self, visit: &mut impl FnMut(&mut String)) {
        if let Self::Var(name) | Self::Filter(name, _) | Self::Forall(name, _) = self {
            visit(name);
        }
        self.parts()
            .iter_mut()
            .for_each(|part| part.each_name(visit));
    }

    /// Builds it anew, after a substitution.
    pub fn simplified(mut self) -> Self {
        for part in self.parts() {
            *part = std::mem::replace(part, Self::Bool(false)).simplified();
        }
        match self {
            Self::Binary(op, parts) => {
                let [left, right] = *parts;
                left.op(op, right)
            }
            Self::Not(inner) => inner.negated(),
            Self::Some(inner) => inner.some(),
            other => other,
        }
    }

    fn level(&self) -> u8 {
        match self {
            Self::Forall(..) => 0,
            Self::Binary(op, _) => op.spelling().1,
            Self::Not(_) => NOT,
            Self::Some(_) => COMPARISON,
            _ => ATOM,
        }
    }

    /// In brackets, unless it binds at least as tightly as `level`.
    fn at(&self, level: u8) -> String {
        match self.level() >= level {
            true => self.to_string(),
            false => format!("({self})"),
        }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = |expr: &Self| expr.at(COMPARISON + 1);
        match self {
            Self::Bool(truth) => truth.fmt(f),
            Self::Word(word) | Self::Var(word) => f.write_str(word),
            Self::Field(owner, name) => write!(f, "{}.{name}", owner.at(ATOM)),
            Self::Closure(from, steps) => write!(f, "{}.^({})", from.at(ATOM), steps.join(" + ")),
            Self::Binary(op, parts) => {
                let (word, level) = op.spelling();
                let chains = !matches!(op, Op::Implies | Op::Equal);
                let left = parts[0].at(level + u8::from(!chains));
                write!(f, "{left} {word} {}", parts[1].at(level + 1))
            }
            Self::Not(inner) => match &**inner {
                Self::Some(set) => write!(f, "no {}", operand(set)),
                Self::Binary(Op::Equal, sides) => {
                    write!(f, "{} != {}", operand(&sides[0]), operand(&sides[1]))
                }
                other => write!(f, "not {}", other.at(COMPARISON)),
            },
            Self::Some(set) => write!(f, "some {}", operand(set)),
            Self::Filter(var, parts) => write!(f, "filter({var} in {} | {})", parts[0], parts[1]),
            Self::Forall(var, parts) => write!(f, "forall {var} in {} | {}", parts[0], parts[1]),
        }
    }
}
