//! Adds and removes indexes, foreign keys and checks.

use super::apply::Edit;
use super::{
    Check, Condition, ForeignKey, IndexKey, Name, NewForeignKey, NewIndex, OnDelete, PlainIndex,
    Table, UniqueIndex,
};

/// PostgreSQL shortens a name that has more bytes.
const LONGEST_NAME: usize = 63;

impl Edit<'_> {
    pub fn add_index(&mut self, table_name: &str, new: NewIndex) {
        let (place, is_certain) = (self.place.clone(), self.is_certain);
        let Some(table) = self.table(table_name) else {
            return;
        };
        let columns: Vec<String> = new
            .keys
            .iter()
            .flat_map(IndexKey::columns)
            .cloned()
            .collect();
        let mut name = new.name;
        let is_expression = |key: &IndexKey| matches!(key, IndexKey::Expression { .. });
        name.is_name_guessed |= name.name.is_none() && new.keys.iter().any(is_expression);
        let name = table.christen(
            name,
            &columns,
            if new.is_constraint { "key" } else { "idx" },
        );
        if !new.is_unique {
            return table.plain_indexes.push(PlainIndex { name, columns });
        }
        let index = UniqueIndex {
            name,
            place,
            keys: new.keys,
            condition: new.condition,
            nulls_are_distinct: !new.nulls_not_distinct,
            is_deferred: new.is_deferred,
        };
        let is_same = |old: &UniqueIndex| {
            (&old.name, &old.keys, &old.condition) == (&index.name, &index.keys, &index.condition)
        };
        if table.unique_indexes.iter().any(is_same) {
            return;
        }
        if is_certain {
            table.unique_indexes.push(index);
        } else {
            self.doubt(table_name, "unique index", &index.name, false);
        }
    }

    pub fn add_check(&mut self, table_name: &str, name: Name, condition: Condition) {
        let (place, is_certain) = (self.place.clone(), self.is_certain);
        let Some(table) = self.table(table_name) else {
            return;
        };
        let columns = Some(condition.columns()).filter(|columns| columns.len() == 1);
        let name = table.christen(name, &columns.unwrap_or_default(), "check");
        if is_certain {
            table.checks.push(Check {
                name,
                place,
                condition,
            });
        } else {
            self.doubt(table_name, "check", &name, false);
        }
    }

    pub fn add_foreign_key(&mut self, table_name: &str, mut new: NewForeignKey) {
        let target = self.schema.tables.get(&new.to_table);
        if target.is_some_and(|target| target.primary_key == new.to_columns) {
            new.to_columns.clear();
        }
        // A primary key that changes, and takes its references along, is still the same row's.
        let writes_on_update = match new.on_update {
            OnDelete::Restrict => false,
            OnDelete::Cascade => !new.to_columns.is_empty(),
            OnDelete::SetNull | OnDelete::SetDefault => true,
        };
        let (place, is_certain) = (self.place.clone(), self.is_certain);
        let Some(table) = self.table(table_name) else {
            return;
        };
        let key = ForeignKey {
            name: table.christen(new.name, &new.columns, "fkey"),
            place,
            columns: new.columns,
            to_table: new.to_table,
            to_columns: new.to_columns,
            on_delete: new.on_delete,
            is_deferred: new.is_deferred,
            is_deferrable: new.is_deferrable,
            is_validated: new.is_validated,
        };
        if is_certain {
            table.foreign_keys.push(key.clone());
        } else {
            self.doubt_foreign_key(table_name, &key);
        }
        if writes_on_update {
            self.gap(Some(&key.to_table), key.update_gap(), true);
        }
        if !key.is_validated {
            self.gap(Some(table_name), key.validity_gap(), false);
        }
    }

    pub fn remove_unique_indexes(&mut self, table: &str, is_meant: impl Fn(&UniqueIndex) -> bool) {
        let Some(found) = self.schema.tables.get_mut(table) else {
            return;
        };
        let removed: Vec<_> = found
            .unique_indexes
            .extract_if(.., |it| is_meant(it))
            .collect();
        if !self.is_certain {
            for index in removed {
                self.doubt(table, "unique index", &index.name, false);
            }
        }
    }

    pub fn remove_checks(&mut self, table: &str, is_meant: impl Fn(&Check) -> bool) {
        let Some(found) = self.schema.tables.get_mut(table) else {
            return;
        };
        let removed: Vec<_> = found.checks.extract_if(.., |it| is_meant(it)).collect();
        if !self.is_certain {
            for check in removed {
                self.doubt(table, "check", &check.name, false);
            }
        }
    }

    /// From every table.
    pub fn remove_foreign_keys(&mut self, is_meant: impl Fn(&Table, &ForeignKey) -> bool) {
        let mut removed = Vec::new();
        for table in self.schema.tables.values_mut() {
            let keys = std::mem::take(&mut table.foreign_keys);
            let (gone, kept): (Vec<_>, _) = keys.into_iter().partition(|key| is_meant(table, key));
            table.foreign_keys = kept;
            removed.extend(gone.into_iter().map(|key| (table.name.clone(), key)));
        }
        for (table, key) in removed {
            self.withdraw(Some(&table), &key.validity_gap());
            self.withdraw(Some(&key.to_table), &key.update_gap());
            if !self.is_certain {
                self.doubt_foreign_key(&table, &key);
            }
        }
    }

    fn doubt_foreign_key(&mut self, table: &str, key: &ForeignKey) {
        let may_write = key.on_delete != OnDelete::Restrict;
        self.doubt(table, "foreign key", &key.name, false);
        self.doubt(&key.to_table, "foreign key", &key.name, may_write);
    }

    fn doubt(&mut self, table: &str, kind: &str, name: &str, may_write: bool) {
        self.gap(
            Some(table),
            format!("the {kind} `{name}`, which may not exist"),
            may_write,
        );
    }
}

impl ForeignKey {
    pub(super) fn validity_gap(&self) -> String {
        format!(
            "the foreign key `{}`, which older rows may break",
            self.name
        )
    }

    fn update_gap(&self) -> String {
        format!("ON UPDATE of the foreign key `{}`", self.name)
    }
}

impl Table {
    /// The name of a new constraint.
    fn christen(&mut self, new: Name, columns: &[String], suffix: &str) -> String {
        let name = new.name.unwrap_or_else(|| {
            let middle: String = columns.iter().map(|column| format!("{column}_")).collect();
            let usual = format!("{}_{middle}{suffix}", self.local_name());
            let mut name = usual.clone();
            for number in 1.. {
                if !self.constraints().any(|it| it.name == name) {
                    break;
                }
                name = format!("{usual}{number}");
            }
            name
        });
        if new.is_name_guessed || name.len() > LONGEST_NAME {
            self.guessed_names.push(name.clone());
        }
        name
    }
}
