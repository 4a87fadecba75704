//! Which columns the spec keeps: booleans, enums, and those that a rule or a constraint reads.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::description::{Described, Enum, Macro, Validation};
use super::names::{fresh_name, word};
use super::{Builder, Column, INVALID, Index, Member, Role, Rule, RuleKind};
use crate::import::document::{Field, Members, Type};
use crate::import::ruby::{Sym, sym};
use crate::import::schema::{self, ColumnKind, IndexKey, UniqueIndex};
use crate::model::{EntityId, EnumId, FieldId, OnDelete};
use crate::syntax::is_reserved;

/// The value of an enum that stands for whatever else its column holds.
const UNLISTED: &str = "none_of_these";
pub const TIMESTAMPS: [&str; 4] = ["created_at", "updated_at", "created_on", "updated_on"];

/// Whether a new row surely has a value there without being given one.
fn is_filled_in(column: &str, default: Option<&schema::Default>) -> bool {
    matches!(default, Some(schema::Default::Literal(_))) || TIMESTAMPS.contains(&column)
}

fn can_be_blank(kind: &ColumnKind) -> bool {
    matches!(kind, ColumnKind::Text | ColumnKind::Other)
}

impl<'a> Builder<'a> {
    pub(super) fn read_columns(&mut self) {
        let (described, mut names) = (self.described.clone(), BTreeSet::new());
        for &(entity, model) in &described {
            model
                .enums
                .iter()
                .for_each(|each| self.add_enum(entity, each));
        }
        for table in self.models.tables.keys().copied().collect::<Vec<_>>() {
            for (name, column) in self.models.tables[&table].columns.clone() {
                if column.kind == ColumnKind::Boolean
                    && column.role == Role::Plain
                    && word(&name.text()) == *name.text()
                {
                    let field = self.add_column(table, &name.text(), Members::Bool);
                    let is_null =
                        (!column.is_not_null).then(|| self.add_companion(table, name, "null"));
                    self.set_role(table, name, Role::Bool(field, is_null));
                }
            }
        }
        for (entity, model) in described.into_iter().filter(|it| !it.1.is_history) {
            // Another class that shares its rows needn't keep its rules.
            if Some(self.models.classes[entity]) == model.class {
                self.own(model, |it| &it.validations)
                    .into_iter()
                    .for_each(|each| self.add_rule(entity, model, each, &mut names));
                if self.models.root(entity) == entity {
                    self.add_constraints(entity, model);
                }
            }
        }
    }

    fn set_role(&mut self, entity: EntityId, name: Sym, role: Role) {
        self.column_mut(entity, name)
            .into_iter()
            .for_each(|column| column.role = role.clone());
    }

    fn add_column(&mut self, entity: EntityId, name: &str, members: Members) -> FieldId {
        let (owner, ty) = (
            self.models.root(entity),
            Type {
                members,
                is_set: false,
            },
        );
        self.models.fields.push(Field {
            owner,
            name: name.to_owned(),
            ty,
            inverse: None,
            on_delete: OnDelete::Nullify,
            place: None,
        })
    }

    /// Users' rules may name these columns, as they were fields before the importer knew them for keys.
    pub(super) fn add_mirrors(&mut self, columns: &[(EntityId, Sym)]) {
        for &(entity, name) in columns {
            let text = name.text();
            let is_free = word(&text) == *text && !self.member_names(entity).contains(&*text);
            let Some(column) = self.column_mut(entity, name).filter(|_| is_free).cloned() else {
                continue;
            };
            let is_not_null = column.is_not_null && column.default.is_none();
            let field = self.add_column(entity, &text, Members::Value);
            let key = match column.role {
                Role::KeyType(key) => key,
                _ => name,
            };
            let is_bare = (self.column_mut(entity, key))
                .is_some_and(|it| matches!(it.role, Role::Key(None, _)));
            let is_blank = ((is_not_null || is_bare) && can_be_blank(&column.kind))
                .then(|| self.add_companion(entity, name, "blank"));
            let mirror = Column {
                role: Role::Value(field, is_blank),
                is_not_null,
                ..column
            };
            if let Some(column) = self.column_mut(entity, name) {
                (column.mirror, column.is_bare) = (Some(Box::new(mirror)), is_bare);
            }
        }
    }

