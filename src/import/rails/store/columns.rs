//! Between what a column holds for Ruby, and what its fields hold in the spec.

use crate::import::eval::{DataKind, Machine, Value};
use crate::import::rails::models::{Column, INVALID, Member, Models, Role};
use crate::import::ruby::{Sym, sym};
use crate::import::schema::{ColumnKind, Default, Literal};
use crate::import::trace::{Op, Question, Read, Sort, Term};
use crate::model::{EntityId, FieldId};

/// One column of one table.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub models: &'a Models,
    pub entity: EntityId,
    pub name: Sym,
    pub column: &'a Column,
}

pub fn key(machine: &mut Machine, row: Term) -> Value {
    Value::Data(DataKind::Number, machine.trace.data(Op::Key, &[row]))
}

pub fn literal(machine: &mut Machine, literal: &Literal) -> Value {
    match literal {
        Literal::Null => Value::Nil,
        Literal::Bool(value) => Value::truth(*value),
        Literal::Int(number) => Value::Int(*number),
        Literal::Text(text) => Value::string(text),
        Literal::Other => Value::Data(DataKind::Text, machine.trace.unknown_text()),
    }
}

impl<'a> Cell<'a> {
    pub fn of(models: &'a Models, entity: EntityId, name: Sym) -> Option<Self> {
        Some(Self {
            models,
            entity,
            name,
            column: models.table(entity).columns.get(&name)?,
        })
    }

    pub fn as_read(self) -> Self {
        let column = self.column.as_read();
        Self { column, ..self }
    }

    /// Whether it is a primary key that keys refer to, and that the code has to fill in.
    pub fn is_natural_key(self) -> bool {
        self.column.role == Role::Id && self.column.kind == ColumnKind::Text && !self.name.is("id")
    }

    fn kind(self) -> DataKind {
        match self.column.kind {
            ColumnKind::Text | ColumnKind::Uuid | ColumnKind::Enum(_) => DataKind::Text,
            ColumnKind::Integer | ColumnKind::Number => DataKind::Number,
            ColumnKind::Time => DataKind::Time,
            ColumnKind::Boolean | ColumnKind::Other => DataKind::Plain,
        }
    }

    pub fn default(self, machine: &mut Machine) -> Value {
        let value = match &self.column.default {
            None => Value::Nil,
            Some(Default::Literal(_)) if self.column.kind == ColumnKind::Other => {
                machine.unknown(DataKind::Plain)
            }
            Some(Default::Literal(given)) => literal(machine, given),
            Some(Default::Computed) if self.column.is_not_null => {
                Value::Data(self.kind(), machine.trace.unknown_text())
            }
            Some(Default::Computed) => machine.unknown(DataKind::Plain),
        };
        match self.column.default {
            Some(Default::Computed) => self.cast_to_listed(machine, &value),
            _ => self.cast(machine, &value),
        }
    }

    /// A cast of something that an enum is taken to list.
    pub fn cast_to_listed(self, machine: &mut Machine, value: &Value) -> Value {
        let cast = self.cast(machine, value);
        let Role::Enum(_, members) = &self.column.role else {
            return cast;
        };
        let is_unlisted = machine.test(&cast, |_, it| Term::truth(*it == Value::symbol(INVALID)));
        match members.first() {
            Some(first) if !self.column.role.has_unlisted_value() => {
                machine.choose(is_unlisted, &first.value(), &cast)
            }
            _ => cast,
        }
    }

