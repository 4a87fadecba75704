//! Finds the constraint that a change is about, when it may have a name that nobody wrote down.

use super::apply::Edit;
use super::{Condition, ConstraintKind, Schema, Selector, Table};

/// An index, a foreign key or a check, as far as a selector can tell.
pub(super) struct Constraint<'a> {
    kind: ConstraintKind,
    pub name: &'a str,
    columns: Vec<String>,
    to_table: Option<&'a String>,
    condition: Option<&'a Condition>,
}

struct Match {
    table: String,
    kind: ConstraintKind,
    name: String,
}

impl Schema {
    pub fn has_constraint(&self, kind: Option<ConstraintKind>, name: &str) -> bool {
        let mut all = self.tables.values().flat_map(Table::constraints);
        all.any(|it| kind.is_none_or(|kind| kind == it.kind) && it.name == name)
    }
}

impl Table {
    pub(super) fn constraints(&self) -> impl Iterator<Item = Constraint<'_>> {
        let index = |name, columns| Constraint {
            kind: ConstraintKind::Index,
            name,
            columns,
            to_table: None,
            condition: None,
        };
        let unique = (self.unique_indexes.iter())
            .map(move |it| index(it.name.as_str(), it.columns().cloned().collect()));
        let plain = (self.plain_indexes.iter()).map(move |it| index(&it.name, it.columns.clone()));
        let keys = self.foreign_keys.iter().map(move |key| Constraint {
            kind: ConstraintKind::ForeignKey,
            to_table: Some(&key.to_table),
            ..index(&key.name, key.columns.clone())
        });
        let checks = self.checks.iter().map(move |check| Constraint {
            kind: ConstraintKind::Check,
            condition: Some(&check.condition),
            ..index(&check.name, Vec::new())
        });
        unique.chain(plain).chain(keys).chain(checks)
    }
}

impl Selector {
    fn describes(&self, it: &Constraint) -> bool {
        (self.columns.is_some() || self.to_table.is_some() || self.condition.is_some())
            && self.columns.iter().all(|columns| *columns == it.columns)
            && self.to_table.iter().all(|table| Some(table) == it.to_table)
            && self
                .condition
                .iter()
                .all(|condition| Some(condition) == it.condition)
    }

    fn covers(&self, table: &Table) -> bool {
        self.table.iter().all(|name| *name == table.name)
    }
}

impl Edit<'_> {
    /// The constraints that may be meant, and whether it is just the one for certain.
    fn select(&self, selector: &Selector) -> (Vec<Match>, bool) {
        let find = |is_meant: &dyn Fn(&Table, &Constraint) -> bool| -> Vec<Match> {
            let tables = self.schema.tables.values().filter(|it| selector.covers(it));
            tables
                .flat_map(|table| table.constraints().map(move |it| (table, it)))
                .filter(|(table, it)| {
                    selector.kind.is_none_or(|kind| kind == it.kind) && is_meant(table, it)
                })
                .map(|(table, it)| Match {
                    table: table.name.clone(),
                    kind: it.kind,
                    name: it.name.to_owned(),
                })
                .collect()
        };
        let mut found = find(&|_, it| Some(it.name) == selector.name.as_deref());
        if found.is_empty() {
            found = find(&|_, it| selector.describes(it));
        }
        if !found.is_empty() {
            let is_exact = found.len() == 1;
            return (found, is_exact);
        }
        let may_be_meant = |table: &Table, it: &Constraint| match &selector.name {
            // Databases make a name for an index from that of its table.
            Some(name) if selector.table.is_none() && !name.contains(table.local_name()) => false,
            Some(_) => table.guessed_names.iter().any(|name| name == it.name),
            // A database may respell the text of a check.
            None => it.kind == ConstraintKind::Check,
        };
        (find(&may_be_meant), false)
    }

    pub fn remove_selected(&mut self, selector: &Selector) {
        let is_its_key = |table: &&Table| {
            selector.covers(table) && Some(&table.primary_key_name) == selector.name.as_ref()
        };
        if let Some(table) = self.schema.tables.values().find(is_its_key) {
            let name = table.name.clone();
            self.remove_foreign_keys(|_, key| key.to_table == name && key.to_columns.is_empty());
            return self.set_primary_key(&name, Vec::new(), None);
        }
        let (found, is_exact) = self.select(selector);
        self.is_certain &= is_exact;
        found.iter().for_each(|it| self.remove(it));
    }

    fn remove(&mut self, Match { table, kind, name }: &Match) {
        match kind {
            ConstraintKind::Index => {
                self.remove_unique_indexes(table, |index| index.name == *name);
                if let Some(table) = self
                    .schema
                    .tables
                    .get_mut(table)
                    .filter(|_| self.is_certain)
                {
                    table.plain_indexes.retain(|index| index.name != *name);
                }
            }
            ConstraintKind::ForeignKey => {
                self.remove_foreign_keys(|from, key| from.name == *table && key.name == *name);
            }
            ConstraintKind::Check => self.remove_checks(table, |check| check.name == *name),
        }
    }

    pub fn rename_selected(&mut self, selector: &Selector, new: &str) {
        for table in self
            .schema
            .tables
            .values_mut()
            .filter(|it| selector.covers(it))
        {
            if Some(&table.primary_key_name) == selector.name.as_ref() {
                return new.clone_into(&mut table.primary_key_name);
            }
        }
        let (found, is_exact) = self.select(selector);
        for Match {
            table, name: old, ..
        } in found
        {
            let Some(table) = self.schema.tables.get_mut(&table) else {
                continue;
            };
            if !(is_exact && self.is_certain) {
                table.guessed_names.push(old);
                continue;
            }
            (table.unique_indexes.iter_mut().map(|it| &mut it.name))
                .chain(table.plain_indexes.iter_mut().map(|it| &mut it.name))
                .chain(table.foreign_keys.iter_mut().map(|it| &mut it.name))
                .chain(table.checks.iter_mut().map(|it| &mut it.name))
                .filter(|name| **name == old)
                .for_each(|name| new.clone_into(name));
        }
    }

    pub fn validate_selected(&mut self, selector: &Selector) {
        let (found, is_exact) = self.select(selector);
        let Some(Match { table, name, .. }) = found.first().filter(|_| is_exact && self.is_certain)
        else {
            return;
        };
        let keys = self
            .schema
            .tables
            .get_mut(table)
            .map(|it| &mut it.foreign_keys);
        if let Some(key) = keys.into_iter().flatten().find(|key| key.name == *name) {
            key.is_validated = true;
            let what = key.validity_gap();
            self.withdraw(Some(table), &what);
        }
    }
}
