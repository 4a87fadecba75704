//! Reading a finite model back as the interpreter's stores and arguments.

use std::collections::{BTreeMap, BTreeSet};

use super::model_advice::{Individual, ModelAdvice};
use crate::encode::{self, Encoder, Origin, Ref, Set};
use crate::interpreter::{Atom, Fact, Object, ObjectId, Start, Store};
use crate::logic::{Interpretation, Prop, Var};
use crate::model::{Action, EntityId, Multiplicity, Relation};

pub struct Decoder<'a> {
    encoder: &'a Encoder<'a>,
    values: &'a Interpretation<'a>,
    /// Objects are numbered within their type, as they are met.
    numbers: BTreeMap<EntityId, BTreeMap<Individual, u32>>,
}

impl<'a> Decoder<'a> {
    pub fn new(encoder: &'a Encoder<'a>, values: &'a Interpretation<'a>) -> Self {
        let numbers = BTreeMap::new();
        Self {
            encoder,
            values,
            numbers,
        }
    }

    /// What the query didn't mention is empty.
    pub fn start(&mut self, action: &Action) -> Start {
        let encoder = self.encoder;
        let start = encoder.start();
        let store = self.store(&start, &encoder.mentioned());
        let arguments = action.params.iter().map(|&param| {
            let keys = match action.variables[param].ty.multiplicity {
                Multiplicity::List => encoder.positions(param),
                _ => start.variable(param),
            };
            self.members(&keys, Some(&start))
        });
        Start {
            arguments: arguments.collect(),
            store,
        }
    }

    /// The model's choices, for a run from the start that has been read.
    pub fn advice(self) -> ModelAdvice<'a> {
        let rows = self.numbers.into_iter().flat_map(|(entity, numbers)| {
            (numbers.into_iter()).map(move |(row, number)| (Object::initial(entity, number), row))
        });
        ModelAdvice {
            encoder: self.encoder,
            values: self.values,
            rows: rows.collect(),
        }
    }

    /// What a set holds, or a list at these positions. Dead objects count unless `live_in` is given.
    pub fn members(&mut self, keys: &Set, live_in: Option<&encode::Store>) -> Vec<Atom> {
        let encoder = self.encoder;
        let mut atoms = Vec::new();
        for key in encoder.members(keys) {
            let member = encoder.element(&key.member);
            let is_live = live_in.map(|store| encoder.live(store, &member));
            let counts = encoder.logic.and(is_live.into_iter().chain([key.guard]));
            atoms.extend(self.tuples(&key.vars, counts, &[member]).concat());
        }
        atoms
    }

    pub fn store_with_variables(
        &mut self,
        store: &encode::Store,
        relations: &BTreeSet<Relation>,
    ) -> Store {
        let mut facts: Vec<Fact> = self.store(store, relations).iter().cloned().collect();
        for var in store.variables() {
            let members = self.members(&store.variable(var), Some(store));
            facts.extend(members.into_iter().map(|atom| Fact::Member(var, atom)));
        }
        facts.into_iter().collect()
    }

    fn store(&mut self, store: &encode::Store, relations: &BTreeSet<Relation>) -> Store {
        let mut facts = Vec::new();
        for &relation in relations {
            for shape in self.encoder.shapes(store, relation) {
                let (vars, fact) = self.encoder.arbitrary_tuple(&shape);
                let holds = self.encoder.visible(store, relation, &fact);
                let tuples = self.tuples(&vars, holds, &fact).into_iter();
                facts.extend(tuples.filter_map(|atoms| to_fact(relation, &atoms)));
            }
        }
        facts.into_iter().collect()
    }

    /// What `refs` are, for each value of `vars` where `condition` holds.
    fn tuples(&mut self, vars: &[Var], condition: Prop, refs: &[Ref]) -> Vec<Vec<Atom>> {
        let logic = self.encoder.logic;
        let mut assignments: Vec<Vec<(Var, u32)>> = vec![Vec::new()];
        for &var in vars {
            let size = self.values.size(logic.sort_of(logic.term(var)));
            let extended = |given: &Vec<(Var, u32)>| -> Vec<_> {
                (0..size)
                    .map(|value| [given.as_slice(), &[(var, value)]].concat())
                    .collect()
            };
            assignments = assignments.iter().flat_map(extended).collect();
        }
        assignments.retain(|bindings| self.values.holds(condition, bindings));
        let atoms = |bindings: &Vec<_>| refs.iter().map(|r| self.atom(r, bindings)).collect();
        assignments.iter().map(atoms).collect()
    }

    pub fn atom(&mut self, member: &Ref, bindings: &[(Var, u32)]) -> Atom {
        let args: Vec<u32> = member
            .args
            .iter()
            .map(|&t| self.values.value(t, bindings))
            .collect();
        match (&member.origin, member.origin.entity()) {
            (origin, Some(entity)) => {
                let numbers = self.numbers.entry(entity).or_default();
                let next = numbers.len() as u32;
                let id = ObjectId::Initial(*numbers.entry((origin.clone(), args)).or_insert(next));
                Atom::Object(Object { entity, id })
            }
            (Origin::Enum(value), _) => Atom::Enum(*value),
            (Origin::True, _) => Atom::True,
            _ => Atom::Value(args.first().copied().unwrap_or_default()),
        }
    }
}

fn to_fact(relation: Relation, atoms: &[Atom]) -> Option<Fact> {
    match (relation, atoms) {
        (Relation::Live(_), [Atom::Object(object)]) => Some(Fact::Live(object.clone())),
        (Relation::Stale(field), [Atom::Object(owner)]) => Some(Fact::Stale(field, owner.clone())),
        (Relation::Field(field), [Atom::Object(owner), value]) => {
            Some(Fact::Field(field, owner.clone(), value.clone()))
        }
        _ => None,
    }
}