    fn mirror_field(&self, entity: EntityId, name: Sym) -> Option<FieldId> {
        let column = self.models.table(entity).columns.get(&name)?;
        column.mirror.as_ref()?.role.field()
    }

    fn add_companion(&mut self, entity: EntityId, column: Sym, what: &str) -> FieldId {
        let name = fresh_name(&mut self.member_names(entity), [format!("{column}_{what}")]);
        self.add_column(entity, &name, Members::Bool)
    }

    /// Subclasses that share a column share its values.
    fn add_enum(&mut self, entity: EntityId, declared: &Enum) {
        let name = sym(&declared.column);
        let (field, mut members) = match self.column_mut(entity, name).map(|it| it.role.clone()) {
            Some(Role::Enum(field, members)) => (field, members),
            Some(Role::Plain) if !declared.members.is_empty() => (
                self.add_column(entity, &word(&declared.column), Members::Enum(Vec::new())),
                Vec::new(),
            ),
            _ => return,
        };
        let values = members
            .iter()
            .map(|it| self.models.enum_values[it.id].clone());
        let mut taken: BTreeSet<_> = values
            .chain(self.models.entities.iter().map(|it| it.1.name.clone()))
            .collect();
        for (label, stored) in &declared.members {
            if members.iter().all(|it| !it.label.is(label)) {
                let plain = word(label);
                let longer = format!(
                    "{}_{}",
                    word(&declared.column),
                    plain.trim_start_matches('_')
                );
                let is_usable = !is_reserved(&plain) && !plain.starts_with('_');
                let id = self.enum_value(fresh_name(
                    &mut taken,
                    is_usable.then_some(plain).into_iter().chain([longer]),
                ));
                members.push(Member {
                    label: sym(label),
                    stored: sym(&stored
                        .as_str()
                        .map_or_else(|| stored.to_string(), str::to_owned)),
                    id,
                });
            }
        }
        self.set_members(entity, name, field, members);
    }

    pub(super) fn add_unlisted_value(&mut self, table: EntityId, name: Sym) {
        let Some(Role::Enum(field, mut members)) =
            self.column_mut(table, name).map(|it| it.role.clone())
        else {
            return;
        };
        let mut taken = BTreeSet::from_iter(
            members
                .iter()
                .map(|it| self.models.enum_values[it.id].clone()),
        );
        let id = self.enum_value(fresh_name(&mut taken, [UNLISTED.to_owned()]));
        let (label, stored) = (sym(INVALID), sym(INVALID));
        members.push(Member { label, stored, id });
        self.set_members(table, name, field, members);
    }

    fn set_members(&mut self, entity: EntityId, name: Sym, field: FieldId, members: Vec<Member>) {
        self.models.fields[field].ty.members =
            Members::Enum(members.iter().map(|it| it.id).collect());
        self.set_role(entity, name, Role::Enum(field, members));
    }

    fn enum_value(&mut self, name: String) -> EnumId {
        let known = self
            .models
            .enum_values
            .iter()
            .find(|it| *it.1 == name)
            .map(|it| it.0);
        known.unwrap_or_else(|| self.models.enum_values.push(name))
    }

    /// Gives a column a field, if it can have one. `tells_blank` is whether NULL and blank must differ,
    /// as they always must under `NOT NULL`.
    fn keep(&mut self, entity: EntityId, name: Sym, tells_blank: bool) -> Option<FieldId> {
        let column = self.column_mut(entity, name)?.clone();
        let (field, is_blank) = match column.role {
            _ if column.is_bare => return column.as_read().role.field(),
            Role::Plain if word(&name.text()) == *name.text() => {
                (self.add_column(entity, &name.text(), Members::Value), None)
            }
            Role::Value(field, is_blank) => (field, is_blank),
            other => return other.field(),
        };
        let is_blank = is_blank.or_else(|| {
            ((tells_blank || column.is_not_null) && can_be_blank(&column.kind))
                .then(|| self.add_companion(entity, name, "blank"))
        });
        self.set_role(entity, name, Role::Value(field, is_blank));
        Some(field)
    }

