//! Carries out a change, and those that concern whole tables.
//!
//! Where a change may or may not happen, the result allows the rows of both outcomes: a table or a
//! column is there, and a constraint is not, but has a gap in its stead.

use super::{Change, Gap, Schema, Table};
use crate::import::place::Place;
use crate::import::sql;

/// A schema, and the circumstances of the change that is being made to it.
pub(super) struct Edit<'a> {
    pub schema: &'a mut Schema,
    pub place: &'a Place,
    pub is_certain: bool,
}

impl Schema {
    pub fn apply(&mut self, change: Change, place: &Place, is_certain: bool) {
        let mut edit = Edit {
            schema: self,
            place,
            is_certain,
        };
        edit.apply(change);
    }
}

impl Edit<'_> {
    fn apply(&mut self, change: Change) {
        match change {
            Change::CreateTable { table, is_view } => self.create_table(table, is_view),
            Change::DropTable { table } => self.drop_table(&table),
            Change::RenameTable { table, to } => self.rename_table(&table, to),
            Change::SetPrimaryKey {
                table,
                columns,
                name,
            } => {
                self.set_primary_key(&table, columns, name);
            }
            Change::AddColumn { table, column } => self.add_column(&table, column),
            Change::RemoveColumn {
                table,
                column,
                keeps_indexes,
            } => {
                if keeps_indexes {
                    self.note_shrunk_indexes(&table, &column);
                }
                self.remove_column(&table, &column);
            }
            Change::RenameColumn { table, column, to } => self.rename_column(&table, &column, &to),
            Change::SetType { table, column, to } => self.change_type(&table, &column, &to),
            Change::SetNull {
                table,
                column,
                is_not_null,
            } => {
                self.change_column(&table, &column, |it| it.is_not_null = is_not_null);
            }
            Change::SetDefault {
                table,
                column,
                default,
            } => {
                self.change_column(&table, &column, |it| it.default = default);
            }
            Change::AddIndex { table, index } => self.add_index(&table, index),
            Change::AddForeignKey { table, key } => self.add_foreign_key(&table, key),
            Change::AddCheck {
                table,
                name,
                condition,
            } => self.add_check(&table, name, condition),
            Change::RemoveConstraint(selector) => self.remove_selected(&selector),
            Change::RenameConstraint { from, to } => self.rename_selected(&from, &to),
            Change::ValidateConstraint(selector) => self.validate_selected(&selector),
            Change::CreateEnum { name, values } => self.create_enum(name, values),
            Change::AddEnumValue {
                name,
                value,
                replaces,
            } => {
                self.add_enum_value(&name, &value, replaces.as_deref());
            }
            Change::CreateDomain { name, base } => self.create_domain(name, &base),
            Change::RenameType { name, to } => self.rename_type(&name, to),
            Change::DropType { name } => self.drop_type(&name),
            Change::Execute { sql } => sql::execute(self.schema, &sql, self.place, self.is_certain),
            Change::Unknown {
                what,
                table,
                may_write,
            } => {
                let table = table.filter(|name| self.schema.tables.contains_key(name));
                self.gap(table.as_deref(), what, may_write);
            }
            Change::Withdraw { what, table } => self.withdraw(table.as_deref(), &what),
        }
    }

    pub fn gap(&mut self, table: Option<&str>, what: String, may_write: bool) {
        let gap = Gap {
            place: self.place.clone(),
            table: table.map(str::to_owned),
            what,
            may_write,
        };
        if !self.schema.gaps.contains(&gap) {
            self.schema.gaps.push(gap);
        }
    }

    pub fn withdraw(&mut self, table: Option<&str>, what: &str) {
        if self.is_certain {
            let is_meant = |gap: &Gap| table.is_none() || gap.table.as_deref() == table;
            self.schema
                .gaps
                .retain(|gap| gap.what != what || !is_meant(gap));
        }
    }

    /// A certain change to one that isn't there is a gap. An uncertain one would fail, so isn't made.
    pub fn table(&mut self, name: &str) -> Option<&mut Table> {
        if self.is_certain && !self.schema.tables.contains_key(name) {
            let what = format!("a change to `{name}`, which is not a known table");
            self.gap(Some(name), what, false);
        }
        self.schema.tables.get_mut(name)
    }

    fn create_table(&mut self, name: String, is_view: bool) {
        if self.schema.tables.contains_key(&name) {
            let may_be_absent = self.schema.has(&name, None).is_none();
            self.drop_table(&name);
            if let Some(table) = self.schema.tables.get_mut(&name) {
                table.may_be_absent = may_be_absent;
                return;
            }
        }
        if is_view {
            self.gap(Some(&name), format!("the view `{name}`"), true);
        }
        let table = Table {
            name: name.clone(),
            place: self.place.clone(),
            is_view,
            primary_key: Vec::new(),
            columns: Vec::new(),
            unique_indexes: Vec::new(),
            foreign_keys: Vec::new(),
            checks: Vec::new(),
            may_be_absent: !self.is_certain,
            primary_key_name: String::new(),
            plain_indexes: Vec::new(),
            guessed_names: Vec::new(),
        };
        self.schema.tables.insert(name, table);
    }

    fn drop_table(&mut self, name: &str) {
        let Some(table) = self.schema.tables.get_mut(name) else {
            return;
        };
        table.may_be_absent = true;
        let columns: Vec<String> = table.columns.iter().map(|it| it.name.clone()).collect();
        self.remove_foreign_keys(|table, key| table.name == name || key.to_table == name);
        if self.is_certain {
            self.schema.tables.shift_remove(name);
            self.schema
                .gaps
                .retain(|gap| gap.table.as_deref() != Some(name));
        } else {
            columns
                .iter()
                .for_each(|column| self.remove_column(name, column));
        }
    }

    fn rename_table(&mut self, old: &str, new: String) {
        if self.table(old).is_none() {
            return;
        }
        if !self.is_certain {
            self.drop_table(old);
            if let Some(mut copy) = self.schema.tables.get(old).cloned() {
                copy.name.clone_from(&new);
                self.schema.tables.entry(new.clone()).or_insert(copy);
            }
            return self.gap(
                Some(&new),
                format!("`{old}` may have been renamed `{new}`"),
                true,
            );
        }
        let Some((index, _, mut table)) = self.schema.tables.shift_remove_full(old) else {
            return;
        };
        table.name.clone_from(&new);
        self.schema.tables.insert_before(index, new.clone(), table);
        let keys = self
            .schema
            .tables
            .values_mut()
            .flat_map(|it| &mut it.foreign_keys);
        let gaps = self
            .schema
            .gaps
            .iter_mut()
            .filter_map(|gap| gap.table.as_mut());
        for name in keys.map(|key| &mut key.to_table).chain(gaps) {
            if name == old {
                name.clone_from(&new);
            }
        }
    }

    pub fn set_primary_key(&mut self, name: &str, columns: Vec<String>, key_name: Option<String>) {
        let is_certain = self.is_certain;
        let Some(table) = self.table(name) else {
            return;
        };
        if !is_certain && table.primary_key == columns {
            return;
        }
        // A table that may not be there has its key if it is.
        let is_known = is_certain || (table.may_be_absent && table.primary_key.is_empty());
        let new = if is_known { columns } else { Vec::new() };
        let old = std::mem::replace(&mut table.primary_key, new.clone());
        table.primary_key_name = key_name.unwrap_or_else(|| format!("{}_pkey", table.local_name()));
        for key in self
            .schema
            .tables
            .values_mut()
            .flat_map(|it| &mut it.foreign_keys)
        {
            if key.to_table == name && key.to_columns.is_empty() {
                key.to_columns.clone_from(&old);
            }
            if key.to_table == name && key.to_columns == new {
                key.to_columns.clear();
            }
        }
        if !is_known {
            self.gap(
                Some(name),
                format!("the primary key of `{name}`, which is uncertain"),
                false,
            );
        }
    }
}

impl Table {
    /// Without its schema.
    pub(super) fn local_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or(&self.name)
    }
}