    /// What a row held at a moment. `seed` stands for all that the spec doesn't say of it.
    pub fn stored(self, machine: &mut Machine, row: Term, at: Term, seed: Term) -> Value {
        let name = machine.trace.literal(self.name);
        let own = machine.trace.node(Op::Arbitrary, Sort::Data, &[seed, name]);
        let read =
            |machine: &mut Machine, field| machine.trace.read(Read::Forward(field), at, &[row]);
        let or_nil = |machine: &mut Machine, is_there: Term, value: Value| {
            machine.choose(
                if self.column.is_not_null {
                    Term::TRUE
                } else {
                    is_there
                },
                &value,
                &Value::Nil,
            )
        };
        self.rest_on_targets(machine);
        match self.column.role {
            _ if self.column.is_bare => self.as_read().stored(machine, row, at, seed),
            Role::Id => key(machine, row),
            Role::Plain if self.column.is_identity => {
                let (is_nil, id) = (
                    machine.trace.ask(Question::IsNil, &[own]),
                    key(machine, row),
                );
                or_nil(machine, !is_nil, id)
            }
            Role::Plain | Role::Key(None, _) => {
                let is_nil = machine.trace.ask(Question::IsNil, &[own]);
                let value = Value::Data(self.kind(), own);
                if self.kind() == DataKind::Plain {
                    value
                } else {
                    or_nil(machine, !is_nil, value)
                }
            }
            Role::Type => {
                let subtypes = self
                    .models
                    .family(self.models.root(self.entity))
                    .into_iter()
                    .skip(1);
                self.class_names(machine, row, at, subtypes.collect(), Value::Nil)
            }
            Role::Key(Some(field), _) => {
                let (target, has_key) = (
                    read(machine, field),
                    machine.trace.read(Read::HasKey(field), at, &[row]),
                );
                let id = key(machine, target);
                or_nil(machine, has_key, id)
            }
            Role::KeyType(id) => {
                match Self::of(self.models, self.entity, id).and_then(|it| it.column.role.field()) {
                    Some(field) => {
                        let (target, has_key) = (
                            read(machine, field),
                            machine.trace.read(Read::HasKey(field), at, &[row]),
                        );
                        let tables = machine
                            .trace
                            .entities_of(target)
                            .iter()
                            .map(|&it| self.models.root(it));
                        let mut tables: Vec<_> = tables.collect();
                        tables.dedup();
                        // With a stale key or none, it is taken to be one of those that it can have.
                        let any = tables.iter().map(|&it| {
                            let name = machine.classes[self.models.classes[it]].name;
                            (
                                machine.trace.ask(Question::Method(name), &[own]),
                                Value::Str(name),
                            )
                        });
                        let any = any.collect();
                        let any = machine.combine(any);
                        let name = self.class_names(machine, target, at, tables, any);
                        let is_cleared = machine.trace.ask(Question::IsNil, &[own]);
                        let is_there = machine.trace.or(has_key, !is_cleared);
                        or_nil(machine, is_there, name)
                    }
                    None => Value::Data(DataKind::Plain, own),
                }
            }
            Role::Bool(field, is_null) => {
                let is_true = read(machine, field);
                let is_null = is_null.map_or(Term::FALSE, |it| read(machine, it));
                let is_there = machine.trace.or(is_true, !is_null);
                or_nil(machine, is_there, Value::Bool(is_true))
            }
            Role::Enum(field, ref members) => {
                let held = read(machine, field);
                let each = members.iter().map(|it| {
                    let member = machine.trace.member(field, it.id);
                    (machine.trace.same(held, member), it.value())
                });
                let (labels, is_there) = (each.collect(), machine.trace.filled(held));
                let label = machine.choice(labels);
                or_nil(machine, is_there, label)
            }
            Role::Value(field, is_blank) => {
                let held = read(machine, field);
                let (is_there, blank) = (machine.trace.filled(held), self.blank(machine));
                let is_blank = match (is_blank, &blank) {
                    (_, None) => Term::FALSE,
                    (Some(field), _) => read(machine, field),
                    (None, _) => !machine.trace.ask(Question::IsNil, &[own]),
                };
                let kind = if self.kind() == DataKind::Plain {
                    DataKind::Plain
                } else {
                    self.kind()
                };
                let value = Value::Data(kind, machine.trace.data(Op::Stored, &[held]));
                match blank {
                    Some(blank) => {
                        let empty = or_nil(machine, is_blank, blank);
                        machine.choose(is_there, &value, &empty)
                    }
                    None => or_nil(machine, is_there, value),
                }
            }
        }
    }

    fn blank(self, machine: &mut Machine) -> Option<Value> {
        match self.column.kind {
            ColumnKind::Text => Some(Value::string("")),
            ColumnKind::Other => Some(Value::Data(DataKind::Plain, machine.trace.literal(sym("")))),
            _ => None,
        }
    }

    /// The name of the last of `entities` that a row is one of.
    fn class_names(
        self,
        machine: &mut Machine,
        row: Term,
        at: Term,
        entities: Vec<EntityId>,
        otherwise: Value,
    ) -> Value {
        let each = entities.into_iter().rev().map(|entity| {
            let own = machine.trace.only(row, &[entity]);
            (
                machine.trace.read(Read::Some, at, &[own]),
                Value::Str(machine.classes[self.models.classes[entity]].name),
            )
        });
        let each = each.chain([(Term::TRUE, otherwise)]).collect();
        machine.combine(each)
    }

    /// What the column makes of a value that is assigned to it, or compared with it.
    pub fn cast(self, machine: &mut Machine, value: &Value) -> Value {
        let value = machine.narrow(value);
        let each = value
            .alternatives()
            .map(|(when, it)| (when, self.cast_one(machine, it)))
            .collect();
        machine.combine(each)
    }

