//! Random starts that satisfy the rules.

use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::culprit::reasons;
use super::eval::Evaluator;
use super::{Atom, Culprit, Fact, Object, Start, Store, broken_rules, write};
use crate::model::{
    Action, EntityId, FieldId, Formula, Kind, Model, Multiplicity, Relation, Type, WriteOp,
};

/// How many stores are drawn before giving up.
const ATTEMPTS: usize = 8;
/// How many times a store's broken rules are gone through. Mending one can break another.
const ROUNDS: usize = 24;
/// How many edits are tried on a broken rule before a row is dropped instead.
const EDITS: usize = 16;
/// How many types get rows besides those that the action touches.
const BYSTANDERS: usize = 6;
/// How many of the touched types get rows. A cascade from a central type can touch hundreds.
const TOUCHED: usize = 12;

/// A well-formed start in which every rule holds, with at most `max_rows` rows of each type.
/// `None` means that none was hit upon, not that none exists.
pub fn sample_start(
    model: &Model,
    action: &Action,
    max_rows: usize,
    rng: &mut impl Rng,
) -> Option<Start> {
    (0..ATTEMPTS).find_map(|_| {
        let mut sampler = Sampler {
            model,
            max_rows,
            density: rng.random_range(0.2..0.9),
            values: rng.random_range(1..=max_rows.saturating_add(1)),
            rng,
        };
        let drawn = sampler.draw(action);
        let store = sampler.mend(drawn)?;
        let types = action
            .params
            .iter()
            .map(|&param| &action.variables[param].ty);
        let arguments = types
            .map(|ty| sampler.argument(&store, ty))
            .collect::<Option<_>>()?;
        Some(Start { store, arguments })
    })
}

struct Sampler<'a, R> {
    model: &'a Model,
    max_rows: usize,
    /// The chance that something optional is there. It varies, so that stores do.
    density: f64,
    /// How many values there are to choose from.
    values: usize,
    rng: &'a mut R,
}

