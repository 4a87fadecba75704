//! Stores and traces in terms that both versions share, and the search for a renaming.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::partition::Version;
use super::trace::Crossing;
use crate::interpreter::{Atom, Fact, Object, ObjectId, Search, Store};

/// How many pairings are tried before the search for a renaming gives up.
const ATTEMPTS: usize = 5_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Fixed(Constant),
    /// An object that may be renamed to another of its class: its type, or none if that is affected.
    Free {
        class: Option<String>,
        object: Object,
    },
}

/// What must be the same in both versions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Constant {
    /// An unaffected row of the start, by its type and number.
    Row(String, u32),
    /// An object that a client holds, by its position there.
    Held(usize),
    Value(u32),
    Enum(String),
    True,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tuple {
    pub label: Label,
    pub terms: Vec<Term>,
}

/// What a tuple says of its terms.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Label {
    /// A row of this type is there, or holds something.
    Stored(String, Option<Cell>),
    /// The element at this position of a trace.
    Element(usize, Crossing),
    /// A member of one of that element's values.
    Passed(usize, usize),
    /// The object, which a client holds, is deleted.
    Deleted,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub field: String,
    /// Whether this is the mark of a stale key, and not what the field holds.
    pub is_stale: bool,
}

pub type Shape = BTreeSet<Tuple>;
pub type Bijection = BTreeMap<Object, Object>;

impl Version<'_> {
    /// Affected objects share one class, since a version may serve a caller with other types.
    pub fn term(self, atom: &Atom) -> Term {
        let constant = match atom {
            Atom::Object(object) => {
                let class =
                    (!self.is_affected(object.entity)).then(|| self.name(object.entity).to_owned());
                match (class, &object.id) {
                    (Some(name), ObjectId::Initial(number)) => Constant::Row(name, *number),
                    (class, _) => {
                        let object = object.clone();
                        return Term::Free { class, object };
                    }
                }
            }
            Atom::Value(value) => Constant::Value(*value),
            Atom::Enum(value) => Constant::Enum(self.model.enum_values[*value].clone()),
            Atom::True => Constant::True,
        };
        Term::Fixed(constant)
    }

    /// The rows of the unaffected types. A link into the affected part is only present or absent.
    pub fn unaffected(self, store: &Store, term: &dyn Fn(&Atom) -> Term) -> Shape {
        let outside = |atom: &&Atom| !atom.as_object().is_some_and(|o| self.is_affected(o.entity));
        let tuple = |fact: &Fact| {
            let cell = |id, is_stale| {
                let field = self.model.fields[id].name.clone();
                Some(Cell { field, is_stale })
            };
            let (owner, cell, held) = match fact {
                Fact::Live(owner) => (owner, None, None),
                Fact::Field(id, ..) | Fact::Stale(id, _) if self.is_untouched(*id) => return None,
                Fact::Field(id, owner, held) => {
                    (owner, cell(*id, false), Some(held).filter(outside))
                }
                Fact::Stale(id, owner) => (owner, cell(*id, true), None),
                Fact::Member(..) => return None,
            };
            let row = Atom::Object(owner.clone());
            outside(&&row).then(|| Tuple {
                label: Label::Stored(self.name(owner.entity).to_owned(), cell),
                terms: [&row].into_iter().chain(held).map(term).collect(),
            })
        };
        store.iter().filter_map(tuple).collect()
    }
}

/// A renaming of `old`'s free objects that makes it `new`.
pub fn renaming(old: &Shape, new: &Shape) -> Search<Bijection> {
    if old.len() != new.len() {
        return Search::Absent;
    }
    let colours = [old, new].map(|shape| free(shape).map(|object| (object, 0)).collect());
    pair_off([old, new], colours, &mut { ATTEMPTS })
}

/// Objects of different colours can't be each other's counterparts.
type Colours<'a> = BTreeMap<&'a Object, u64>;

