//! What a Ruby expression is known to be, in terms of the spec's variables.

use std::rc::Rc;

use super::state::{Frame, Id};
use crate::import::rails::app::{ColumnKind, ModelId};
use crate::import::ruby::Routine;
use crate::import::spec::Expr;

/// But for a [`Relation`], which is lazy as in Rails, its expressions read only variables, and so
/// keep their meaning when the store changes.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Unknown,
    /// Unknown, but neither nil nor false.
    Present,
    Nil,
    Truth(Expr),
    Text(String),
    Int(i64),
    /// A number of rows, of which all that is known is whether it is more than zero.
    Count(Expr),
    /// A part of the request's `params`, by the keys that lead to it.
    Param(String),
    /// Parameters, of which only these keys count.
    Permitted(Vec<String>),
    Array(Vec<Value>),
    /// What is under [`REST`] is merged in.
    Hash(Vec<(String, Value)>),
    Class(String),
    /// An instance of a class of the application that is no model.
    Object(String, Id),
    /// An instance of a model, or nil.
    Record(Id),
    /// The id of a row of one of these models, or nil.
    Key(Vec<ModelId>, Expr),
    Rows(Relation),
    Keys(Relation),
    /// What a column that is no boolean holds.
    Scalar(ColumnKind, Expr),
    Block(Closure),
    /// What `respond_to` yields.
    Format,
    /// A record's `errors`.
    Errors,
}

/// The key of a hash's part whose own keys are not written out.
pub const REST: &str = "";

#[derive(Clone, Debug, PartialEq)]
pub struct Relation {
    pub models: Vec<ModelId>,
    pub set: Expr,
    /// If not, it is some unknown subset of `set`.
    pub is_exact: bool,
    /// What a row that is made through it is given.
    pub presets: Vec<(String, Value)>,
    /// Conditions left out of `set`, whose value may be a list. A search for one row uses them.
    pub loose: Vec<(String, Value)>,
    pub via: Option<Via>,
}

/// The association that a relation comes from.
#[derive(Clone, Debug, PartialEq)]
pub struct Via {
    pub owner: Id,
    pub name: String,
    /// False once a query has narrowed it.
    pub is_whole: bool,
}

#[derive(Clone, Debug)]
pub struct Closure {
    pub routine: Rc<Routine>,
    pub frame: Rc<Frame>,
}

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.routine, &other.routine) && self.frame.id == other.frame.id
    }
}

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    /// Keyword arguments are a hash at the end.
    pub values: Vec<Value>,
    /// A closure, or a method's name.
    pub block: Option<Value>,
}

impl Value {
    pub fn bool(truth: bool) -> Self {
        Self::Truth(Expr::Bool(truth))
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_falsy(&self) -> bool {
        matches!(self, Self::Nil | Self::Truth(Expr::Bool(false)))
    }

    /// Itself, or what it holds if it is an array or a hash.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Array(items) => items.iter().flat_map(Self::leaves).collect(),
            Self::Hash(pairs) => pairs.iter().flat_map(|(_, value)| value.leaves()).collect(),
            other => vec![other],
        }
    }

    /// In a hash, what is written under a key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Hash(pairs) = self else {
            return None;
        };
        let pair = pairs.iter().rfind(|(name, _)| name == key);
        pair.map(|(_, value)| value)
    }

    /// As the pairs of a hash.
    pub fn into_pairs(self) -> Vec<(String, Self)> {
        match self {
            Self::Hash(pairs) => pairs,
            Self::Nil => Vec::new(),
            other => vec![(REST.to_owned(), other)],
        }
    }
}

impl Relation {
    pub fn of(models: Vec<ModelId>, set: Expr) -> Self {
        Self {
            models,
            set,
            is_exact: true,
            presets: Vec::new(),
            loose: Vec::new(),
            via: None,
        }
    }

    pub fn narrowed(mut self, narrow: impl FnOnce(Expr) -> Expr) -> Self {
        self.set = narrow(self.set);
        if let Some(via) = &mut self.via {
            via.is_whole = false;
        }
        self
    }

    pub fn subset(self) -> Self {
        Self {
            is_exact: false,
            ..self.narrowed(|set| set)
        }
    }

    pub fn is_known(&self) -> bool {
        self.is_exact && self.loose.is_empty()
    }
}

impl Arguments {
    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        let (values, block) = (values.into_iter().collect(), None);
        Self { values, block }
    }

    pub fn at(&self, index: usize) -> Value {
        self.values.get(index).cloned().unwrap_or(Value::Nil)
    }

    /// All but the first.
    pub fn rest(&self) -> Self {
        Self {
            values: self.values.iter().skip(1).cloned().collect(),
            block: self.block.clone(),
        }
    }
}
