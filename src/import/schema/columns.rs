//! Changes to columns.

use super::apply::Edit;
use super::{Column, ColumnKind, ColumnType, Condition, Default, Literal, NewColumn};

impl Edit<'_> {
    pub fn add_column(&mut self, table: &str, new: NewColumn) {
        let (kind, user_type) = self.schema.resolve(&new.column_type);
        let mut column = Column {
            name: new.name,
            place: self.place.clone(),
            kind,
            is_not_null: new.is_not_null,
            may_be_not_null: false,
            default: new.default,
            is_generated: new.is_generated,
            may_be_absent: false,
            user_type,
        };
        if self.note_domain(table, &column.user_type) || column.is_generated {
            column.default.get_or_insert(Default::Computed);
        }
        self.put_column(table, column);
    }

    pub fn change_type(&mut self, table: &str, column: &str, to: &ColumnType) {
        let (kind, user_type) = self.schema.resolve(to);
        self.note_domain(table, &user_type);
        self.change_column(table, column, |it| {
            (it.kind, it.user_type) = (kind, user_type)
        });
    }

    pub fn change_column(&mut self, table: &str, name: &str, change: impl FnOnce(&mut Column)) {
        if let Some(mut column) = self.known_column(table, name) {
            change(&mut column);
            self.put_column(table, column);
        }
    }

    /// As [`Edit::table`] is for a table.
    fn known_column(&mut self, table: &str, name: &str) -> Option<Column> {
        let found = self.table(table)?;
        let (column, is_view) = (found.column(name).cloned(), found.is_view);
        if column.is_none() && !is_view && self.is_certain {
            let what = format!("a change to `{table}.{name}`, which is not a known column");
            self.gap(Some(table), what, false);
        }
        column
    }

    fn put_column(&mut self, table_name: &str, mut new: Column) {
        new.default = new
            .default
            .take()
            .and_then(|default| stored(default, &new.kind));
        let is_certain = self.is_certain;
        let Some(table) = self.table(table_name) else {
            return;
        };
        let what = format!(
            "NOT NULL on `{table_name}.{}`, which is uncertain",
            new.name
        );
        let name = new.name.clone();
        let is_null_uncertain = match table.column_mut(&new.name) {
            Some(old) if is_certain => {
                *old = new;
                false
            }
            Some(old) => {
                let differs = old.is_not_null != new.is_not_null;
                old.widen(&new);
                differs
            }
            None => {
                new.may_be_absent |= !is_certain;
                let is_dropped = !is_certain && std::mem::take(&mut new.is_not_null);
                table.columns.push(new);
                is_dropped
            }
        };
        if let Some(column) = table.column_mut(&name).filter(|_| is_null_uncertain) {
            column.may_be_not_null = true;
            self.gap(Some(table_name), what, false);
        }
    }

    pub fn note_shrunk_indexes(&mut self, table: &str, column: &str) {
        let indexes = self
            .schema
            .tables
            .get(table)
            .map(|it| it.unique_indexes.clone());
        for index in indexes.unwrap_or_default() {
            if index.keys.len() > 1 && index.columns().any(|it| it == column) {
                let what = format!(
                    "the unique index `{}`, which may remain without `{column}`",
                    index.name
                );
                self.gap(Some(table), what, false);
            }
        }
    }

    pub fn remove_column(&mut self, table: &str, name: &str) {
        let Some(found) = self.schema.tables.get(table) else {
            return;
        };
        let name = name.to_owned();
        let mentions = |condition: &Condition| condition.columns().contains(&name);
        let is_in_key = found.primary_key.contains(&name);
        self.remove_unique_indexes(table, |index| {
            index.columns().any(|it| *it == name) || index.condition.iter().any(mentions)
        });
        self.remove_checks(table, |check| mentions(&check.condition));
        self.remove_foreign_keys(|from, key| {
            (from.name == table && key.columns.contains(&name))
                || (key.to_table == table
                    && (key.to_columns.contains(&name) || (key.to_columns.is_empty() && is_in_key)))
        });
        if !self.is_certain {
            let found = self.table(table).and_then(|it| it.column_mut(&name));
            if let Some(column) = found {
                column.may_be_absent = true;
                self.change_column(table, &name, |it| it.is_not_null &= is_in_key);
            }
            return;
        }
        if is_in_key {
            self.set_primary_key(table, Vec::new(), None);
        }
        if let Some(table) = self.table(table) {
            table.columns.retain(|column| column.name != name);
        }
    }

    pub fn rename_column(&mut self, table: &str, old: &str, new: &str) {
        let Some(mut column) = self.known_column(table, old) else {
            return;
        };
        if !self.is_certain {
            self.remove_column(table, old);
            new.clone_into(&mut column.name);
            return self.put_column(table, column);
        }
        let rename = |name: &mut String| {
            if name == old {
                new.clone_into(name);
            }
        };
        for key in self
            .schema
            .tables
            .values_mut()
            .flat_map(|it| &mut it.foreign_keys)
        {
            if key.to_table == table {
                key.to_columns.iter_mut().for_each(rename);
            }
        }
        let Some(table) = self.table(table) else {
            return;
        };
        table
            .columns
            .retain(|column| column.name != new || old == new);
        (table.columns.iter_mut().map(|column| &mut column.name))
            .chain(&mut table.primary_key)
            .chain(
                table
                    .foreign_keys
                    .iter_mut()
                    .flat_map(|key| &mut key.columns),
            )
            .chain(
                table
                    .plain_indexes
                    .iter_mut()
                    .flat_map(|index| &mut index.columns),
            )
            .for_each(rename);
        let mut conditions: Vec<_> = table
            .checks
            .iter_mut()
            .map(|it| &mut it.condition)
            .collect();
        for index in &mut table.unique_indexes {
            index
                .keys
                .iter_mut()
                .flat_map(|key| key.columns_mut())
                .for_each(rename);
            conditions.extend(&mut index.condition);
        }
        for condition in conditions {
            condition.visit_columns(&mut |column| rename(&mut column.name));
        }
    }
}

