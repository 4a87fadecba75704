//! One field for each key column and each join table, whoever mentions it.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::description::{Association, Described, Macro};
use super::names::{fresh_name, word};
use super::{Builder, KeyColumns, Role, Rule, RuleKind};
use crate::import::document::{Field, Members, Type};
use crate::import::place::Place;
use crate::import::ruby::{Sym, sym};
use crate::import::schema::{self, ColumnKind, ForeignKey};
use crate::model::{EntityId, FieldId, OnDelete};

/// A column that refers to rows.
struct Key {
    name: String,
    type_column: Option<Sym>,
    targets: Vec<EntityId>,
    /// Whether one of them is declared outside any method.
    is_declared: bool,
    on_delete: OnDelete,
    place: Place,
}

/// By table and column.
type Keys = IndexMap<(EntityId, Sym), Key>;

/// The columns of the polymorphic keys for which no model's own body declares a target.
#[derive(Default)]
pub struct BareColumns {
    pub undeclared: Vec<(EntityId, Sym)>,
    pub of_macros: Vec<(EntityId, Sym)>,
}

/// An association whose rows hold the key: its owner, their entity, and itself.
pub type Holder<'a> = (EntityId, EntityId, &'a Association);

impl<'a> Builder<'a> {
    pub(super) fn read_links(
        &mut self,
        found: &BTreeSet<(EntityId, Sym, EntityId)>,
    ) -> (Vec<Holder<'a>>, BareColumns) {
        let all = self.described.clone().into_iter();
        let all: Vec<_> = all
            .flat_map(|(entity, model)| {
                self.own(model, |it| &it.associations)
                    .into_iter()
                    .map(move |it| (entity, model, it))
            })
            .collect();
        let (mut keys, mut holders) = (Keys::new(), Vec::new());
        // The side that holds the key comes first, as it names the field.
        for holds_key in [true, false] {
            for &(entity, model, each) in all
                .iter()
                .filter(|it| (it.2.kind == Macro::BelongsTo) == holds_key)
            {
                self.models.association_counts[usize::from(!each.is_read)] += 1;
                let targets: Vec<_> = each
                    .targets
                    .iter()
                    .filter_map(|it| self.entity_of(it))
                    .collect();
                match (each.kind, targets.first()) {
                    _ if each.is_through => {}
                    (Macro::BelongsTo, _) => {
                        self.add_key(&mut keys, entity, each, &targets, model.is_history)
                    }
                    (Macro::HasOne | Macro::HasMany, Some(&holder)) => {
                        let is_history = self
                            .described
                            .iter()
                            .any(|it| it.0 == holder && it.1.is_history);
                        self.add_key(&mut keys, holder, each, &[entity], is_history);
                        holders.push((entity, holder, each));
                    }
                    _ => {}
                }
            }
        }
        self.read_foreign_keys(&mut keys);
        let mut bare = BareColumns::default();
        for (&(table, column), key) in keys.iter().filter(|it| !it.1.is_declared) {
            let list = match key.targets.is_empty() {
                true => &mut bare.undeclared,
                false => &mut bare.of_macros,
            };
            list.extend(
                key.type_column
                    .iter()
                    .flat_map(|&it| [(table, column), (table, it)]),
            );
        }
        for (table, column, target) in found {
            keys.get_mut(&(*table, *column))
                .into_iter()
                .for_each(|key| key.targets.push(*target));
        }
        for ((table, column), key) in keys {
            self.add_link(table, column, key);
        }
        let mut joins = Vec::new();
        for (entity, model, each) in all
            .into_iter()
            .filter(|it| it.2.kind == Macro::HasAndBelongsToMany)
        {
            self.add_join(entity, model, each, &mut joins);
        }
        (holders, bare)
    }

    /// A primary key such as `code` is a column like any other, as long as no field leads to its rows.
    /// It gives the others.
    pub(super) fn free_natural_keys(&mut self) -> Vec<(EntityId, Sym)> {
        let models = &self.models;
        let ends = models.fields.iter().flat_map(|(id, field)| {
            let owner = field.ty.is_set.then_some(field.owner);
            models.targets(id).iter().copied().chain(owner)
        });
        let linked: BTreeSet<_> = ends.map(|it| models.root(it)).collect();
        let mut others = Vec::new();
        for (&entity, table) in &mut self.models.tables {
            if let Some(name) = table.primary_key.filter(|it| !it.is("id"))
                && let Some(column) = table.columns.get_mut(&name)
                && column.kind == ColumnKind::Text
            {
                match linked.contains(&entity) {
                    true => others.push((entity, name)),
                    false => (column.role, column.is_identity) = (Role::Plain, false),
                }
            }
        }
        others
    }

