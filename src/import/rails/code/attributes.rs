//! Reading and assigning a record's attributes. An assignment stays in memory until it is saved.

use super::branch::Test;
use super::state::{Id, Instance};
use super::translator::Translator;
use super::value::{Arguments, REST, Relation, Value};
use crate::import::rails::app::{
    App, Column, ColumnKind, Initial, Link, ModelId, Moment, Operation, Route,
};
use crate::import::spec::Expr;

#[derive(Clone, Copy)]
pub enum Attribute<'a> {
    /// A column that the spec has.
    Column(&'a Column, &'a ColumnKind),
    Link(&'a Link),
    LeftOut,
}

impl<'a> Attribute<'a> {
    /// By the name of its column, its `belongs_to`, or its field in the spec.
    pub fn find(app: &'a App, models: &[ModelId], name: &str) -> Option<Self> {
        let [model] = models else {
            return None;
        };
        let model = app.model(*model);
        if let Some(column) = model.column(name) {
            return Some(
                column
                    .kind
                    .as_ref()
                    .map_or(Self::LeftOut, |kind| Self::Column(column, kind)),
            );
        }
        let mut links = model
            .links
            .iter()
            .map(|&id| app.link(id))
            .filter(|link| !link.is_many);
        let link = match model
            .association(name)
            .map(|association| &association.route)
        {
            Some(&Route::Forward(id)) => Some(app.link(id)).filter(|link| !link.is_many),
            _ => links
                .clone()
                .find(|link| link.column == name || link.field == name),
        };
        let mut is_type = || links.any(|link| link.type_column.as_deref() == Some(name));
        link.map(Self::Link)
            .or_else(|| is_type().then_some(Self::LeftOut))
    }

    pub fn field(self) -> Option<&'a str> {
        match self {
            Self::Column(column, _) => Some(&column.name),
            Self::Link(link) => Some(&link.field),
            Self::LeftOut => None,
        }
    }
}

