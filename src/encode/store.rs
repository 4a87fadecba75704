//! Symbolic stores: each relation is a formula over the initial store, built when first read.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Encoder;
use super::reference::{Origin, Ref, args_of, origins_of};
use super::sets::Set;
use crate::logic::{Definition, Prop};
use crate::model::{EntityId, FieldId, Kind, Relation, VarId};

/// Deleting changes only liveness, so the other relations and the variables may mention dead
/// objects, and whoever reads them checks for that.
#[derive(Clone, Default)]
pub struct Store {
    /// The relations that may differ from the initial store's.
    pub(super) changed: BTreeMap<Relation, Rc<Version>>,
    pub(super) variables: BTreeMap<VarId, Set>,
    /// The origins of the objects that may have been created so far.
    pub(super) created: BTreeSet<Origin>,
}

type Build = dyn Fn(&Encoder, &[Ref]) -> Prop;

/// A relation whose formula is built once for each tuple of origins, and then shared.
pub struct Version {
    name: Relation,
    build: Box<Build>,
    built: RefCell<BTreeMap<Vec<Origin>, Definition>>,
}

impl Version {
    pub fn new(name: Relation, build: impl Fn(&Encoder, &[Ref]) -> Prop + 'static) -> Rc<Self> {
        let (build, built) = (Box::new(build), RefCell::default());
        Rc::new(Self { name, build, built })
    }

    pub fn holds(&self, encoder: &Encoder, fact: &[Ref]) -> Prop {
        if encoder.exhausted() {
            return Prop::FALSE;
        }
        let origins = origins_of(fact);
        let known = self.built.borrow().get(&origins).copied();
        let definition = known.unwrap_or_else(|| {
            let (vars, arbitrary) = encoder.arbitrary_tuple(&origins);
            let body = (self.build)(encoder, &arbitrary);
            let name = encoder.relation_name(self.name);
            let definition = encoder.logic.define(&name, &vars, body);
            self.built.borrow_mut().insert(origins, definition);
            definition
        });
        encoder.logic.call(definition, &args_of(fact))
    }
}

/// One relation of one store.
#[derive(Clone)]
pub struct Snapshot(Relation, Option<Rc<Version>>);

impl Snapshot {
    pub fn holds(&self, encoder: &Encoder, fact: &[Ref]) -> Prop {
        match &self.1 {
            Some(version) => version.holds(encoder, fact),
            None => encoder.initially(self.0, fact),
        }
    }

    pub fn is_initial(&self) -> bool {
        self.1.is_none()
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        let address = |snapshot: &Self| snapshot.1.as_ref().map(Rc::as_ptr);
        self.0 == other.0 && address(self) == address(other)
    }
}

impl Store {
    pub(super) fn snapshot(&self, relation: Relation) -> Snapshot {
        Snapshot(relation, self.changed.get(&relation).cloned())
    }

    /// Replaces a relation. `update` gets a fact, and whether it held before.
    pub(super) fn rewrite(
        &mut self,
        relation: Relation,
        update: impl Fn(&Encoder, &[Ref], Prop) -> Prop + 'static,
    ) {
        let before = self.snapshot(relation);
        let version = Version::new(relation, move |encoder, fact| {
            update(encoder, fact, before.holds(encoder, fact))
        });
        self.changed.insert(relation, version);
    }

    /// The relations that a statement wrote on the way to one store but not to the other.
    pub(super) fn differing(&self, other: &Self) -> BTreeSet<Relation> {
        let relations = self.changed.keys().chain(other.changed.keys()).copied();
        relations
            .filter(|&relation| self.snapshot(relation) != other.snapshot(relation))
            .collect()
    }

    pub fn variable(&self, var: VarId) -> Set {
        self.variables.get(&var).cloned().unwrap_or_default()
    }

    pub fn variables(&self) -> impl Iterator<Item = VarId> {
        self.variables.keys().copied()
    }
}

