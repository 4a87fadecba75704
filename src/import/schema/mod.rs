//! The tables of a relational database and what it enforces on them, whatever declared them.

mod apply;
mod change;
mod columns;
mod condition;
mod constraints;
#[cfg(test)]
pub mod describe;
mod lookup;
#[cfg(test)]
mod migration_tests;
#[cfg(test)]
mod tests;
mod types;

use indexmap::IndexMap;
use serde::Deserialize;

pub use change::{
    Change, ColumnType, ConstraintKind, Name, NewColumn, NewForeignKey, NewIndex, Selector,
};
pub use condition::{Bind, ColumnRef, Condition, Literal, Operand, Select};
pub use types::builtin_kind;

use super::place::Place;

/// Changes only through [`Schema::apply`].
#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub tables: IndexMap<String, Table>,
    pub gaps: Vec<Gap>,
    /// The functions that the database keeps from writing.
    pub reading_functions: Vec<String>,
    types: IndexMap<String, types::UserType>,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub name: String,
    pub place: Place,
    /// Its columns may be incomplete.
    pub is_view: bool,
    pub primary_key: Vec<String>,
    pub columns: Vec<Column>,
    /// Without the primary key.
    pub unique_indexes: Vec<UniqueIndex>,
    pub foreign_keys: Vec<ForeignKey>,
    pub checks: Vec<Check>,
    may_be_absent: bool,
    primary_key_name: String,
    /// Kept so that removing one is not taken for removing a unique index.
    plain_indexes: Vec<PlainIndex>,
    /// Of the constraints that the database may know by another name.
    guessed_names: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub place: Place,
    pub kind: ColumnKind,
    pub is_not_null: bool,
    /// Whether a change that may not have happened has left that in doubt.
    pub may_be_not_null: bool,
    /// `None` for NULL.
    pub default: Option<Default>,
    /// The database sets it when the row changes.
    pub is_generated: bool,
    may_be_absent: bool,
    user_type: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    Boolean,
    Integer,
    Number,
    Text,
    Time,
    Uuid,
    Enum(Vec<String>),
    /// JSON, arrays, binary data and whatever is not known.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "serde_json::Value")]
pub enum Default {
    Literal(Literal),
    /// Any value, or NULL.
    Computed,
}

#[derive(Clone, Debug)]
pub struct UniqueIndex {
    pub name: String,
    pub place: Place,
    pub keys: Vec<IndexKey>,
    /// The index holds only the rows of which this is true.
    pub condition: Option<Condition>,
    pub nulls_are_distinct: bool,
    pub is_deferred: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub enum IndexKey {
    Column(String),
    /// A function of these columns that is not NULL unless one of them is. So rows with equal
    /// columns collide, and other rows may.
    Expression {
        columns: Vec<String>,
    },
}

#[derive(Clone, Debug)]
struct PlainIndex {
    name: String,
    columns: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct ForeignKey {
    pub name: String,
    pub place: Place,
    pub columns: Vec<String>,
    pub to_table: String,
    /// Empty for the primary key.
    pub to_columns: Vec<String>,
    pub on_delete: OnDelete,
    pub is_deferred: bool,
    /// A transaction can ask for it to be deferred.
    pub is_deferrable: bool,
    /// If not, rows from before it was added may break it.
    pub is_validated: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnDelete {
    /// `RESTRICT` or `NO ACTION`.
    #[default]
    Restrict,
    Cascade,
    SetNull,
    SetDefault,
}

/// Rejects a row of which the condition is false, but not one of which it is NULL.
#[derive(Clone, Debug)]
pub struct Check {
    pub name: String,
    pub place: Place,
    pub condition: Condition,
}

/// Something that the database does, or may do, and that the tables here don't say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub place: Place,
    /// The table whose changes set it off. `None` if that may be any.
    pub table: Option<String>,
    pub what: String,
    /// If not, it can only reject a change.
    pub may_write: bool,
}

impl Schema {
    /// Whether setting a column to NULL may be rejected.
    pub fn may_refuse_null(&self, table: &str, column: &str) -> bool {
        let is_read_by = |condition: &Condition| condition.columns().iter().any(|it| it == column);
        let may_collide = |index: &UniqueIndex| {
            index.condition.as_ref().is_some_and(is_read_by)
                || !index.nulls_are_distinct && index.columns().any(|it| it == column)
        };
        (self.gaps.iter()).any(|gap| gap.table.as_ref().is_none_or(|it| it == table))
            || self.tables.get(table).is_some_and(|table| {
                (table.column(column)).is_some_and(|it| it.is_not_null || it.may_be_not_null)
                    || table.checks.iter().any(|it| is_read_by(&it.condition))
                    || table.unique_indexes.iter().any(may_collide)
            })
    }

    /// Whether an index keeps any two rows from having the same value in a column.
    pub fn is_unique(&self, table: &str, column: &str) -> bool {
        let mut indexes = self
            .tables
            .get(table)
            .into_iter()
            .flat_map(|it| &it.unique_indexes);
        indexes.any(|index| index.keeps_apart(|it| it == column))
    }

    /// Whether the table exists, with the column if one is given. `None` if that is not certain.
    pub fn has(&self, table: &str, column: Option<&str>) -> Option<bool> {
        let found = self.tables.get(table).and_then(|table| match column {
            Some(name) => Some(table.may_be_absent || table.column(name)?.may_be_absent),
            None => Some(table.may_be_absent),
        });
        let may_add = |gap: &Gap| gap.may_write && gap.table.as_ref().is_none_or(|it| it == table);
        match found {
            Some(may_be_absent) => (!may_be_absent).then_some(true),
            None => (!self.gaps.iter().any(may_add)).then_some(false),
        }
    }
}

impl Table {
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    fn column_mut(&mut self, name: &str) -> Option<&mut Column> {
        self.columns.iter_mut().find(|column| column.name == name)
    }
}

impl UniqueIndex {
    /// Whether it rejects any two rows that agree in some columns.
    pub fn keeps_apart(&self, is_among: impl Fn(&str) -> bool) -> bool {
        self.condition.is_none() && self.columns().all(|it| is_among(it))
    }

    /// Those that its keys are made of.
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        self.keys.iter().flat_map(IndexKey::columns)
    }
}

impl IndexKey {
    pub fn columns(&self) -> &[String] {
        match self {
            Self::Column(name) => std::slice::from_ref(name),
            Self::Expression { columns } => columns,
        }
    }

    fn columns_mut(&mut self) -> &mut [String] {
        match self {
            Self::Column(name) => std::slice::from_mut(name),
            Self::Expression { columns } => columns,
        }
    }
}
