//! The store that an action starts from, and its arguments.

use std::collections::BTreeSet;

use super::Encoder;
use super::reference::{Origin, Ref};
use super::sets::Set;
use super::store::Store;
use super::symbols::SymbolFamily;
use crate::logic::{Function, Predicate, Prop};
use crate::model::{EntityId, FieldId, Multiplicity, Relation, VarId};

impl Encoder<'_> {
    pub(super) fn initially(&self, relation: Relation, fact: &[Ref]) -> Prop {
        let is_new = |m: &Ref| matches!(m.origin, Origin::Created(_) | Origin::Batch(_));
        if fact.iter().any(is_new) {
            return Prop::FALSE;
        }
        match (relation, fact) {
            (Relation::Stale(field), [owner]) if self.model.fields[field].may_dangle => {
                let marked = self.flag(SymbolFamily::Initial(relation), fact);
                if !self.is_single(field) {
                    return marked;
                }
                // A single field holds the stale key in place of a link.
                let held = self.initial_value(field, owner);
                let is_linked = self.exists(&held, |target| self.live(&Store::default(), target));
                self.logic.and([marked, self.logic.not(is_linked)])
            }
            // That nobody is marked is an invariant.
            (Relation::Stale(_), _) => Prop::FALSE,
            (Relation::Live(entity), _) if self.absent.contains(&entity) => Prop::FALSE,
            (Relation::Field(field), [owner, target]) if self.is_single(field) => {
                let targets = self.origins(&Store::default(), &self.model.fields[field].ty.kind);
                let (family, owner) =
                    (SymbolFamily::Initial(relation), std::slice::from_ref(owner));
                self.chooses(family, owner, &targets, target)
            }
            _ => self.flag(SymbolFamily::Initial(relation), fact),
        }
    }

    /// That the initial store has a row of exactly this type.
    pub fn is_inhabited(&self, entity: EntityId) -> Prop {
        let start = Store::default();
        self.some_node(&[Origin::Old(entity)], |row| self.live(&start, row))
    }

    pub(super) fn is_single(&self, field: FieldId) -> bool {
        self.model.fields[field].ty.multiplicity != Multiplicity::Set
    }

    /// A single field is a function here, which spares the solver a uniqueness axiom.
    pub(super) fn initial_value(&self, field: FieldId, owner: &Ref) -> Set {
        if !matches!(owner.origin, Origin::Old(_)) {
            return Set::default();
        }
        let targets = self.origins(&Store::default(), &self.model.fields[field].ty.kind);
        let family = SymbolFamily::Initial(Relation::Field(field));
        self.at_most_one(family, std::slice::from_ref(owner), &targets)
    }

    /// The initial store, with the parameters as its variables.
    pub fn start(&self) -> Store {
        let params = self.action.params.iter();
        Store {
            variables: params.map(|&param| (param, self.argument(param))).collect(),
            ..Store::default()
        }
    }

    /// That each parameter which needs a live argument has one.
    pub(super) fn arguments_given(&self, start: &Store) -> Prop {
        if self.starts_midway {
            return Prop::TRUE;
        }
        let is_needed =
            |&&param: &&VarId| self.action.variables[param].ty.multiplicity == Multiplicity::One;
        let needed = self.action.params.iter().filter(is_needed);
        self.logic
            .and(needed.map(|&param| self.non_empty(&self.read(start, param))))
    }

    fn argument(&self, param: VarId) -> Set {
        let ty = &self.action.variables[param].ty;
        let origins = self.origins(&Store::default(), &ty.kind);
        let family = SymbolFamily::Initial(Relation::Var(param));
        match (ty.multiplicity, origins.as_slice()) {
            (Multiplicity::One, [only]) => Set::of(self.witness(family, &[], only)),
            (Multiplicity::One | Multiplicity::AtMostOne, _) => {
                self.at_most_one(family, &[], &origins)
            }
            (Multiplicity::Set, _) => {
                self.comprehension(&origins, |m| self.flag(family, std::slice::from_ref(m)))
            }
            (Multiplicity::List, _) => self.elements(&self.positions(param)),
        }
    }

    /// The places of a `list` parameter that are in use.
    pub fn positions(&self, list: VarId) -> Set {
        let held = self.origins(&Store::default(), &self.action.variables[list].ty.kind);
        let place = |origin: Origin| Origin::Position(list, origin.into());
        let places: Vec<Origin> = held.into_iter().map(place).collect();
        let family = SymbolFamily::Initial(Relation::Var(list));
        self.comprehension(&places, |m| self.flag(family, std::slice::from_ref(m)))
    }

    /// What a list holds at a position. Anything else stands for itself.
    pub fn element(&self, key: &Ref) -> Ref {
        match &key.origin {
            Origin::Position(list, held) => self.witness(
                SymbolFamily::Element(*list),
                std::slice::from_ref(key),
                held,
            ),
            _ => key.clone(),
        }
    }

    pub(super) fn elements(&self, keys: &Set) -> Set {
        let held = keys.origins().into_iter().map(|origin| match origin {
            Origin::Position(_, held) => Some(Origin::clone(&held)),
            _ => None,
        });
        match held.collect::<Option<Vec<Origin>>>() {
            Some(held) => self.comprehension(&held, |member| {
                self.exists(keys, |key| self.same(&self.element(key), member))
            }),
            None => keys.clone(),
        }
    }

    /// The relations of the initial store that the formulas built so far mention.
    pub fn mentioned(&self) -> BTreeSet<Relation> {
        let families = self.predicates(|_| true).into_iter();
        let relations = families.filter_map(|(family, _)| match family {
            SymbolFamily::Initial(Relation::Var(_)) => None,
            SymbolFamily::Initial(relation) => Some(relation),
            _ => None,
        });
        relations.collect()
    }

    /// The predicates that say which rows exist, and those that say what is filled in.
    pub fn start_predicates(&self) -> [Vec<Predicate>; 2] {
        let is_row = |s| matches!(s, SymbolFamily::Initial(Relation::Live(_)));
        let is_content = |s| matches!(s, SymbolFamily::Initial(_)) && !is_row(s);
        [self.predicates(is_row), self.predicates(is_content)]
            .map(|found| found.into_iter().map(|(_, symbol)| symbol).collect())
    }

    pub fn start_functions(&self) -> Vec<Function> {
        self.functions(|family| {
            matches!(family, SymbolFamily::Initial(_) | SymbolFamily::Element(_))
        })
    }
}