    /// The same for a write to the table, which may store even a blank as it is in an enum.
    pub fn written(self, machine: &mut Machine, value: &Value) -> Value {
        let cast = self.cast(machine, value);
        if !self.column.role.has_unlisted_value() {
            return cast;
        }
        let is_data = machine.test(value, |_, it| Term::truth(matches!(it, Value::Data(..))));
        let (is_blank, is_nil) = (machine.is_blank(value), machine.is_nil(value));
        let is_stored = machine.unknown_truth();
        let is_stored = machine.trace.all(&[is_data, is_blank, !is_nil, is_stored]);
        machine.choose(is_stored, &Value::symbol(INVALID), &cast)
    }

    fn parses(self, given: DataKind) -> bool {
        match self.column.kind {
            ColumnKind::Time => !matches!(given, DataKind::Time | DataKind::Number),
            ColumnKind::Uuid => given == DataKind::Param,
            _ => false,
        }
    }

    fn cast_one(self, machine: &mut Machine, value: &Value) -> Value {
        let is_text = self.kind() == DataKind::Text
            && !matches!(self.column.role, Role::Enum(..) | Role::Key(..) | Role::Id);
        let is_absent = match value {
            Value::Bool(_) => Term::FALSE,
            _ if is_text || self.column.kind == ColumnKind::Other => machine.is_nil(value),
            // `false` is blank too.
            &Value::Data(kind, term)
                if kind >= DataKind::Param && self.column.kind == ColumnKind::Boolean =>
            {
                let is_false = machine.trace.ask(Question::IsFalse, &[term]);
                let (is_nil, is_blank) = (machine.is_nil(value), machine.is_blank(value));
                let is_empty = machine.trace.and(is_blank, !is_false);
                machine.trace.or(is_nil, is_empty)
            }
            // Nor is anything left of text that doesn't parse.
            &Value::Data(kind, term) if self.parses(kind) => {
                let is_malformed = machine
                    .trace
                    .ask(Question::Method(sym("malformed")), &[term]);
                let is_blank = machine.is_blank(value);
                machine.trace.or(is_blank, is_malformed)
            }
            _ => machine.is_blank(value),
        };
        let cast = match (&self.column.role, value) {
            _ if is_absent == Term::TRUE => Value::Nil,
            (Role::Enum(_, members), _) => label(machine, members, value),
            (Role::Id, _) => self.id(machine, Some(self.entity), value),
            (&Role::Key(Some(field), None), _) => {
                let target = only_table(self.models, machine.trace.tables.targets(field));
                self.id(machine, target, value)
            }
            (Role::Key(..), _) => self.id(machine, None, value),
            (_, Value::Bool(_)) if self.column.kind == ColumnKind::Boolean => value.clone(),
            _ if self.column.kind == ColumnKind::Boolean => Value::Bool(truth(machine, value)),
            (_, Value::Bool(_)) if is_text => {
                Value::Data(DataKind::Text, machine.trace.unknown_text())
            }
            (_, &Value::Sym(text)) => Value::Str(text),
            (_, &Value::Class(class)) if is_text => Value::Str(machine.classes[class].name),
            (_, &Value::Int(number)) if is_text => Value::string(&number.to_string()),
            (_, Value::Str(text)) if self.kind() == DataKind::Number => {
                (text.text().parse()).map_or_else(|_| machine.unknown(DataKind::Number), Value::Int)
            }
            (_, &Value::Data(DataKind::Number | DataKind::Time, term)) if is_text => {
                Value::Data(DataKind::Text, machine.trace.written_out(term))
            }
            (_, &Value::Data(_, term)) if self.kind() != DataKind::Plain => {
                Value::Data(self.kind(), term)
            }
            _ => value.clone(),
        };
        // A key of text keeps a blank, which names no row.
        let absent = match self.column.kind {
            ColumnKind::Text if matches!(self.column.role, Role::Key(..) | Role::Id) => {
                let is_nil = machine.is_nil(value);
                machine.choose(is_nil, &Value::Nil, &Value::string(""))
            }
            _ => Value::Nil,
        };
        machine.choose(is_absent, &absent, &cast)
    }

    pub fn id_of(self, machine: &mut Machine, record: &Value) -> Value {
        self.id(machine, None, record)
    }