    /// Keeps the columns of these names, in every table.
    pub(super) fn keep_named(&mut self, names: &BTreeSet<String>) {
        for table in Vec::from_iter(self.models.tables.keys().copied()) {
            for name in names {
                self.keep(table, sym(name), true);
            }
        }
    }

    /// A polymorphic key's two columns are one field, which says less than its type alone.
    /// If they have mirrors, the name is after those.
    pub(super) fn keep_all(
        &mut self,
        entity: EntityId,
        columns: &[Sym],
    ) -> Option<(Vec<Sym>, String)> {
        let table = self.models.table(entity);
        let mut kept = Vec::new();
        for &name in columns {
            match table.columns.get(&name)?.as_read().role {
                Role::KeyType(key) if columns.contains(&key) => {}
                Role::KeyType(_) | Role::Id | Role::Key(None, _) => return None,
                Role::Type if self.models.family(self.models.root(entity)).len() > 1 => {
                    return None;
                }
                _ if kept.contains(&name) => {}
                _ => kept.push(name),
            }
        }
        let mut fields = IndexSet::new();
        for &name in columns {
            let own = match kept.contains(&name) {
                true => Some(self.keep(entity, name, true)?),
                false => None,
            };
            fields.extend(self.mirror_field(entity, name).or(own));
        }
        let names = Vec::from_iter(fields.iter().map(|&it| &*self.models.fields[it].name));
        Some((
            kept,
            format!("{}.{}", self.models.entities[entity].name, names.join("+")),
        ))
    }

    fn add_rule(
        &mut self,
        entity: EntityId,
        model: &Described,
        by: &Validation,
        names: &mut BTreeSet<String>,
    ) {
        let column = |name: &String| {
            let association = model.associations.iter().rfind(|it| it.name == *name);
            association.map_or(Some(sym(name)), |it| {
                it.foreign_key
                    .as_deref()
                    .filter(|_| it.kind == Macro::BelongsTo)
                    .map(sym)
            })
        };
        let (place, columns) = (
            self.machine.sources.place(by.at.line()),
            by.names.iter().map(column).collect::<Option<Vec<_>>>(),
        );
        let found = columns.and_then(|columns| match columns[..] {
            [only] if !by.is_uniqueness => {
                let is_of_column = by.names.iter().all(|it| only.is(it));
                let field = match self.mirror_field(entity, only) {
                    Some(field) if is_of_column => field,
                    // That a row is there says nothing of a key that has no field.
                    _ if self.column_mut(entity, only)?.is_bare => return None,
                    _ => self.keep(entity, only, false)?,
                };
                if self.models.fields[field].ty.members == Members::Bool {
                    return None;
                }
                Some((
                    RuleKind::Present(field),
                    format!(
                        "{}.{}.required",
                        self.models.entities[entity].name, self.models.fields[field].name
                    ),
                ))
            }
            _ => {
                let (columns, name) = self.keep_all(entity, &columns)?;
                Some((
                    RuleKind::Unique {
                        columns,
                        allows_nil: by.allows_nil,
                        allows_blank: by.allows_blank,
                    },
                    format!("{name}.unique"),
                ))
            }
        });
        let Some((kind, name)) = found else {
            let what = if by.is_uniqueness {
                "uniqueness"
            } else {
                "presence"
            };
            return self
                .models
                .left_out
                .push((place, format!("the {what} of `{}`", by.names.join("+"))));
        };
        let covers = |it: &Rule| {
            it.kind == kind
                && it.condition.is_none()
                && self.models.lineage(entity).any(|up| up == it.entity)
        };
        if !self.models.rules.iter().any(covers) {
            let rule = Rule {
                name,
                entity,
                place,
                kind,
                condition: by.has_condition.then_some(by.number),
            };
            // A rule with no condition had its name first.
            let conditional = self
                .models
                .rules
                .iter()
                .position(|it| it.name == rule.name && it.condition.is_some())
                .filter(|_| !by.has_condition);
            match conditional {
                Some(at) => self.models.rules[at] = rule,
                None => self.models.rules.push(Rule {
                    name: fresh_name(names, [rule.name.clone()]),
                    ..rule
                }),
            }
        }
    }

