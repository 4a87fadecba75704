//! Stores and traces in terms that both versions share, and the search for a renaming.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::partition::Version;
use crate::interpreter::{Atom, Fact, Object, ObjectId, Search, Store};

/// How many pairings are tried before the search for a renaming gives up.
const ATTEMPTS: usize = 5_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    /// It must be the same in both versions.
    Fixed(String),
    /// An object that may be renamed to another of its class.
    Free { class: String, object: Object },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tuple {
    pub label: String,
    pub terms: Vec<Term>,
}

pub type Shape = BTreeSet<Tuple>;
pub type Bijection = BTreeMap<Object, Object>;

impl Version<'_> {
    /// Affected objects share one class, since a version may serve a caller with other types.
    pub fn term(self, atom: &Atom) -> Term {
        let free = |class: &str, object: &Object| Term::Free {
            class: class.to_owned(),
            object: object.clone(),
        };
        match atom {
            Atom::Object(object) if self.is_affected(object.entity) => free("", object),
            Atom::Object(object) => match object.id {
                ObjectId::Initial(n) => Term::Fixed(format!("{}#{n}", self.name(object.entity))),
                ObjectId::Created(_) => free(self.name(object.entity), object),
            },
            Atom::Value(value) => Term::Fixed(value.to_string()),
            Atom::Enum(value) => Term::Fixed(format!(":{}", self.model.enum_values[*value])),
            Atom::True => Term::Fixed("true".to_owned()),
        }
    }

    /// The rows of the unaffected types, labelled `Type` and `Type.field`. A link into the
    /// affected part is only present or absent.
    pub fn unaffected(self, store: &Store, term: &dyn Fn(&Atom) -> Term) -> Shape {
        let outside = |atom: &&Atom| !atom.as_object().is_some_and(|o| self.is_affected(o.entity));
        let tuple = |fact: &Fact| {
            let field = |id| format!(".{}", self.model.fields[id].name);
            let (owner, suffix, held) = match fact {
                Fact::Live(owner) => (owner, String::new(), None),
                Fact::Field(id, owner, held) => (owner, field(*id), Some(held).filter(outside)),
                Fact::Stale(id, owner) => (owner, field(*id) + ".stale", None),
                Fact::Member(..) => return None,
            };
            let row = Atom::Object(owner.clone());
            outside(&&row).then(|| Tuple {
                label: format!("{}{suffix}", self.name(owner.entity)),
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
            Term::Fixed(text) => (text, None),
            Term::Free { class, object } => (class, colours.get(object)),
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

/// The labels, such as `Post` and `Post.author`, under which two stores differ.
pub fn differing(shapes: [&Shape; 2]) -> BTreeSet<String> {
    let labels = shapes.into_iter().flatten().map(|tuple| &tuple.label);
    let labels: BTreeSet<&String> = labels.collect();
    let differs = |label: &&String| {
        let [old, new]: [Shape; 2] = shapes.map(|shape| {
            let part = shape.iter().filter(|tuple| tuple.label == **label);
            part.cloned().collect()
        });
        renaming(&old, &new) == Search::Absent
    };
    let alone: BTreeSet<String> = labels.into_iter().filter(differs).cloned().collect();
    if !alone.is_empty() {
        return alone;
    }
    // Each has a renaming of its own, but no one renaming serves them all.
    let is_free = |term: &Term| matches!(term, Term::Free { .. });
    (shapes.into_iter().flatten())
        .filter(|tuple| tuple.label.contains('.') && tuple.terms.iter().any(is_free))
        .map(|tuple| tuple.label.clone())
        .collect()
}