    fn add_key(
        &mut self,
        keys: &mut Keys,
        holder: EntityId,
        by: &Association,
        targets: &[EntityId],
        is_history: bool,
    ) {
        let table = self.models.root(holder);
        let has = |name: &Option<String>| {
            name.as_deref()
                .map(sym)
                .filter(|it| self.models.table(table).columns.contains_key(it))
        };
        let (Some(column), type_column) = (has(&by.foreign_key), has(&by.foreign_type)) else {
            return;
        };
        // A column that merely has the same values as another is no key, unless a `belongs_to` says so.
        let is_by_id = |&it: &EntityId| {
            by.primary_key.as_deref().is_none_or(|name| {
                self.models
                    .table(it)
                    .columns
                    .get(&sym(name))
                    .is_some_and(|it| it.role == Role::Id)
            })
        };
        let is_key = by.kind == Macro::BelongsTo
            || keys.contains_key(&(table, column))
            || targets.iter().all(is_by_id);
        if !is_key || column.is("id") || targets.is_empty() && type_column.is_none() {
            return;
        }
        let stem = column
            .text()
            .strip_suffix("_id")
            .unwrap_or(&column.text())
            .to_owned();
        let key = keys.entry((table, column)).or_insert_with(|| Key {
            name: if by.kind == Macro::BelongsTo {
                by.name.clone()
            } else {
                stem
            },
            type_column,
            targets: Vec::new(),
            is_declared: false,
            on_delete: if is_history {
                OnDelete::Nullify
            } else {
                OnDelete::Dangle
            },
            place: self.machine.sources.place(by.at.line()),
        });
        key.targets.extend(targets);
        key.type_column = key.type_column.or(type_column);
        key.is_declared = key.is_declared
            || !targets.is_empty()
                && (key.type_column.is_none()
                    || !self.machine.sources.is_in_a_method(by.at.line()));
        for &target in targets {
            let referred = by
                .primary_key
                .as_deref()
                .and_then(|name| self.column_mut(target, sym(name)));
            referred
                .into_iter()
                .for_each(|column| column.is_identity = true);
        }
    }

    fn read_foreign_keys(&mut self, keys: &mut Keys) {
        for source in self.schema.tables.values() {
            for foreign in &source.foreign_keys {
                let holder = self.models.table_named(&source.name);
                let target = self.models.table_named(&foreign.to_table);
                let on_delete = match foreign.on_delete {
                    schema::OnDelete::Restrict => Some(OnDelete::Restrict),
                    schema::OnDelete::Cascade => Some(OnDelete::Cascade),
                    schema::OnDelete::SetNull => Some(OnDelete::Nullify),
                    schema::OnDelete::SetDefault => None,
                };
                match (holder, target, &foreign.columns[..], on_delete) {
                    (Some(holder), Some(target), [column], Some(on_delete))
                        if column != "id" && !foreign.is_deferred =>
                    {
                        let key = keys.entry((holder, sym(column))).or_insert_with(|| Key {
                            name: column.strip_suffix("_id").unwrap_or(column).to_owned(),
                            type_column: None,
                            targets: Vec::new(),
                            is_declared: true,
                            on_delete,
                            place: foreign.place.clone(),
                        });
                        key.targets.push(target);
                        key.on_delete = on_delete;
                        let referred = foreign
                            .to_columns
                            .first()
                            .and_then(|name| self.column_mut(target, sym(name)));
                        referred
                            .into_iter()
                            .for_each(|column| column.is_identity = true);
                    }
                    _ => self.leave_out(&source.name, foreign, [holder, target]),
                }
            }
        }
    }

    /// A foreign key that no field stands for may reject a write, or carry a delete on.
    fn leave_out(
        &mut self,
        name: &str,
        foreign: &ForeignKey,
        [holder, target]: [Option<EntityId>; 2],
    ) {
        let what = format!("the foreign key `{name}.{}`", foreign.columns.join("+"));
        if let Some(table) = holder.and_then(|it| self.models.tables.get_mut(&it)) {
            table
                .guarded
                .extend(foreign.columns.iter().map(|it| sym(it)));
        }
        let leads_on = self.schema.tables.values().any(|it| {
            self.models.table_named(&it.name).is_some()
                && it.foreign_keys.iter().any(|it| it.to_table == name)
        });
        let Some(table) = target.and_then(|it| self.models.tables.get_mut(&it)) else {
            return;
        };
        if foreign.on_delete == schema::OnDelete::Restrict {
            table.may_restrict = true;
            self.models.left_out.push((foreign.place.clone(), what));
        } else if holder.is_some() || leads_on {
            table.gaps.push((foreign.place.clone(), what.clone()));
            self.models.gaps.push((foreign.place.clone(), what));
        }
    }