    fn add_constraints(&mut self, entity: EntityId, model: &Described) {
        let Some(source) = self.schema.tables.get(&model.table) else {
            return;
        };
        for (name, column) in self.models.tables[&entity]
            .columns
            .clone()
            .into_iter()
            .filter(|it| it.1.is_not_null)
        {
            let is_filled_in = is_filled_in(&name.text(), column.default.as_ref());
            let field = if is_filled_in && column.role == Role::Plain {
                None
            } else {
                self.keep(entity, name, true)
            };
            if let (Some(field), Role::Key(Some(_), _)) = (field, column.role) {
                let constraint = sym(&self.models.not_null_name(entity, field));
                self.column_mut(entity, name)
                    .into_iter()
                    .for_each(|it| it.not_null_name = Some(constraint));
            }
        }
        for column in source.columns.iter().filter(|it| it.may_be_not_null) {
            if !is_filled_in(&column.name, column.default.as_ref()) {
                self.keep(entity, sym(&column.name), false);
            }
        }
        let is_surrogate = matches!(&source.primary_key[..], [only] if self.models.table(entity).columns.get(&sym(only)).is_some_and(|it| it.role == Role::Id));
        let primary = (!is_surrogate && !source.primary_key.is_empty()).then(|| UniqueIndex {
            name: "PRIMARY KEY".to_owned(),
            place: source.place.clone(),
            keys: source
                .primary_key
                .iter()
                .cloned()
                .map(IndexKey::Column)
                .collect(),
            condition: None,
            nulls_are_distinct: true,
            is_deferred: false,
        });
        let mut names = BTreeSet::new();
        // Those that have no condition or expression have their names first.
        let mut indexes = source.unique_indexes.clone();
        indexes.sort_by_key(|it| {
            it.condition.is_some()
                || it
                    .keys
                    .iter()
                    .any(|key| matches!(key, IndexKey::Expression { .. }))
        });
        for source in indexes.into_iter().chain(primary) {
            let columns: Vec<_> = source.columns().map(|it| sym(it)).collect();
            if columns.iter().any(|it| {
                self.models
                    .table(entity)
                    .columns
                    .get(it)
                    .is_some_and(|it| it.role == Role::Id)
            }) {
                continue;
            }
            let tested = source
                .condition
                .iter()
                .flat_map(|it| it.columns())
                .map(|it| sym(&it));
            let kept = (!source.is_deferred)
                .then(|| self.keep_all(entity, &columns))
                .flatten();
            let is_tested = kept.is_some()
                && tested
                    .into_iter()
                    .all(|it| self.keep(entity, it, true).is_some());
            let index = match kept.filter(|_| is_tested) {
                Some((columns, name)) => Index {
                    name: fresh_name(&mut names, [format!("{name}.unique_index")]),
                    is_reported: columns.iter().all(|it| {
                        matches!(
                            self.models.table(entity).columns[it].role,
                            Role::Key(Some(_), _)
                        )
                    }),
                    is_modelled: true,
                    columns,
                    source,
                },
                None => {
                    self.models.left_out.push((
                        source.place.clone(),
                        format!("the unique index `{}`", source.name),
                    ));
                    Index {
                        name: String::new(),
                        is_reported: false,
                        is_modelled: false,
                        columns,
                        source,
                    }
                }
            };
            self.models.tables[&entity].indexes.push(index);
        }
    }
}
