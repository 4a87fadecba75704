//! A start with names in place of ids. It is trusted no more than one from Z3.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::interpreter::{Atom, Fact, Object, ObjectId, Start};
use crate::model::{Action, FieldId, Model};

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedStart {
    facts: Vec<SavedFact>,
    arguments: BTreeMap<String, Vec<SavedAtom>>,
}

#[derive(Clone, Serialize, Deserialize)]
enum SavedFact {
    Live(Row),
    Field(Row, String, SavedAtom),
    Stale(Row, String),
}

#[derive(Clone, Serialize, Deserialize)]
enum SavedAtom {
    Row(Row),
    Value(u32),
    Enum(String),
    True,
}

#[derive(Clone, Serialize, Deserialize)]
struct Row(String, u32);

impl SavedStart {
    /// `None` for one that is not well formed.
    pub fn new(model: &Model, action: &Action, start: &Start) -> Option<Self> {
        let row = |object: &Object| match object.id {
            ObjectId::Initial(number) => {
                Some(Row(model.entities[object.entity].name.clone(), number))
            }
            ObjectId::Created(_) => None,
        };
        let atom = |atom: &Atom| match atom {
            Atom::Object(object) => row(object).map(SavedAtom::Row),
            Atom::Value(value) => Some(SavedAtom::Value(*value)),
            Atom::Enum(id) => Some(SavedAtom::Enum(model.enum_values[*id].clone())),
            Atom::True => Some(SavedAtom::True),
        };
        let field = |id: &FieldId| model.fields[*id].name.clone();
        let facts = start.store.iter().map(|fact| match fact {
            Fact::Live(object) => row(object).map(SavedFact::Live),
            Fact::Field(id, owner, held) => {
                Some(SavedFact::Field(row(owner)?, field(id), atom(held)?))
            }
            Fact::Stale(id, owner) => Some(SavedFact::Stale(row(owner)?, field(id))),
            Fact::Member(..) => None,
        });
        let arguments = (action.params.iter().zip(&start.arguments)).map(|(&param, members)| {
            let members = members.iter().map(atom).collect::<Option<_>>()?;
            Some((action.variables[param].name.clone(), members))
        });
        Some(Self {
            facts: facts.collect::<Option<_>>()?,
            arguments: arguments.collect::<Option<_>>()?,
        })
    }

    /// `None` if the model lacks one of its names.
    pub fn resolve(&self, model: &Model, action: &Action) -> Option<Start> {
        let row = |Row(name, number): &Row| {
            let (entity, _) = model.entities.iter().find(|(_, each)| each.name == *name)?;
            Some(Object::initial(entity, *number))
        };
        let atom = |atom: &SavedAtom| match atom {
            SavedAtom::Row(saved) => row(saved).map(Atom::Object),
            SavedAtom::Value(value) => Some(Atom::Value(*value)),
            SavedAtom::Enum(name) => {
                let found = model.enum_values.iter().find(|(_, each)| *each == name);
                found.map(|(id, _)| Atom::Enum(id))
            }
            SavedAtom::True => Some(Atom::True),
        };
        let cell = |owner: &Row, name: &str| {
            let owner = row(owner)?;
            let mut fields = model.entities[owner.entity].fields.iter().copied();
            Some((fields.find(|&id| model.fields[id].name == name)?, owner))
        };
        let facts = self.facts.iter().map(|fact| match fact {
            SavedFact::Live(saved) => row(saved).map(Fact::Live),
            SavedFact::Field(owner, name, held) => {
                let (field, owner) = cell(owner, name)?;
                Some(Fact::Field(field, owner, atom(held)?))
            }
            SavedFact::Stale(owner, name) => cell(owner, name).map(|(id, it)| Fact::Stale(id, it)),
        });
        let arguments = action.params.iter().map(|&param| {
            let members = self.arguments.get(&action.variables[param].name)?;
            members.iter().map(atom).collect()
        });
        Some(Start {
            store: facts.collect::<Option<_>>()?,
            arguments: arguments.collect::<Option<_>>()?,
        })
    }
}