impl Encoder<'_> {
    pub(super) fn objects(&self, store: &Store, entities: &BTreeSet<EntityId>) -> Vec<Origin> {
        let is_wanted = |origin: &&Origin| origin.entity().is_some_and(|e| entities.contains(&e));
        let old = entities
            .difference(&self.redundant)
            .copied()
            .map(Origin::Old);
        old.chain(store.created.iter().filter(is_wanted).cloned())
            .collect()
    }

    pub(super) fn origins(&self, store: &Store, kind: &Kind) -> Vec<Origin> {
        match kind {
            Kind::Objects(entities) => self.objects(store, entities),
            Kind::Value => vec![Origin::Value],
            Kind::Enum(values) => values.iter().map(|&value| Origin::Enum(value)).collect(),
            Kind::Bool => vec![Origin::True],
            Kind::Nothing => Vec::new(),
        }
    }

    pub fn live(&self, store: &Store, member: &Ref) -> Prop {
        member.origin.entity().map_or(Prop::TRUE, |entity| {
            let liveness = store.snapshot(Relation::Live(entity));
            liveness.holds(self, std::slice::from_ref(member))
        })
    }

    /// Whether a fact is stored, and everything that it mentions is live.
    pub fn visible(&self, store: &Store, relation: Relation, fact: &[Ref]) -> Prop {
        let stored = store.snapshot(relation).holds(self, fact);
        if stored == Prop::FALSE {
            return stored;
        }
        let live = fact.iter().map(|member| self.live(store, member));
        self.logic.and(live.chain([stored]))
    }

    pub(super) fn linked(&self, store: &Store, field: FieldId, owner: &Ref, target: &Ref) -> Prop {
        let fact = [owner.clone(), target.clone()];
        self.visible(store, Relation::Field(field), &fact)
    }

    pub(super) fn owners(&self, store: &Store, field: FieldId) -> Vec<Origin> {
        let owner = self.model.fields[field].owner;
        self.objects(store, &self.model.entities[owner].concrete)
    }

    pub(super) fn has_field(&self, member: &Ref, field: FieldId) -> bool {
        let owners = &self.model.entities[self.model.fields[field].owner].concrete;
        member.origin.entity().is_some_and(|e| owners.contains(&e))
    }

    /// The tuples of origins that a relation's facts can have in a store.
    pub fn shapes(&self, store: &Store, relation: Relation) -> Vec<Vec<Origin>> {
        let alone = |origins: Vec<Origin>| origins.into_iter().map(|o| vec![o]).collect();
        match relation {
            Relation::Live(entity) => alone(self.objects(store, &[entity].into())),
            Relation::Stale(field) => alone(self.owners(store, field)),
            Relation::Var(var) => alone(store.variable(var).origins()),
            Relation::Field(field) => {
                let targets = self.origins(store, &self.model.fields[field].ty.kind);
                let pairs =
                    |owner: Origin| targets.iter().map(move |t| vec![owner.clone(), t.clone()]);
                self.owners(store, field)
                    .into_iter()
                    .flat_map(pairs)
                    .collect()
            }
        }
    }

    /// `then` where `condition` holds, else `otherwise`. Both have the same variables.
    pub(super) fn either(&self, condition: Prop, then: &Store, otherwise: &Store) -> Store {
        let mut store = otherwise.clone();
        store.created.extend(then.created.iter().cloned());
        for relation in then.differing(otherwise) {
            let taken = then.snapshot(relation);
            store.rewrite(relation, move |encoder, fact, skipped| {
                let taken = taken.holds(encoder, fact);
                encoder.logic.ite(condition, taken, skipped)
            });
        }
        for (&var, value) in &mut store.variables {
            if then.variables.get(&var) == Some(value) {
                continue;
            }
            let taken = then.variable(var);
            if taken != *value {
                let skipped = self.filter(value, |_| self.logic.not(condition));
                *value = self.union([self.filter(&taken, |_| condition), skipped]);
            }
        }
        store
    }

    /// Whether two stores with the same variables differ in a visible fact.
    pub(super) fn differ(&self, a: &Store, b: &Store) -> Prop {
        let logic = self.logic;
        let mut both = a.clone();
        both.created.extend(b.created.iter().cloned());
        let mut differences = Vec::new();
        for relation in a.differing(b) {
            for shape in self.shapes(&both, relation) {
                let (vars, fact) = self.arbitrary_tuple(&shape);
                let [in_a, in_b] = [a, b].map(|store| store.snapshot(relation).holds(self, &fact));
                let mut conditions = vec![logic.not(logic.iff(in_a, in_b))];
                // Liveness is compared in its own right, so one side's is enough here.
                if !matches!(relation, Relation::Live(_)) {
                    conditions.extend(fact.iter().map(|member| self.live(a, member)));
                }
                differences.push(logic.exists(&vars, logic.and(conditions)));
            }
        }
        for (&var, in_a) in &a.variables {
            let in_b = b.variable(var);
            if *in_a != in_b {
                let unshared = [self.difference(in_a, &in_b), self.difference(&in_b, in_a)];
                differences.extend(unshared.map(|set| self.exists(&set, |m| self.live(a, m))));
            }
        }
        logic.or(differences)
    }
}
