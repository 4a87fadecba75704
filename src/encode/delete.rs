//! `delete`, with its cascades, restrictions and stale keys.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Encoder;
use super::reference::Ref;
use super::sets::Set;
use super::store::{Store, Version};
use crate::logic::Prop;
use crate::model::{EntityId, Exception, Failure, FieldId, Kind, OnDelete, Relation, Step};

/// What one `delete` removes: for each type that it can reach, the live objects that go.
#[derive(Clone, Default)]
pub struct Doomed(BTreeMap<EntityId, Rc<Version>>);

impl Doomed {
    fn includes(&self, encoder: &Encoder, object: &Ref) -> Prop {
        let of_its_type = object
            .origin
            .entity()
            .and_then(|entity| self.0.get(&entity));
        of_its_type.map_or(Prop::FALSE, |doomed| {
            doomed.holds(encoder, std::slice::from_ref(object))
        })
    }

    /// Whether `owner` links to something that goes.
    fn is_linked_from(
        &self,
        encoder: &Encoder,
        store: &Store,
        field: FieldId,
        owner: &Ref,
    ) -> Prop {
        let targets = encoder.follow(store, &Set::of(owner.clone()), Step::Forward(field));
        encoder.exists(&targets, |target| self.includes(encoder, target))
    }
}

impl Encoder<'_> {
    /// The store after it, and the condition under which each `restrict` field stops it.
    pub(super) fn delete(&self, before: &Store, named: &Set) -> (Store, Vec<(Exception, Prop)>) {
        let doomed = Rc::new(self.doomed(before, named));
        let mut store = before.clone();
        for (&entity, goes) in &doomed.0 {
            let goes = Rc::clone(goes);
            store.rewrite(Relation::Live(entity), move |encoder, fact, was_live| {
                let logic = encoder.logic;
                logic.and([was_live, logic.not(goes.holds(encoder, fact))])
            });
        }
        let before = Rc::new(before.clone());
        for field in self
            .model
            .fields_into(doomed.0.keys().copied(), OnDelete::Dangle)
        {
            let (doomed, before) = (Rc::clone(&doomed), Rc::clone(&before));
            store.rewrite(Relation::Stale(field), move |encoder, fact, was_marked| {
                let loses_target = doomed.is_linked_from(encoder, &before, field, &fact[0]);
                encoder.logic.or([was_marked, loses_target])
            });
        }
        let restricts = self
            .model
            .fields_into(doomed.0.keys().copied(), OnDelete::Restrict);
        let failures = restricts.iter().map(|&field| {
            let failure = Exception::Failure(Failure::Restrict(field));
            (failure, self.restricted(&before, &doomed, field))
        });
        (store, failures.collect())
    }

    /// Whether a surviving owner links through `field` to something that goes.
    pub(super) fn restricted(&self, before: &Store, doomed: &Doomed, field: FieldId) -> Prop {
        let blockers = self.comprehension(&self.owners(before, field), |owner| {
            let survives = self.logic.not(doomed.includes(self, owner));
            self.logic
                .and([survives, doomed.is_linked_from(self, before, field, owner)])
        });
        self.non_empty(&blockers)
    }

    pub(super) fn doomed(&self, before: &Store, named: &Set) -> Doomed {
        let mut waiting = self.cascade_reach(named);
        let shared = Rc::new((before.clone(), named.clone()));
        let mut doomed = Doomed::default();
        while let Some(group) = self.next_group(&waiting) {
            waiting.retain(|entity| !group.contains(entity));
            let settled = doomed.0.keys().copied().collect();
            let mut direct = Doomed::default();
            for &entity in &group {
                let (causes, shared) = (doomed.clone(), Rc::clone(&shared));
                let fields = self.cascades_of(entity, &settled);
                let goes = Version::new(Relation::Live(entity), move |encoder, fact| {
                    let (before, named) = &*shared;
                    let cascades = fields
                        .iter()
                        .map(|&f| causes.is_linked_from(encoder, before, f, &fact[0]));
                    encoder
                        .logic
                        .or(cascades.chain([encoder.contains(named, &fact[0])]))
                });
                direct.0.insert(entity, goes);
            }
            doomed.0.extend(self.spread(before, &group, direct).0);
        }
        doomed
    }

    /// Types that cascade from each other, and from no other type that is still waiting.
    fn next_group(&self, waiting: &BTreeSet<EntityId>) -> Option<BTreeSet<EntityId>> {
        let with_causes = |&entity: &EntityId| {
            let (mut found, mut pending) = (BTreeSet::new(), vec![entity]);
            while let Some(entity) = pending.pop() {
                if found.insert(entity) {
                    pending.extend(self.cascade_targets(entity, waiting));
                }
            }
            found
        };
        let is_ready = |&&entity: &&EntityId| self.cascade_targets(entity, waiting).is_empty();
        match waiting.iter().find(is_ready) {
            Some(&entity) => Some([entity].into()),
            None => waiting.iter().map(with_causes).min_by_key(BTreeSet::len),
        }
    }

    /// Adds whatever reaches a directly doomed object by cascades within the group.
    fn spread(&self, before: &Store, group: &BTreeSet<EntityId>, direct: Doomed) -> Doomed {
        let fields = group.iter().flat_map(|&e| self.cascades_of(e, group));
        let steps: Vec<Step> = fields.map(Step::Forward).collect();
        if steps.is_empty() {
            return direct;
        }
        let shared = Rc::new((before.clone(), steps, direct));
        let versions = group.iter().map(|&entity| {
            let shared = Rc::clone(&shared);
            let goes = Version::new(Relation::Live(entity), move |encoder, fact| {
                let ((before, steps, direct), logic) = (&*shared, encoder.logic);
                let closure = encoder.closure(before, steps);
                let follows = encoder.some_node(&closure.graph.nodes, |cause| {
                    let path = closure.paths.holds(encoder, &fact[0], cause);
                    logic.and([path, direct.includes(encoder, cause)])
                });
                logic.or([direct.includes(encoder, &fact[0]), follows])
            });
            (entity, goes)
        });
        Doomed(versions.collect())
    }

    fn cascade_reach(&self, named: &Set) -> BTreeSet<EntityId> {
        let mut pending: Vec<EntityId> =
            named.origins().iter().filter_map(|o| o.entity()).collect();
        let mut reach = BTreeSet::new();
        while let Some(entity) = pending.pop() {
            if reach.insert(entity) {
                for field in self.model.fields_into([entity], OnDelete::Cascade) {
                    pending.extend(&self.model.entities[self.model.fields[field].owner].concrete);
                }
            }
        }
        reach
    }

    /// The fields of a type along which a deletion of one of `reach` comes to it.
    fn cascades_of(&self, entity: EntityId, reach: &BTreeSet<EntityId>) -> Vec<FieldId> {
        let fields = self.model.entities[entity].fields.iter().copied();
        fields
            .filter(|&field| self.model.fields[field].on_delete == OnDelete::Cascade)
            .filter(|&field| self.target_types(field).any(|e| reach.contains(&e)))
            .collect()
    }

    fn cascade_targets(&self, entity: EntityId, reach: &BTreeSet<EntityId>) -> BTreeSet<EntityId> {
        let fields = self.cascades_of(entity, reach).into_iter();
        let targets = fields.flat_map(|field| self.target_types(field));
        targets.filter(|target| reach.contains(target)).collect()
    }

    pub(super) fn target_types(&self, field: FieldId) -> impl Iterator<Item = EntityId> {
        let targets = match &self.model.fields[field].ty.kind {
            Kind::Objects(entities) => Some(entities),
            _ => None,
        };
        targets.into_iter().flatten().copied()
    }
}