impl<R: Rng> Sampler<'_, R> {
    /// A store that fits the schema, with no regard for the rules.
    fn draw(&mut self, action: &Action) -> Store {
        let mut store = Store::default();
        for entity in self.populated_types(action) {
            for _ in 0..self.rng.random_range(0..=self.max_rows) {
                self.add_row(&mut store, entity);
            }
        }
        for &param in &action.params {
            let ty = &action.variables[param].ty;
            if ty.multiplicity == Multiplicity::One {
                self.provide(&mut store, &ty.kind);
            }
        }
        for row in store.objects().cloned().collect::<Vec<_>>() {
            self.fill(&mut store, &row);
        }
        store
    }

    /// The types that the action touches, and a few more: first of all those that link to them.
    fn populated_types(&mut self, action: &Action) -> Vec<EntityId> {
        let Model {
            entities, fields, ..
        } = self.model;
        let mut footprint = self.model.footprint(action, &action.body);
        footprint.reads.append(&mut footprint.writes);
        for claim in &action.ensures {
            footprint
                .reads
                .extend(self.model.reads(Some(action), &claim.formula));
        }
        let touched: BTreeSet<EntityId> = types_in(&footprint.reads).collect();
        let links_to_touched = |entity: &EntityId| {
            entities[*entity].fields.iter().any(|&field| {
                matches!(&fields[field].ty.kind, Kind::Objects(to) if !to.is_disjoint(&touched))
            })
        };
        let concrete = entities
            .ids()
            .filter(|id| entities[*id].concrete.contains(id));
        let mut others: Vec<EntityId> = concrete.filter(|id| !touched.contains(id)).collect();
        others.shuffle(self.rng);
        others.sort_by_cached_key(|entity| !links_to_touched(entity));
        others.truncate(BYSTANDERS);
        let mut populated = Vec::from_iter(touched);
        populated.shuffle(self.rng);
        populated.truncate(TOUCHED);
        populated.extend(others);
        populated
    }

    fn mend(&mut self, mut store: Store) -> Option<Store> {
        for _ in 0..ROUNDS {
            let broken = broken_rules(self.model, &store);
            if broken.is_empty() {
                return Some(store);
            }
            for rule in broken {
                self.mend_rule(&mut store, &self.model.rules[rule].claim.formula);
            }
        }
        None
    }

    /// A local search: keeps the random edits that do the rule no harm, and drops a row that
    /// breaks it when none of them helps.
    fn mend_rule(&mut self, store: &mut Store, rule: &Formula) {
        let model = self.model;
        let reads = model.reads(None, rule);
        let faults = |store: &Store| reasons(Evaluator::new(model, store, store), rule);
        let weight = |faults: &[Culprit]| {
            let members: usize = faults.iter().map(|fault| fault.members.len()).sum();
            (faults.len(), members)
        };
        let mut current = faults(store);
        let mut fruitless = 0;
        while let Some(fault) = current.choose(self.rng).cloned() {
            if fruitless == EDITS {
                store.erase(&Vec::from_iter(fault.objects().choose(self.rng).cloned()));
                return;
            }
            let mut edited = store.clone();
            self.edit(&mut edited, &reads, &fault);
            let remaining = faults(&edited);
            let change = weight(&remaining).cmp(&weight(&current));
            fruitless = if change.is_lt() { 0 } else { fruitless + 1 };
            if change.is_le() {
                (*store, current) = (edited, remaining);
            }
        }
    }

    /// Redraws a field that the rule reads, likeliest of a row at fault, or adds a row that it sees.
    fn edit(&mut self, store: &mut Store, reads: &BTreeSet<Relation>, fault: &Culprit) {
        let model = self.model;
        let field = fields_in(reads).choose(self.rng);
        if let Some(field) = field.filter(|_| self.rng.random_bool(0.9)) {
            let owns = |row: &&Object| model.entities[row.entity].fields.contains(&field);
            let at_fault = fault.objects().filter(owns).choose(self.rng);
            let owner = at_fault.filter(|_| self.rng.random_bool(0.9));
            let owner = owner.or_else(|| store.objects().filter(owns).choose(self.rng));
            if let Some(owner) = owner.cloned() {
                let kind = &model.fields[field].ty.kind;
                self.provide(store, kind);
                // A `unique` field may need a value that no row has yet.
                self.values += usize::from(*kind == Kind::Value && self.rng.random_bool(0.2));
                return self.redraw(store, field, &owner, 0.6);
            }
        }
        let entity = types_in(reads).choose(self.rng);
        if let Some(row) = entity.and_then(|entity| self.add_row(store, entity)) {
            self.fill(store, &row);
        }
    }

    /// Adds a row of the kind if it is a kind of object and there is none.
    fn provide(&mut self, store: &mut Store, kind: &Kind) {
        if let Kind::Objects(types) = kind
            && !store.objects().any(|row| types.contains(&row.entity))
            && let Some(&entity) = types.iter().choose(self.rng)
        {
            self.add_row(store, entity);
        }
    }

    fn add_row(&self, store: &mut Store, entity: EntityId) -> Option<Object> {
        let mut rows = (0..)
            .take(self.max_rows)
            .map(|n| Object::initial(entity, n));
        let row = rows.find(|row| !store.is_live(row))?;
        store.insert(Fact::Live(row.clone()));
        Some(row)
    }

    fn fill(&mut self, store: &mut Store, row: &Object) {
        for &field in &self.model.entities[row.entity].fields {
            self.redraw(store, field, row, self.density);
        }
    }

    fn redraw(&mut self, store: &mut Store, field: FieldId, owner: &Object, density: f64) {
        let value = self.members(store, &self.model.fields[field].ty, density);
        write::field(store, field, owner, WriteOp::Assign, &value);
        let declared = &self.model.fields[field];
        if declared.may_dangle
            && declared.has_room_for_mark(value.len())
            && self.rng.random_bool(0.4)
        {
            store.insert(Fact::Stale(field, owner.clone()));
        }
    }

    /// An argument of the type, unless it needs a row and there is none.
    fn argument(&mut self, store: &Store, ty: &Type) -> Option<Vec<Atom>> {
        let members = self.members(store, ty, 0.65);
        (ty.multiplicity != Multiplicity::One || !members.is_empty()).then_some(members)
    }

    fn members(&mut self, store: &Store, ty: &Type, density: f64) -> Vec<Atom> {
        let mut candidates: Vec<Atom> = match &ty.kind {
            Kind::Objects(types) => {
                let rows = types.iter().flat_map(|&entity| store.objects_of(entity));
                rows.cloned().map(Atom::Object).collect()
            }
            Kind::Value => (0..).take(self.values).map(Atom::Value).collect(),
            Kind::Enum(values) => values.iter().copied().map(Atom::Enum).collect(),
            Kind::Bool => vec![Atom::True],
            Kind::Nothing => Vec::new(),
        };
        let count = match ty.multiplicity {
            Multiplicity::One => 1,
            Multiplicity::AtMostOne => usize::from(self.rng.random_bool(density)),
            Multiplicity::List => self.rng.random_range(0..=self.max_rows),
            Multiplicity::Set => {
                candidates.retain(|_| self.rng.random_bool(density));
                return candidates;
            }
        };
        let picks = (0..count).filter_map(|_| candidates.choose(self.rng));
        picks.cloned().collect()
    }
}

fn types_in(relations: &BTreeSet<Relation>) -> impl Iterator<Item = EntityId> {
    relations.iter().filter_map(|relation| match relation {
        Relation::Live(entity) => Some(*entity),
        _ => None,
    })
}

fn fields_in(relations: &BTreeSet<Relation>) -> impl Iterator<Item = FieldId> {
    relations.iter().filter_map(|relation| match relation {
        Relation::Field(field) | Relation::Stale(field) => Some(*field),
        _ => None,
    })
}