impl<'a> Translator<'a> {
    pub fn attribute(&self, id: Id, name: &str) -> Option<Attribute<'a>> {
        Attribute::find(self.app, &self.state.instance(id).models, name)
    }

    /// The fields that a model's rows have in the spec, but for join tables.
    pub fn fields(&self, model: ModelId) -> Vec<&'a str> {
        let (app, model) = (self.app, self.app.model(model));
        let links = model
            .links
            .iter()
            .map(|&id| app.link(id))
            .filter(|link| !link.is_many);
        let columns = model.columns.iter().filter(|column| column.kind.is_some());
        (links
            .map(|link| &*link.field)
            .chain(columns.map(|column| &*column.name)))
        .collect()
    }

    pub fn key_of(&self, record: &Value) -> Value {
        let Value::Record(id) = record else {
            return record.clone();
        };
        let instance = self.state.instance(*id);
        Value::Key(instance.models.clone(), instance.row.clone())
    }

    /// For a link, the record that it leads to.
    pub fn read_field(&mut self, id: Id, name: &str) -> Value {
        let instance = self.state.instance(id);
        let attribute = self.attribute(id, name).unwrap_or(Attribute::LeftOut);
        let Some(field) = attribute.field() else {
            let assigned = instance.ivars.get(name).cloned();
            return assigned
                .filter(|value| *value != Value::Nil)
                .unwrap_or(Value::Unknown);
        };
        if let Some(value) = instance.pending.get(field).or(instance.cached.get(field)) {
            return value.clone();
        }
        let stored = match instance.row.is_none() {
            true => self.no_row(&instance.models).field(field),
            false => instance.row.clone().field(field),
        };
        match attribute {
            Attribute::Link(link) => {
                let target = self.record(&link.targets, stored);
                self.state
                    .edit(id)
                    .cached
                    .insert(field.to_owned(), target.clone());
                target
            }
            Attribute::Column(_, ColumnKind::Bool) => Value::Truth(self.freeze(field, stored)),
            Attribute::Column(_, kind) => Value::Scalar(kind.clone(), self.freeze(field, stored)),
            Attribute::LeftOut => Value::Unknown,
        }
    }

    /// The value in the form in which the attribute holds it, with whatever is unknown chosen.
    pub fn settle(&mut self, attribute: Attribute, value: Value) -> Value {
        match (attribute, value) {
            (Attribute::LeftOut, value) | (Attribute::Link(_), value @ Value::Nil) => value,
            (Attribute::Column(_, ColumnKind::Bool), value) => {
                let test = match value {
                    Value::Truth(_) | Value::Nil | Value::Param(_) => self.test(&value),
                    _ => Test::UNKNOWN,
                };
                Value::Truth(self.decide(test))
            }
            (Attribute::Column(column, kind), value) => {
                Value::Scalar(kind.clone(), self.scalar(&column.name, kind, &value))
            }
            (Attribute::Link(link), value) => {
                let Value::Key(models, row) = self.key_of(&value) else {
                    return self.any_record(&link.targets, &value);
                };
                match self.narrow(row, &models, &link.targets) {
                    Some((_, common)) if common == models && matches!(value, Value::Record(_)) => {
                        value
                    }
                    Some((row, common)) => self.record(&common, row),
                    None => self.any_record(&link.targets, &Value::Present),
                }
            }
        }
    }

    /// What a settled value is in the store.
    pub fn stored_form(&self, value: &Value) -> Expr {
        match self.key_of(value) {
            Value::Key(_, held) | Value::Scalar(_, held) | Value::Truth(held) => held,
            _ => Expr::none(),
        }
    }

    pub fn assign_field(&mut self, id: Id, name: &str, value: Value) {
        let attribute = self.attribute(id, name).unwrap_or(Attribute::LeftOut);
        let value = self.settle(attribute, value);
        let instance = self.state.edit(id);
        instance.was_tried &= attribute.field().is_none();
        match attribute.field() {
            Some(field) => instance.pending.insert(field.to_owned(), value),
            None => instance.ivars.insert(name.to_owned(), value),
        };
    }

    /// Mass assignment, through the setters unless `directly`.
    pub fn assign_all(&mut self, id: Id, attributes: Value, directly: bool) {
        let set = |this: &mut Self, name: &str, value: Value| {
            match directly {
                true => this.assign_field(id, name, value),
                false => drop(this.send(
                    &Value::Record(id),
                    &format!("{name}="),
                    &Arguments::of([value]),
                )),
            }
            Value::Nil
        };
        for (name, value) in attributes.into_pairs() {
            let names = match (name.as_str(), &value) {
                (REST, Value::Permitted(names)) => names.clone(),
                (REST, _) => {
                    let instance = self.state.instance(id);
                    let fields = instance.models.iter().flat_map(|&model| self.fields(model));
                    fields.map(str::to_owned).collect()
                }
                _ => {
                    set(self, &name, value);
                    continue;
                }
            };
            let is_new = self.state.instance(id).is_new == Expr::Bool(true);
            for name in names {
                let given = match value {
                    Value::Param(_) | Value::Permitted(_) => Value::Param(self.name(&name)),
                    _ => Value::Unknown,
                };
                // To leave an attribute out is like giving it the value that it has.
                let is_plain = self.attribute(id, &name).is_some()
                    && self
                        .methods_of(&Value::Record(id), &format!("{name}="))
                        .is_empty();
                let is_preset = is_new
                    && matches!(
                        self.state.instance(id).pending.get(&name),
                        Some(Value::Record(_))
                    );
                match is_plain && !is_preset {
                    true => self.assign_field(id, &name, given),
                    false => drop(self.when(Test::Either(None), |this| set(this, &name, given))),
                }
            }
        }
    }

    /// A record that is not yet saved.
    pub fn build(&mut self, rows: &Relation, arguments: &Arguments) -> Value {
        let [model] = rows.models[..] else {
            return self.gap("a new record of an unknown class");
        };
        let mut instance = Instance::new(vec![model], Expr::none(), Expr::Bool(true));
        instance.is_new = Expr::Bool(true);
        let id = self.allocate(instance);
        for field in self.fields(model) {
            let value = match self.attribute(id, field) {
                Some(Attribute::Column(column, kind)) => match (&column.initial, kind) {
                    (initial, ColumnKind::Bool) => Value::bool(*initial == Initial::Filled),
                    (Initial::Empty, _) => Value::Nil,
                    (Initial::Filled, _) => Value::Present,
                    (Initial::Enum(name), _) => Value::Scalar(kind.clone(), Expr::word(name)),
                },
                _ => Value::Nil,
            };
            self.assign_field(id, field, value);
        }
        self.assign_all(id, Value::Hash(rows.presets.clone()), true);
        self.assign_all(id, arguments.at(0), false);
        let record = Value::Record(id);
        if let Some(via) = &rows.via {
            self.adopt(via, &record);
        }
        if let Some(block) = &arguments.block {
            self.call_block(block, vec![record.clone()]);
        }
        self.callbacks(id, Moment::AfterInitialize, Operation::Create);
        record
    }
}
