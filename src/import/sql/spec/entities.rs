//! Tables as entities, and columns as fields.

use indexmap::{IndexMap, IndexSet};

use super::links::{Carrier, carrier, is_identity};
use super::{Builder, Form, Link, Model, is_entity, left_out, names};
use crate::import::document::{Entity, Field, Members, Type};
use crate::import::schema::{Column, ColumnKind, Condition, Literal, Operand, Table};
use crate::model::{EntityId, EnumId, FieldId, OnDelete};

type Labels = IndexMap<String, EnumId>;

impl<'s> Builder<'s> {
    pub fn declare_entities(&mut self) {
        let tables: Vec<&Table> = self
            .schema
            .tables
            .values()
            .filter(|it| is_entity(it))
            .collect();
        let wishes: Vec<_> = tables
            .iter()
            .map(|it| names::for_entity(&it.name))
            .collect();
        for (table, name) in tables.into_iter().zip(names::allot(&wishes, |_| false)) {
            let entity = self.document.entities.push(Entity {
                name,
                extends: None,
            });
            self.models.insert(
                &table.name,
                Model {
                    table,
                    entity,
                    forms: IndexMap::new(),
                },
            );
        }
    }

    pub fn declare_fields(&mut self) {
        let tables: Vec<_> = self
            .models
            .values()
            .map(|it| (it.table, it.entity))
            .collect();
        let labels = self.declare_labels();
        for &(table, entity) in &tables {
            self.declare_columns(table, entity, &labels);
        }
        for &(_, entity) in &tables {
            self.declare_inverses(entity);
        }
    }

    /// Equal labels are one value, whichever columns have them.
    fn declare_labels(&mut self) -> Labels {
        let texts: IndexSet<String> = (self.models.values())
            .flat_map(|model| {
                model
                    .table
                    .columns
                    .iter()
                    .map(|column| (model.table, column))
            })
            .filter(|(table, column)| {
                !column.is_generated
                    && !is_identity(table, column)
                    && carrier(self.schema, table, column).is_none()
            })
            .flat_map(|(table, column)| labels_of(table, column))
            .collect();
        let wishes: Vec<_> = texts.iter().map(|it| names::for_label(it)).collect();
        let entities = &self.document.entities;
        let names = names::allot(&wishes, |name| {
            entities.iter().any(|(_, it)| it.name == name)
        });
        let values = names
            .into_iter()
            .map(|name| self.document.enum_values.push(name));
        texts.into_iter().zip(values).collect()
    }

    fn declare_columns(&mut self, table: &'s Table, entity: EntityId, labels: &Labels) {
        let mut forms = IndexMap::new();
        let mut stored = Vec::new();
        for column in &table.columns {
            let carrier = carrier(self.schema, table, column);
            if column.is_generated {
                let what = format!("the generated column `{}.{}`", table.name, column.name);
                self.gaps.push(left_out(&column.place, what, false));
            } else if carrier.is_none() && is_identity(table, column) {
                forms.insert(column.name.as_str(), (column, Form::Identity));
            } else {
                stored.push((column, carrier));
            }
        }
        let wishes = stored.iter().map(|(column, carrier)| match carrier {
            Some(_) => names::for_link(&column.name),
            None => names::for_column(&column.name),
        });
        let names = names::allot(&wishes.collect::<Vec<_>>(), |_| false);
        for ((column, carrier), name) in stored.into_iter().zip(names) {
            let field = self.document.fields.push(Field {
                owner: entity,
                name,
                ty: Type {
                    members: Members::Value,
                    is_set: false,
                },
                inverse: None,
                on_delete: OnDelete::Nullify,
                place: None,
            });
            let form = match carrier.and_then(|it| self.link(field, &it)) {
                Some(link) => Form::Link(link),
                None => self.scalar(field, table, column, labels),
            };
            forms.insert(column.name.as_str(), (column, form));
        }
        if let Some(model) = self.models.get_mut(table.name.as_str()) {
            model.forms = forms;
        }
    }