    fn add_field(
        &mut self,
        owner: EntityId,
        name: &str,
        mut taken: BTreeSet<String>,
        ty: Type,
        on_delete: OnDelete,
        place: Place,
    ) -> FieldId {
        let name = fresh_name(&mut taken, [word(name), format!("{}_row", word(name))]);
        self.models.fields.push(Field {
            owner,
            name,
            ty,
            inverse: None,
            on_delete,
            place: Some(place),
        })
    }

    fn tops(&self, mut targets: Vec<EntityId>) -> Members {
        targets.sort();
        targets.dedup();
        let is_top = |&id: &EntityId| {
            !self
                .models
                .lineage(id)
                .skip(1)
                .any(|up| targets.contains(&up))
        };
        Members::Rows(targets.iter().copied().filter(is_top).collect())
    }

    fn add_link(&mut self, table: EntityId, column: Sym, key: Key) {
        let mut taken = self.member_names(table);
        taken.remove(&*column.text());
        let ty = Type {
            members: self.tops(key.targets.clone()),
            is_set: false,
        };
        let field = (!key.targets.is_empty())
            .then(|| self.add_field(table, &key.name, taken, ty, key.on_delete, key.place));
        self.column_mut(table, column)
            .into_iter()
            .for_each(|it| it.role = Role::Key(field, key.type_column));
        key.type_column
            .and_then(|it| self.column_mut(table, it))
            .into_iter()
            .for_each(|it| it.role = Role::KeyType(column));
    }

    fn add_join(
        &mut self,
        entity: EntityId,
        model: &Described,
        by: &'a Association,
        joins: &mut Vec<(&'a Association, FieldId)>,
    ) {
        let target = by.targets.first().and_then(|it| self.entity_of(it));
        let is_a_model = by
            .join_table
            .as_ref()
            .is_none_or(|it| self.models.table_named(it).is_some());
        let (Some(target), Some(class), false) = (target, model.class, is_a_model) else {
            return;
        };
        let (field, is_forward) = match joins.iter().find(|it| it.0.join_table == by.join_table) {
            Some(&(first, field)) => (field, first.foreign_key == by.foreign_key),
            None => {
                let (ty, place) = (
                    Type {
                        members: Members::Rows(vec![target]),
                        is_set: true,
                    },
                    self.machine.sources.place(by.at.line()),
                );
                let field = self.add_field(
                    self.models.root(entity),
                    &by.name,
                    self.member_names(entity),
                    ty,
                    OnDelete::Nullify,
                    place,
                );
                joins.push((by, field));
                self.models.join_tables.extend(by.join_table.clone());
                (field, true)
            }
        };
        let (owner, target) = if is_forward {
            (entity, target)
        } else {
            (target, entity)
        };
        if self.models.root(owner) == self.models.fields[field].owner {
            self.models.fields[field].ty.members =
                self.tops([self.models.targets(field), &[target]].concat());
            self.models
                .joins
                .insert((class, sym(&by.name)), (field, is_forward));
        }
    }

    /// Rails takes one row of a `has_one` and forgets any others, so there had better be none.
    pub(super) fn add_has_one_rules(&mut self, holders: &[Holder]) {
        for &(owner, holder, each) in holders
            .iter()
            .filter(|it| it.2.kind == Macro::HasOne && !it.2.is_scoped)
        {
            let Some(column) = each.foreign_key.as_deref().map(sym) else {
                continue;
            };
            let (models, table) = (&self.models, self.models.table(holder));
            let Some(Role::Key(Some(field), type_column)) =
                table.columns.get(&column).map(|it| it.role.clone())
            else {
                continue;
            };
            let key = KeyColumns(column, type_column);
            let is_enforced = key.are_unique_in(table)
                || (models.rules.iter()).any(|it| it.entity == holder && key.are_unique_by(it));
            let has_many = holders.iter().any(|it| {
                it.2.kind == Macro::HasMany
                    && (models.root(it.0), it.1, &it.2.foreign_key)
                        == (models.root(owner), holder, &each.foreign_key)
            });
            let is_hidden = self
                .described
                .iter()
                .any(|it| it.0 == holder && it.1.has_default_scope);
            let kind = RuleKind::HasOne(field, owner);
            if !is_enforced
                && !has_many
                && !is_hidden
                && !models
                    .rules
                    .iter()
                    .any(|it| it.entity == holder && it.kind == kind)
            {
                let name = format!(
                    "{}.{}.has_one",
                    models.entities[owner].name,
                    word(&each.name)
                );
                let place = self.machine.sources.place(each.at.line());
                self.models.rules.push(Rule {
                    name,
                    entity: holder,
                    place,
                    kind,
                    condition: None,
                });
            }
        }
    }
}
