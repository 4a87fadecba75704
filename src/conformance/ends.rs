//! Compares a store with the one that a real request left, up to renaming of what is new.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use crate::interpreter::{Atom, Distance, Fact, Object, Store};
use crate::model::{EntityId, FieldId};

pub struct RealEnd<'s> {
    start: &'s Store,
    store: &'s Store,
    /// The start store holds the values below this.
    old_values: u32,
    shapes: Vec<Shape>,
    start_shapes: Vec<Shape>,
    changed_rows: BTreeSet<&'s Object>,
}

/// A fact with its new rows and values made anonymous.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Live(Term),
    Field(FieldId, Term, Term),
    Stale(FieldId, Term),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Old(Atom),
    NewRow(EntityId),
    NewValue,
}

impl<'s> RealEnd<'s> {
    pub fn new(start: &'s Store, store: &'s Store, old_values: u32) -> Self {
        let only =
            |one: &'s Store, other: &'s Store| one.iter().filter(|fact| !other.contains(fact));
        let changes = only(start, store).chain(only(store, start));
        let mut end = Self {
            changed_rows: changes.flat_map(Fact::objects).collect(),
            start,
            store,
            old_values,
            shapes: Vec::new(),
            start_shapes: Vec::new(),
        };
        (end.shapes, end.start_shapes) = (end.shapes_of(store), end.shapes_of(start));
        end
    }

    pub fn distance(&self, store: &Store) -> Distance {
        let shapes = self.shapes_of(store);
        let (mut ours, mut real) = (shapes.iter().peekable(), self.shapes.iter().peekable());
        let was_there = |shape| self.start_shapes.binary_search(shape).is_ok();
        let mut distance = Distance::default();
        loop {
            let order = match (ours.peek(), real.peek()) {
                (Some(one), Some(other)) => one.cmp(other),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => return distance,
            };
            let extra = ours.next_if(|_| order.is_le());
            let missing = real.next_if(|_| order.is_ge());
            match (extra, missing) {
                (Some(extra), None) if !was_there(extra) => distance.astray += 1,
                (None, Some(missing)) if was_there(missing) => distance.astray += 1,
                (Some(_), Some(_)) => {}
                _ => distance.to_do += 1,
            }
        }
    }

    /// Whether the request put that value in that field of some row.
    pub fn wrote(&self, field: FieldId, value: &Atom) -> bool {
        let is_new = |row: &Object| !self.start.held(field, row).any(|held| held == value);
        (self.store.pairs(field)).any(|(row, held)| held == value && is_new(row))
    }

    /// Whether the request changed or deleted that row, or a link to it.
    pub fn concerns(&self, row: &Object) -> bool {
        self.changed_rows.contains(row)
    }

    pub fn is(&self, store: &Store) -> bool {
        if self.shapes_of(store) != self.shapes {
            return false;
        }
        let (ours, real) = (self.new_atoms(store), self.new_atoms(self.store));
        ours.len() == real.len() && self.renames(store, &ours, &real, &mut Vec::new())
    }

    /// Whether `pairs` extends to a one-to-one renaming of `ours` that makes each fact a real one.
    fn renames<'a>(
        &self,
        store: &Store,
        ours: &'a [Atom],
        real: &'a [Atom],
        pairs: &mut Vec<(&'a Atom, &'a Atom)>,
    ) -> bool {
        let mut decided = store.iter().filter_map(|fact| self.renamed(fact, pairs));
        if !decided.all(|fact| self.store.contains(&fact)) {
            return false;
        }
        let Some(next) = ours.get(pairs.len()) else {
            return true;
        };
        real.iter().any(|image| {
            if self.term(image) != self.term(next) || pairs.iter().any(|(_, used)| *used == image) {
                return false;
            }
            pairs.push((next, image));
            let fits = self.renames(store, ours, real, pairs);
            pairs.pop();
            fits
        })
    }

    /// `None` while something in it has no new name.
    fn renamed(&self, fact: &Fact, pairs: &[(&Atom, &Atom)]) -> Option<Fact> {
        let atom = |atom: &Atom| match self.term(atom) {
            Term::Old(same) => Some(same),
            _ => (pairs.iter()).find_map(|&(from, to)| (from == atom).then(|| to.clone())),
        };
        let object = |object: &Object| atom(&Atom::Object(object.clone()))?.as_object().cloned();
        Some(match fact {
            Fact::Live(row) => Fact::Live(object(row)?),
            Fact::Field(field, row, held) => Fact::Field(*field, object(row)?, atom(held)?),
            Fact::Stale(field, row) => Fact::Stale(*field, object(row)?),
            Fact::Member(..) => return None,
        })
    }

    fn new_atoms(&self, store: &Store) -> Vec<Atom> {
        let atoms = store.iter().filter_map(|fact| match fact {
            Fact::Live(object) => Some(Atom::Object(object.clone())),
            Fact::Field(_, _, held) => Some(held.clone()),
            _ => None,
        });
        let new = atoms.filter(|atom| !matches!(self.term(atom), Term::Old(_)));
        Vec::from_iter(BTreeSet::from_iter(new))
    }

    fn shapes_of(&self, store: &Store) -> Vec<Shape> {
        let row = |object: &Object| self.term(&Atom::Object(object.clone()));
        let shapes = store.iter().filter_map(|fact| match fact {
            Fact::Live(object) => Some(Shape::Live(row(object))),
            Fact::Field(field, owner, held) => {
                Some(Shape::Field(*field, row(owner), self.term(held)))
            }
            Fact::Stale(field, owner) => Some(Shape::Stale(*field, row(owner))),
            Fact::Member(..) => None,
        });
        let mut shapes: Vec<Shape> = shapes.collect();
        shapes.sort();
        shapes
    }

    fn term(&self, atom: &Atom) -> Term {
        match atom {
            Atom::Object(object) if !self.start.is_live(object) => Term::NewRow(object.entity),
            Atom::Value(number) if *number >= self.old_values => Term::NewValue,
            _ => Term::Old(atom.clone()),
        }
    }
}
