//! Names such as `User#1` for the objects and values of one run.

use std::collections::{BTreeMap, BTreeSet};

use crate::findings::{Binding, Row, Value};
use crate::interpreter::{Atom, Fact, Object, Start, Store};
use crate::model::{Action, EntityId, FieldId, Kind, Model, Multiplicity, Type, VarId};

/// The ids and values that a user wrote, to be shown in place of numbers.
#[derive(Clone, Default)]
pub struct Labels {
    ids: BTreeMap<Object, String>,
    taken: BTreeSet<String>,
    /// Indexed by [`Atom::Value`].
    values: Vec<String>,
}

impl Labels {
    pub fn new(ids: BTreeMap<Object, String>, values: Vec<String>) -> Self {
        let taken = ids.values().cloned().collect();
        Self { ids, taken, values }
    }

    /// `None` for a row that is not in the start.
    pub fn of<'a>(&'a self, model: &'a Model, atom: &Atom) -> Option<&'a str> {
        match atom {
            Atom::Object(row) => self.ids.get(row).map(String::as_str),
            Atom::Value(value) => self.values.get(*value as usize).map(String::as_str),
            Atom::Enum(value) => Some(&model.enum_values[*value]),
            Atom::True => Some("true"),
        }
    }

    pub fn is_a_row(&self, name: &str) -> bool {
        self.taken.contains(name)
    }
}

/// Numbers each type's objects, and the opaque values, from 1 in the order first met.
pub struct Names<'a> {
    pub model: &'a Model,
    pub action: &'a Action,
    objects: BTreeMap<EntityId, BTreeMap<Object, usize>>,
    values: BTreeMap<u32, usize>,
    labels: Labels,
}

impl<'a> Names<'a> {
    pub fn new(model: &'a Model, action: &'a Action, start: &Start) -> Self {
        let mut names = Self {
            model,
            action,
            objects: BTreeMap::new(),
            values: BTreeMap::new(),
            labels: Labels::default(),
        };
        for object in start.store.objects() {
            names.number(object);
        }
        names
    }

    pub fn labelled(self, labels: Labels) -> Self {
        Self { labels, ..self }
    }

    fn number(&mut self, object: &Object) -> usize {
        let known = self.objects.entry(object.entity).or_default();
        let next = known.len() + 1;
        *known.entry(object.clone()).or_insert(next)
    }

    pub fn object(&mut self, object: &Object) -> String {
        let mut number = self.number(object);
        if let Some(id) = self.labels.ids.get(object) {
            return id.clone();
        }
        // A new row must not take an id that the user wrote.
        loop {
            let id = format!("{}#{number}", self.model.entities[object.entity].name);
            if self.labels.taken.insert(id.clone()) {
                self.labels.ids.insert(object.clone(), id.clone());
                return id;
            }
            number += 1;
        }
    }

    /// The objects' names, with commas between.
    pub fn objects<'o>(&mut self, objects: impl IntoIterator<Item = &'o Object>) -> String {
        let names: Vec<_> = objects.into_iter().map(|each| self.object(each)).collect();
        names.join(", ")
    }

    /// For example `Post#1.author`.
    pub fn cell(&mut self, owner: &Object, field: FieldId) -> String {
        format!("{}.{}", self.object(owner), self.model.fields[field].name)
    }

    pub fn atom(&mut self, atom: &Atom) -> Value {
        match atom {
            Atom::Object(object) => Value::Row(self.object(object)),
            Atom::Value(value) => {
                if let Some(text) = self.labels.values.get(*value as usize) {
                    return Value::Opaque(text.clone());
                }
                let next = self.values.len() + 1;
                let number = self.values.entry(*value).or_insert(next);
                Value::Opaque(format!("value#{number}"))
            }
            Atom::Enum(value) => Value::Enum(self.model.enum_values[*value].clone()),
            Atom::True => Value::Bool(true),
        }
    }

    /// The members in the shape that their type has for the user: a truth value, one, or many.
    pub fn value<'o>(&mut self, ty: &Type, members: impl IntoIterator<Item = &'o Atom>) -> Value {
        let mut members: Vec<_> = members.into_iter().map(|atom| self.atom(atom)).collect();
        let many = matches!(ty.multiplicity, Multiplicity::Set | Multiplicity::List);
        if ty.kind == Kind::Bool {
            Value::Bool(!members.is_empty())
        } else if many || members.len() > 1 {
            Value::Many(members)
        } else {
            members.pop().unwrap_or(Value::None)
        }
    }

    pub fn variable<'o>(
        &mut self,
        var: VarId,
        members: impl IntoIterator<Item = &'o Atom>,
    ) -> Binding {
        let variable = &self.action.variables[var];
        Binding {
            name: variable.name.clone(),
            value: self.value(&variable.ty, members),
        }
    }

    pub fn arguments(&mut self, start: &Start) -> Vec<Binding> {
        let params = self.action.params.iter().zip(&start.arguments);
        params
            .map(|(&param, members)| self.variable(param, members))
            .collect()
    }

    pub fn rows(&mut self, store: &Store) -> Vec<Row> {
        let mut objects: Vec<_> = store.objects().collect();
        for object in &objects {
            self.number(object);
        }
        objects.sort_by_cached_key(|object| (object.entity, self.number(object)));
        objects
            .into_iter()
            .map(|object| self.row(store, object))
            .collect()
    }

    fn row(&mut self, store: &Store, object: &Object) -> Row {
        let entity = &self.model.entities[object.entity];
        let mut row = Row {
            id: self.object(object),
            entity: entity.name.clone(),
            fields: Vec::new(),
            stale: Vec::new(),
        };
        for &id in &entity.fields {
            let field = &self.model.fields[id];
            row.fields.push(Binding {
                name: field.name.clone(),
                value: self.value(&field.ty, store.held(id, object)),
            });
            if store.contains(&Fact::Stale(id, object.clone())) {
                row.stale.push(field.name.clone());
            }
        }
        row
    }

    /// A fact, as a clause.
    pub fn fact(&mut self, fact: &Fact) -> String {
        let (holder, ty, held) = match fact {
            Fact::Live(object) => return format!("{} exists", self.object(object)),
            Fact::Stale(field, owner) => {
                return format!("{} holds a stale key", self.cell(owner, *field));
            }
            Fact::Field(field, owner, held) => {
                let ty = &self.model.fields[*field].ty;
                (self.cell(owner, *field), ty, held)
            }
            Fact::Member(var, held) => {
                let variable = &self.action.variables[*var];
                (format!("`{}`", variable.name), &variable.ty, held)
            }
        };
        let verb = match ty.multiplicity {
            Multiplicity::One | Multiplicity::AtMostOne => "is",
            Multiplicity::Set | Multiplicity::List => "contains",
        };
        format!("{holder} {verb} {}", self.atom(held))
    }
}
