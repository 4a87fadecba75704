//! One version's store as a client sees it, and what a call does to it.

use std::collections::{BTreeMap, BTreeSet};

use crate::boundary::pair::TRACED_BUDGET;
use crate::boundary::partition::Version;
use crate::boundary::shape::{Constant, Label, Shape, Term, Tuple};
use crate::boundary::trace::{Element, shape, trace};
use crate::evidence::Replayed;
use crate::interpreter::{Atom, EventKind, Fact, Object, ObjectId, Outcome, Run, Start, Store};
use crate::model::{Action, EntityId};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct World {
    pub store: Store,
    /// What has crossed the boundary, and every unaffected row. An index means the same object
    /// in both versions.
    pub held: Vec<Object>,
}

/// One way in which a call can go.
pub struct Reply<'a> {
    pub run: Replayed<'a, Run>,
    /// What the client sees, with new objects numbered as they appear. Empty if the call fails.
    pub seen: Shape,
    /// The same, with new objects open to renaming.
    pub unnumbered: Shape,
    /// It names new objects as `next` does.
    pub trace: Vec<Element>,
    /// Whether nothing but chance orders the new objects, so that an index need not mean the
    /// same one in both versions.
    pub is_ambiguous: bool,
    /// `None` if the call fails.
    pub next: Option<World>,
}

impl World {
    /// Adds a row with empty fields, which the client holds.
    pub fn create(&mut self, entity: EntityId) -> Object {
        let object = self.unused(entity, std::iter::empty());
        self.store.insert(Fact::Live(object.clone()));
        self.held.push(object.clone());
        object
    }

    fn unused<'a>(&'a self, entity: EntityId, also: impl Iterator<Item = &'a Object>) -> Object {
        let taken = self.store.objects().chain(&self.held).chain(also);
        let next = taken.filter_map(|object| match object.id {
            ObjectId::Initial(number) if object.entity == entity => Some(number + 1),
            _ => None,
        });
        Object::initial(entity, next.max().unwrap_or(0))
    }

    /// Every way in which the call can go, unless that was not found out. Where fields are not
    /// `private`, the client sees only the result and the store.
    pub fn call<'a>(
        &self,
        version: Version<'a>,
        entry: &'a Action,
        arguments: Vec<Vec<Atom>>,
        private: bool,
    ) -> Option<Vec<Reply<'a>>> {
        let store = self.store.clone();
        let start = Start { store, arguments };
        let (runs, is_cut_off) = Replayed::every_run(version.model, entry, &start, TRACED_BUDGET)?;
        let replies = runs
            .into_iter()
            .map(|run| self.reply(version, entry, run, private));
        (!is_cut_off).then(|| replies.collect())
    }

    fn reply<'a>(
        &self,
        version: Version,
        entry: &Action,
        run: Replayed<'a, Run>,
        private: bool,
    ) -> Reply<'a> {
        let mut reply = Reply {
            seen: Shape::new(),
            unnumbered: Shape::new(),
            trace: trace(version, entry, &run),
            is_ambiguous: false,
            next: None,
            run,
        };
        let run = &reply.run;
        if run.outcome != Outcome::Committed {
            return reply;
        }
        let hidden = if private {
            0
        } else {
            reply.trace.len().saturating_sub(1)
        };
        let visible = &reply.trace[hidden..];
        let created = || {
            run.events.iter().filter_map(|event| match &event.kind {
                EventKind::Created(object) => Some(object),
                _ => None,
            })
        };
        let outside = |row: &&Object| !version.is_affected(row.entity) && run.end.is_live(row);
        let mut held = self.held.clone();
        let crossed = visible.iter().flat_map(|element| &element.values);
        let crossed = crossed.map(|set| Vec::from_iter(set.iter().filter_map(Atom::as_object)));
        for group in crossed.chain([created().filter(outside).collect()]) {
            let mut classes = BTreeSet::new();
            for object in group {
                if !held.contains(object) {
                    held.push(object.clone());
                    let class = Some(object.entity).filter(|&id| !version.is_affected(id));
                    reply.is_ambiguous |= !classes.insert(class);
                }
            }
        }
        let view = |numbered: &[Object]| {
            let term = |atom: &Atom| match numbered.iter().position(|o| atom.as_object() == Some(o))
            {
                Some(index) => Term::Fixed(Constant::Held(index)),
                None => version.term(atom),
            };
            let mut all = shape(visible, &term);
            all.append(&mut version.unaffected(&run.end, &term));
            let deleted = held.iter().filter(|object| !run.end.is_live(object));
            all.extend(deleted.map(|object| Tuple {
                label: Label::Deleted,
                terms: vec![term(&Atom::Object(object.clone()))],
            }));
            all
        };
        reply.seen = view(&held);
        reply.unnumbered = view(&self.held);
        // The next call would give the same names to the rows that it creates.
        let mut settled = BTreeMap::new();
        for object in created() {
            settled.insert(object.clone(), self.unused(object.entity, settled.values()));
        }
        let row = |object: &Object| settled.get(object).unwrap_or(object).clone();
        let facts = run.end.iter().filter_map(|fact| match fact {
            Fact::Live(object) => Some(Fact::Live(row(object))),
            Fact::Field(field, owner, held) => {
                let target = held.as_object().map(|object| Atom::Object(row(object)));
                Some(Fact::Field(
                    *field,
                    row(owner),
                    target.unwrap_or(held.clone()),
                ))
            }
            Fact::Stale(field, owner) => Some(Fact::Stale(*field, row(owner))),
            Fact::Member(..) => None,
        });
        let (store, held) = (facts.collect(), held.iter().map(row).collect());
        for atom in reply.trace.iter_mut().flat_map(|e| &mut e.values).flatten() {
            if let Atom::Object(object) = atom {
                *object = row(object);
            }
        }
        reply.next = Some(Self { store, held });
        reply
    }
}
