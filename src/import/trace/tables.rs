//! The entities and fields that a trace is about, and how a write to one reaches the others.

use std::ops::{BitOr, BitOrAssign};

use crate::import::document::{Document, Members};
use crate::model::{EntityId, FieldId, Id, OnDelete};

/// An entity stands for its whole table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Insert(EntityId),
    Delete(EntityId),
    Write(FieldId),
}

/// A set of effects. In a very large schema two may share a bit, which only adds conflicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects([u64; 16]);

impl Effects {
    pub fn meets(self, other: Self) -> bool {
        self.0.iter().zip(other.0).any(|(a, b)| a & b != 0)
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }
}

impl From<Effect> for Effects {
    fn from(effect: Effect) -> Self {
        let position = match effect {
            Effect::Insert(entity) => entity.index() % 192,
            Effect::Delete(entity) => 192 + entity.index() % 192,
            Effect::Write(field) => 384 + field.index() % 640,
        };
        let mut effects = Self::default();
        effects.0[position / 64] = 1 << (position % 64);
        effects
    }
}

impl BitOr for Effects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// All that deleting a row of some table can reach.
#[derive(Clone, Default)]
pub struct Reach {
    pub effects: Effects,
    /// The foreign keys that can stop it.
    pub restricts: Vec<FieldId>,
    /// Those of them whose rows a cascade can take too.
    pub contested: Vec<FieldId>,
    /// Whether a cascade can take other rows of the same table.
    pub comes_back: bool,
}

#[derive(Default)]
pub struct Tables {
    /// Of the spec, with no rules or actions.
    pub document: Document,
    reaches: Vec<Reach>,
}

impl Tables {
    pub fn new(document: Document) -> Self {
        let mut tables = Self {
            document,
            reaches: Vec::new(),
        };
        tables.reaches = tables
            .document
            .entities
            .ids()
            .map(|id| tables.survey(id))
            .collect();
        tables
    }

    fn survey(&self, entity: EntityId) -> Reach {
        let start = self.root(entity);
        let (mut reach, mut found, mut next) = (Reach::default(), vec![start], 0);
        while let Some(&table) = found.get(next) {
            next += 1;
            reach.effects |= Effect::Delete(table).into();
            for (id, field) in self.document.fields.iter() {
                if self
                    .targets(id)
                    .iter()
                    .all(|&target| self.root(target) != table)
                {
                    continue;
                }
                let owner = self.root(field.owner);
                match field.on_delete {
                    OnDelete::Cascade if owner == start => reach.comes_back = true,
                    OnDelete::Cascade if !found.contains(&owner) => found.push(owner),
                    OnDelete::Restrict => reach.restricts.push(id),
                    OnDelete::Nullify => reach.effects |= Effect::Write(id).into(),
                    OnDelete::Cascade | OnDelete::Dangle => {}
                }
            }
        }
        let is_taken =
            |it: &FieldId| found[1..].contains(&self.root(self.document.fields[*it].owner));
        reach.contested = reach.restricts.iter().copied().filter(is_taken).collect();
        reach
    }

    pub fn reach(&self, entity: EntityId) -> &Reach {
        &self.reaches[entity.index()]
    }

    pub fn lineage(&self, entity: EntityId) -> impl Iterator<Item = EntityId> {
        std::iter::successors(Some(entity), |&it| self.document.entities[it].extends)
    }

    pub fn root(&self, entity: EntityId) -> EntityId {
        self.lineage(entity).last().unwrap_or(entity)
    }

    pub fn is_a(&self, entity: EntityId, ancestor: EntityId) -> bool {
        self.lineage(entity).any(|each| each == ancestor)
    }

    /// In order, without those that another stands for.
    pub fn tops(&self, entities: &[EntityId]) -> Vec<EntityId> {
        let is_top = |&id: &EntityId| !self.lineage(id).skip(1).any(|up| entities.contains(&up));
        let mut tops: Vec<_> = entities.iter().copied().filter(is_top).collect();
        tops.sort();
        tops.dedup();
        tops
    }

    pub fn common(&self, some: &[EntityId], others: &[EntityId]) -> Vec<EntityId> {
        let within = |these: &[EntityId], those: &[EntityId]| -> Vec<EntityId> {
            let is_in = |&&it: &&EntityId| those.iter().any(|&up| self.is_a(it, up));
            these.iter().filter(is_in).copied().collect()
        };
        [within(some, others), within(others, some)].concat()
    }

    pub fn targets(&self, field: FieldId) -> &[EntityId] {
        match &self.document.fields[field].ty.members {
            Members::Rows(entities) => entities,
            _ => &[],
        }
    }

    pub fn dangles(&self, field: FieldId) -> bool {
        self.document.fields[field].on_delete == OnDelete::Dangle
    }

    pub fn deletions(&self, entities: &[EntityId]) -> Effects {
        let each = entities
            .iter()
            .map(|&it| Effects::from(Effect::Delete(self.root(it))));
        each.fold(Effects::default(), BitOr::bitor)
    }
}