    /// An id of a table, or of one that is not yet known.
    fn id(self, machine: &mut Machine, table: Option<EntityId>, value: &Value) -> Value {
        if let Value::Object(..) = value {
            let row = machine.ivar(value, machine.slots.row);
            let each = row
                .alternatives()
                .map(|(when, it)| (when, it.term().map_or(Value::Nil, |row| key(machine, row))))
                .collect();
            return machine.combine(each);
        }
        let (id, now) = (machine.data_term(value), machine.trace.now());
        match table {
            Some(table) => {
                let row = machine.trace.as_row(table, now, id);
                key(machine, row)
            }
            None => Value::Data(DataKind::Number, id),
        }
    }

    /// What its fields hold for a value that has been cast. Not for a key.
    pub fn fields(self, machine: &mut Machine, value: &Value) -> Vec<(FieldId, Term)> {
        let is_nil = machine.is_nil(value);
        self.rest_on_targets(machine);
        match self.column.role {
            Role::Bool(field, is_null) => [(field, machine.truth(value))]
                .into_iter()
                .chain(is_null.map(|it| (it, is_nil)))
                .collect(),
            Role::Enum(field, ref members) => {
                let held = machine.fold_terms(value, |machine, it| {
                    match members
                        .iter()
                        .find(|member| it.name() == Some(member.label))
                    {
                        // The database may make a number of it, or NULL.
                        _ if matches!(it, Value::Data(..)) || *it == Value::symbol(INVALID) => {
                            machine.trace.any(Sort::Enum(field))
                        }
                        Some(member) => machine.trace.member(field, member.id),
                        None => Term::EMPTY,
                    }
                });
                vec![(field, held)]
            }
            Role::Value(field, blank) => {
                let held = machine.as_field_value(value);
                let is_blank = machine.test(value, Machine::is_stored_blank);
                let is_blank = machine.trace.and(is_blank, !is_nil);
                [(field, held)]
                    .into_iter()
                    .chain(blank.map(|it| (it, is_blank)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Machine {
    /// What a `value` field holds for it.
    pub fn as_field_value(&mut self, value: &Value) -> Term {
        self.fold_terms(value, |machine, it| {
            let (is_blank, data) = (machine.is_stored_blank(it), machine.data_term(it));
            let (is_blank, held) = (machine.simplify(is_blank), machine.trace.as_value(data));
            machine.trace.ite(is_blank, Term::EMPTY, held)
        })
    }

    fn is_stored_blank(&mut self, value: &Value) -> Term {
        match value {
            Value::Object(..) if self.is_array(value) || self.is_hash(value) => {
                let items = self.items(value);
                self.is_empty(&items)
            }
            _ => self.is_blank(value),
        }
    }
}

pub fn only_table(models: &Models, targets: &[EntityId]) -> Option<EntityId> {
    let table = models.root(*targets.first()?);
    targets
        .iter()
        .all(|&it| models.root(it) == table)
        .then_some(table)
}

fn truth(machine: &mut Machine, value: &Value) -> Term {
    match *value {
        Value::Int(number) => Term::truth(number != 0),
        Value::Str(text) | Value::Sym(text) => Term::truth(!matches!(
            &*text.text().to_lowercase(),
            "0" | "f" | "false" | "off"
        )),
        Value::Data(kind, term) => {
            let (is_on, truth) = (
                machine.trace.ask(Question::Method(sym("on")), &[term]),
                machine.truth(value),
            );
            if kind.may_be_nil() {
                machine.trace.and(truth, is_on)
            } else {
                is_on
            }
        }
        _ => Term::TRUE,
    }
}

fn label(machine: &mut Machine, members: &[Member], value: &Value) -> Value {
    let invalid = Value::symbol(INVALID);
    let text = match *value {
        Value::Int(number) => sym(&number.to_string()),
        Value::Bool(term) => {
            let [yes, no] = ["true", "false"].map(|it| label(machine, members, &Value::string(it)));
            return machine.choose(term, &yes, &no);
        }
        Value::Str(text) | Value::Sym(text) => text,
        _ => {
            let own = machine.data_term(value);
            let each = members.iter().filter(|it| it.is_listed()).map(|it| {
                let label = machine.trace.literal(it.label);
                (
                    machine.trace.ask(
                        Question::Method(sym("==")),
                        &[own.min(label), own.max(label)],
                    ),
                    Value::Str(it.label),
                )
            });
            let each = each.chain([(Term::TRUE, invalid)]).collect();
            return machine.combine(each);
        }
    };
    if members.iter().any(|it| it.label == text) {
        return Value::Str(text);
    }
    // Subclasses may each have a label of their own for one stored value.
    let labels = members.iter().filter(|it| it.stored == text);
    let any = labels.map(|it| Value::Str(it.label)).reduce(|one, other| {
        let is_first = machine.unknown_truth();
        machine.choose(is_first, &one, &other)
    });
    any.unwrap_or(invalid)
}
