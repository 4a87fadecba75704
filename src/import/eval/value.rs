//! What Ruby's values are, when not everything about them is known.

use std::rc::Rc;

use super::classes::Context;
use super::{ClassId, Classes, ObjId};
use crate::import::ruby::{Routine, Sym, sym};
use crate::import::trace::Term;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// In a slot: whatever it held when the run began, if anything.
    Unset,
    Nil,
    Bool(Term),
    Int(i64),
    Str(Sym),
    Sym(Sym),
    Data(DataKind, Term),
    /// A stored object may be of any of several classes.
    Object(ObjId, Classes),
    Class(ClassId),
    Proc(Rc<Closure>),
    /// A set of rows or a moment, which only the prelude sees.
    Term(Term),
    /// In a slot: what an array or a hash holds.
    Items(Rc<[Item]>),
    /// Just one of the conditions holds. No alternative is a choice itself.
    Choice(Rc<[(Term, Value)]>),
}

/// What is known of a value that can't be computed. The first four are neither nil nor false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum DataKind {
    Text,
    Number,
    Time,
    /// Part of the request.
    Param,
    /// Any of Ruby's own values, with no object of the application in it.
    Plain,
    /// What a gem keeps in tables that are apart from the spec.
    Apart,
    /// What outside code has returned.
    Outside,
    /// Anything at all.
    Unknown,
}

#[derive(Debug)]
pub struct Closure {
    pub routine: Rc<Routine>,
    pub frame: ObjId,
    pub(super) context: Rc<Context>,
    pub is_lambda: bool,
}

/// An element of an array or a pair of a hash, or any number of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// Whether it is there; for many, whether there is at least one.
    pub when: Term,
    pub key: Option<Value>,
    /// For many, the *population*: an object that holds the pattern for their keys and values.
    pub value: Value,
    pub many: Option<Many>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Many {
    /// The rows that there is one element for, and a moment at which they all existed.
    pub rows: Option<[Term; 2]>,
    /// Whether these are all the elements of their population.
    pub is_whole: bool,
    /// Whether a row may have several elements.
    pub repeats: bool,
    /// Whether rows may have been deleted since, by code that is not in the trace at hand.
    pub has_lost_rows: bool,
}

impl Many {
    /// Elements that have no rows.
    pub const ANY: Self = Self {
        rows: None,
        is_whole: true,
        repeats: false,
        has_lost_rows: false,
    };

    /// All but its terms.
    pub fn form(self) -> [bool; 4] {
        [
            self.rows.is_some(),
            self.is_whole,
            self.repeats,
            self.has_lost_rows,
        ]
    }
}

impl Eq for Closure {}

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.routine, &other.routine)
            && self.frame == other.frame
            && self.is_lambda == other.is_lambda
    }
}

impl DataKind {
    pub fn may_be_nil(self) -> bool {
        self >= Self::Plain
    }

    /// The kind of what a method of such a value gives.
    pub fn derived(self) -> Self {
        self.max(Self::Plain)
    }
}

impl Item {
    pub fn one(key: Option<Value>, value: Value) -> Self {
        Self {
            when: Term::TRUE,
            key,
            value,
            many: None,
        }
    }

    pub fn is_certain(&self) -> bool {
        self.when == Term::TRUE && self.many.is_none()
    }
}

impl Value {
    pub const TRUE: Self = Self::Bool(Term::TRUE);
    pub const FALSE: Self = Self::Bool(Term::FALSE);

    pub fn truth(value: bool) -> Self {
        Self::Bool(Term::truth(value))
    }

    pub fn string(text: &str) -> Self {
        Self::Str(sym(text))
    }

    pub fn symbol(text: &str) -> Self {
        Self::Sym(sym(text))
    }

    /// A string's or a symbol's text.
    #[inline]
    pub fn name(&self) -> Option<Sym> {
        match self {
            Self::Str(name) | Self::Sym(name) => Some(*name),
            _ => None,
        }
    }

    #[inline]
    pub fn object(&self) -> Option<ObjId> {
        match self {
            Self::Object(id, _) => Some(*id),
            Self::Class(id) => Some(id.object()),
            _ => None,
        }
    }

    #[inline]
    pub fn may_hold_objects(&self) -> bool {
        matches!(
            self,
            Self::Object(..) | Self::Proc(_) | Self::Items(_) | Self::Choice(_)
        )
    }

    /// Visits the objects and the frames that it names.
    pub fn each_object(&self, visit: &mut impl FnMut(ObjId)) {
        match self {
            Self::Object(id, _) => visit(*id),
            Self::Proc(closure) => visit(closure.frame),
            Self::Items(items) => (items.iter())
                .flat_map(|item| item.key.iter().chain([&item.value]))
                .for_each(|part| part.each_object(visit)),
            Self::Choice(all) => all.iter().for_each(|it| it.1.each_object(visit)),
            _ => {}
        }
    }

    pub fn term(&self) -> Option<Term> {
        match self {
            Self::Term(term) => Some(*term),
            _ => None,
        }
    }

    pub fn is_constant(&self) -> bool {
        match self {
            Self::Bool(term) => term.known().is_some(),
            other => matches!(
                other,
                Self::Nil | Self::Int(_) | Self::Str(_) | Self::Sym(_) | Self::Class(_)
            ),
        }
    }

    #[inline]
    pub fn alternatives(&self) -> impl DoubleEndedIterator<Item = (Term, &Self)> + Clone {
        let (all, only) = match self {
            Self::Choice(all) => (&all[..], None),
            only => (&[][..], Some((Term::TRUE, only))),
        };
        all.iter().map(|(when, value)| (*when, value)).chain(only)
    }
}
