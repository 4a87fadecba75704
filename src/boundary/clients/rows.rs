//! The unaffected rows that a client makes, with the fields filled that the rules need.

use std::collections::{BTreeMap, BTreeSet};

use super::moves::{VALUES, in_both};
use super::world::World;
use crate::boundary::pair::ordered;
use crate::boundary::partition::Version;
use crate::boundary::starts::scalar_in;
use crate::interpreter::{Atom, Fact, Object, Store, broken_rules};
use crate::model::{EntityId, FieldId, Kind, Relation, field_named};

/// How many links are followed to the rows that a row needs.
const LONGEST_CHAIN: usize = 4;
/// The largest literal that `count` can be compared with.
const MOST_FIRST_ROWS: usize = 8;

/// What to put in a new row of each unaffected type, by the old version's id for it.
pub struct Blueprints<'a> {
    versions: [Version<'a>; 2],
    fillings: BTreeMap<EntityId, Vec<Filling>>,
}

struct Filling {
    /// An untouched column is in one version only.
    field: [Option<FieldId>; 2],
    content: Content,
}

enum Content {
    /// One that no other row has.
    Value,
    Scalar([Option<Atom>; 2]),
    Row([EntityId; 2]),
}

impl<'a> Blueprints<'a> {
    pub fn new(versions: [Version<'a>; 2]) -> Self {
        let outside = (versions[0].model.entities.ids()).filter(|&id| !versions[0].is_affected(id));
        let types = outside.filter_map(|id| in_both(versions, id));
        let fillings = types.map(|entity| (entity[0], fillings(versions, entity)));
        Self {
            versions,
            fillings: fillings.collect(),
        }
    }

    /// Where a client starts: with nothing, or with the rows that the rules demand.
    pub fn first_worlds(&self) -> [World; 2] {
        let mut worlds = <[World; 2]>::default();
        for _ in 0..=MOST_FIRST_ROWS {
            let broken = [0, 1].map(|i| broken_rules(self.versions[i].model, &worlds[i].store));
            if broken.iter().all(Vec::is_empty) {
                return worlds;
            }
            let wanted = (0..2).flat_map(|side| {
                let model = self.versions[side].model;
                broken[side].iter().filter_map(move |&rule| {
                    let reads = model.reads(None, &model.rules[rule].claim.formula);
                    reads.into_iter().find_map(|relation| match relation {
                        Relation::Live(id) => outside_both(self.versions, side, id),
                        _ => None,
                    })
                })
            });
            for entity in BTreeSet::from_iter(wanted) {
                for (side, world) in worlds.iter_mut().enumerate() {
                    world.create(entity[side]);
                    self.fill(entity[0], world.held.len() - 1, side, world);
                }
            }
        }
        Default::default()
    }

    /// Fills the row that the client holds at this position.
    pub fn fill(&self, entity: EntityId, position: usize, side: usize, world: &mut World) {
        self.fill_chain(&[(entity, position)], side, world);
    }

    /// Fills the last of some rows, each of which needs the next.
    fn fill_chain(&self, chain: &[(EntityId, usize)], side: usize, world: &mut World) {
        let Some(&(entity, position)) = chain.last() else {
            return;
        };
        for Filling { field, content } in self.fillings.get(&entity).into_iter().flatten() {
            let held = match content {
                Content::Value => Some(Atom::Value(VALUES + position as u32)),
                Content::Scalar(atoms) => atoms[side].clone(),
                Content::Row(target) => match chain.iter().find(|(each, _)| *each == target[0]) {
                    Some(&(_, earlier)) => Some(Atom::Object(world.held[earlier].clone())),
                    None => (chain.len() <= LONGEST_CHAIN).then(|| {
                        let longer = [chain, &[(target[0], world.held.len())]].concat();
                        let row = world.create(target[side]);
                        self.fill_chain(&longer, side, world);
                        Atom::Object(row)
                    }),
                },
            };
            if let (Some(field), Some(held)) = (field[side], held) {
                let owner = world.held[position].clone();
                world.store.insert(Fact::Field(field, owner, held));
            }
        }
    }
}

/// One for each field that is read by a rule which an empty row breaks.
fn fillings(versions: [Version; 2], entity: [EntityId; 2]) -> Vec<Filling> {
    let mut found: Vec<Filling> = Vec::new();
    for (side, version) in versions.into_iter().enumerate() {
        let model = version.model;
        let alone = Store::from_iter([Fact::Live(Object::initial(entity[side], 0))]);
        let broken = broken_rules(model, &alone).into_iter();
        let read = broken.flat_map(|rule| model.reads(None, &model.rules[rule].claim.formula));
        let read = BTreeSet::from_iter(read);
        for &id in &model.entities[entity[side]].fields {
            if read.contains(&Relation::Field(id))
                && found.iter().all(|each| each.field[side] != Some(id))
                && let Some(content) = content(versions, side, &model.fields[id].ty.kind)
            {
                let field = [0, 1].map(|i| {
                    let own = field_named(versions[i].model, entity[i], &model.fields[id].name);
                    own.filter(|_| i == side || !version.is_untouched(id))
                });
                found.push(Filling { field, content });
            }
        }
    }
    found
}

fn content(versions: [Version; 2], side: usize, kind: &Kind) -> Option<Content> {
    let scalar =
        |atom| Content::Scalar(versions.map(|to| scalar_in(versions[side].model, to.model, &atom)));
    match kind {
        Kind::Objects(types) => (types
            .iter()
            .find_map(|&id| outside_both(versions, side, id)))
        .map(Content::Row),
        Kind::Value => Some(Content::Value),
        Kind::Enum(values) => values.first().map(|&value| scalar(Atom::Enum(value))),
        Kind::Bool => Some(scalar(Atom::True)),
        Kind::Nothing => None,
    }
}

/// Old's and new's id for one version's type, if it is unaffected and can have rows.
fn outside_both(versions: [Version; 2], side: usize, id: EntityId) -> Option<[EntityId; 2]> {
    let [own, other] = in_both([versions[side], versions[1 - side]], id)?;
    (!versions[side].is_affected(id)).then(|| ordered(side, own, other))
}