    fn link(&mut self, field: FieldId, carrier: &Carrier) -> Option<Link> {
        let to = self.models.get(carrier.target.name.as_str())?.entity;
        let declared = &mut self.document.fields[field];
        declared.ty.members = Members::Rows(vec![to]);
        declared.on_delete = carrier.on_delete;
        declared.place = Some(carrier.key.place.clone());
        Some(Link {
            field,
            to,
            to_column: carrier.to_column.clone(),
            may_be_stale: !carrier.key.is_validated,
        })
    }

    fn scalar(&mut self, field: FieldId, table: &Table, column: &Column, labels: &Labels) -> Form {
        let members = &mut self.document.fields[field].ty.members;
        if column.kind == ColumnKind::Boolean {
            *members = Members::Bool;
            if !column.is_not_null {
                let what = format!(
                    "NULL in the boolean `{}.{}`, which reads as false",
                    table.name, column.name
                );
                self.gaps.push(left_out(&column.place, what, false));
            }
            return Form::Bool(field);
        }
        let value = |label: String| labels.get(&label).map(|&value| (label, value));
        let own: Labels = labels_of(table, column)
            .into_iter()
            .filter_map(value)
            .collect();
        if own.is_empty() {
            return Form::Value(field);
        }
        *members = Members::Enum(own.values().copied().collect());
        Form::Enum(field, own)
    }

    fn declare_inverses(&mut self, target: EntityId) {
        let fields = &self.document.fields;
        let links: Vec<(&Model, FieldId)> = (self.models.values())
            .flat_map(|model| model.forms.values().map(move |(_, form)| (model, form)))
            .filter_map(|(model, form)| match form {
                Form::Link(link) if link.to == target => Some((model, link.field)),
                _ => None,
            })
            .collect();
        let wishes = links.iter().map(|&(model, field)| {
            let is_only = links
                .iter()
                .filter(|(other, _)| other.entity == model.entity)
                .count()
                == 1;
            names::for_inverse(&model.table.name, &fields[field].name, is_only)
        });
        let is_taken = |name: &str| {
            fields
                .iter()
                .any(|(_, it)| it.owner == target && it.name == name)
        };
        let names = names::allot(&wishes.collect::<Vec<_>>(), is_taken);
        for (&(_, field), name) in links.iter().zip(names) {
            self.document.fields[field].inverse = Some(name);
        }
    }
}

/// All that a column can hold, if its type or a check lists that. Otherwise none.
fn labels_of(table: &Table, column: &Column) -> Vec<String> {
    let labels = match &column.kind {
        ColumnKind::Enum(labels) => return labels.clone(),
        ColumnKind::Text => table
            .checks
            .iter()
            .find_map(|it| listed(&it.condition, &column.name)),
        _ => None,
    };
    // A collation may take labels for equal that differ only so.
    let labels = labels.unwrap_or_default();
    let distinct: IndexSet<String> = labels
        .iter()
        .map(|it| it.trim_end().to_lowercase())
        .collect();
    if distinct.len() == labels.len() {
        labels
    } else {
        Vec::new()
    }
}

/// The texts outside which a column that is not NULL makes the condition false.
fn listed(condition: &Condition, column: &str) -> Option<Vec<String>> {
    let is_it = |operand: &Operand| matches!(operand, Operand::Column(it) if it.name == column);
    let text = |operand: &Operand| match operand {
        Operand::Literal(Literal::Text(text)) => Some(text.clone()),
        _ => None,
    };
    match condition {
        Condition::In(left, list) if is_it(left) => list.iter().map(text).collect(),
        Condition::Equal(left, right) if is_it(left) => Some(vec![text(right)?]),
        Condition::IsNull(operand) if is_it(operand) => Some(Vec::new()),
        Condition::And(parts) => parts.iter().find_map(|part| listed(part, column)),
        Condition::Or(parts) => {
            let lists = parts.iter().map(|part| listed(part, column));
            Some(lists.collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}