fn pair_off<'a>(
    shapes: [&'a Shape; 2],
    mut colours: [Colours<'a>; 2],
    attempts: &mut usize,
) -> Search<Bijection> {
    let Some(left) = attempts.checked_sub(1) else {
        return Search::GaveUp;
    };
    *attempts = left;
    let classes = loop {
        let before = BTreeSet::from_iter(colours[0].values()).len();
        colours = [0, 1].map(|side| refined(shapes[side], &colours[side]));
        let mut classes: BTreeMap<u64, [Vec<&Object>; 2]> = BTreeMap::new();
        for (side, colours) in colours.iter().enumerate() {
            for (object, colour) in colours {
                classes.entry(*colour).or_default()[side].push(object);
            }
        }
        if classes.values().any(|[old, new]| old.len() != new.len()) {
            return Search::Absent;
        }
        if classes.len() <= before {
            break classes;
        }
    };
    let Some((colour, [old, new])) = classes.iter().find(|(_, [old, _])| old.len() > 1) else {
        let pairs = classes.values().map(|[a, b]| (a[0].clone(), b[0].clone()));
        return checked(shapes, pairs.collect());
    };
    for candidate in new {
        let mut guess = colours.clone();
        guess[0].insert(old[0], !colour);
        guess[1].insert(candidate, !colour);
        match pair_off(shapes, guess, attempts) {
            Search::Absent => {}
            settled => return settled,
        }
    }
    Search::Absent
}

/// Colours each object by the tuples that it is in.
fn refined<'a>(shape: &'a Shape, colours: &Colours<'a>) -> Colours<'a> {
    let mut places: BTreeMap<&Object, Vec<u64>> = BTreeMap::new();
    for tuple in shape {
        let look = |term: &'a Term| match term {
            Term::Fixed(constant) => (Some(constant), None),
            Term::Free { class, object } => (None, Some((class, colours.get(object)))),
        };
        let looks: Vec<_> = tuple.terms.iter().map(look).collect();
        for (index, term) in tuple.terms.iter().enumerate() {
            if let Term::Free { object, .. } = term {
                let place = FxBuildHasher.hash_one((&tuple.label, index, &looks));
                places.entry(object).or_default().push(place);
            }
        }
    }
    let colour = |(object, mut places): (&'a Object, Vec<u64>)| {
        places.sort_unstable();
        (object, FxBuildHasher.hash_one(places))
    };
    places.into_iter().map(colour).collect()
}

fn checked([old, new]: [&Shape; 2], bijection: Bijection) -> Search<Bijection> {
    let maps_into_new = |tuple: &Tuple| {
        let mut image = tuple.clone();
        for term in &mut image.terms {
            if let Term::Free { object, .. } = term {
                *object = bijection[object].clone();
            }
        }
        new.contains(&image)
    };
    if old.iter().all(maps_into_new) {
        Search::Found(bijection)
    } else {
        Search::Absent
    }
}

fn free(shape: &Shape) -> impl Iterator<Item = &Object> {
    let terms = shape.iter().flat_map(|tuple| &tuple.terms);
    terms.filter_map(|term| match term {
        Term::Free { object, .. } => Some(object),
        Term::Fixed(_) => None,
    })
}

/// The labels under which two stores differ.
pub fn differing(shapes: [&Shape; 2]) -> BTreeSet<Label> {
    let labels = shapes.into_iter().flatten().map(|tuple| &tuple.label);
    let labels: BTreeSet<&Label> = labels.collect();
    let differs = |label: &&Label| {
        let [old, new]: [Shape; 2] = shapes.map(|shape| {
            let part = shape.iter().filter(|tuple| tuple.label == **label);
            part.cloned().collect()
        });
        renaming(&old, &new) == Search::Absent
    };
    let alone: BTreeSet<Label> = labels.into_iter().filter(differs).cloned().collect();
    if !alone.is_empty() {
        return alone;
    }
    // Each has a renaming of its own, but no one renaming serves them all.
    let is_free = |term: &Term| matches!(term, Term::Free { .. });
    (shapes.into_iter().flatten())
        .filter(|tuple| {
            matches!(tuple.label, Label::Stored(_, Some(_))) && tuple.terms.iter().any(is_free)
        })
        .map(|tuple| tuple.label.clone())
        .collect()
}