impl Column {
    /// Makes it allow whatever `other` allows too.
    fn widen(&mut self, other: &Self) {
        self.is_not_null &= other.is_not_null;
        self.is_generated |= other.is_generated;
        if self.kind != other.kind {
            (self.kind, self.user_type) = (ColumnKind::Other, None);
        }
        if self.default != other.default {
            self.default = Some(Default::Computed);
        }
    }
}

/// A default as a column of this kind holds it: `'0'` is false in one, and zero in another.
fn stored(default: Default, kind: &ColumnKind) -> Option<Default> {
    let Default::Literal(literal) = default else {
        return Some(default);
    };
    let literal = match (kind, literal) {
        (_, Literal::Null) => return None,
        (ColumnKind::Boolean, literal) => match literal.truth() {
            Some(truth) => Literal::Bool(truth),
            None => return Some(Default::Computed),
        },
        (ColumnKind::Integer | ColumnKind::Number, Literal::Text(text)) => match text.parse() {
            Ok(number) => Literal::Int(number),
            Err(_) if text.is_empty() => return Some(Default::Computed),
            Err(_) => Literal::Other,
        },
        (ColumnKind::Integer, Literal::Bool(truth)) => Literal::Int(truth.into()),
        (ColumnKind::Text, Literal::Int(number)) => Literal::Text(number.to_string()),
        // It may be the name of a function, such as `now()`.
        (ColumnKind::Time | ColumnKind::Uuid, Literal::Text(_)) => return Some(Default::Computed),
        (_, literal) => literal,
    };
    Some(Default::Literal(literal))
}

impl Literal {
    /// What it means in a boolean column.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Bool(truth) => Some(*truth),
            Self::Int(number @ (0 | 1)) => Some(*number == 1),
            Self::Text(text) => match text.to_lowercase().as_str() {
                "t" | "true" | "1" => Some(true),
                "f" | "false" | "0" => Some(false),
                _ => None,
            },
            _ => None,
        }
    }
}
