//! The steps that build a schema, and how they are read from JSON.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Condition, Default, IndexKey, Literal, OnDelete};
use crate::import::sql::parse_condition;

/// In JSON, an object whose `op` names the variant. `{"unknown": true}` is a value that could not
/// be computed.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Change {
    /// With no columns yet.
    CreateTable {
        table: String,
        #[serde(default)]
        is_view: bool,
    },
    DropTable {
        table: String,
    },
    RenameTable {
        table: String,
        to: String,
    },
    /// Or drops it, if there are no columns.
    SetPrimaryKey {
        table: String,
        columns: Vec<String>,
        name: Option<String>,
    },
    /// Replaces a column of the same name.
    AddColumn {
        table: String,
        #[serde(flatten)]
        column: NewColumn,
    },
    RemoveColumn {
        table: String,
        column: String,
        /// An index on it and other columns may go on without it, as in MySQL.
        keeps_indexes: bool,
    },
    RenameColumn {
        table: String,
        column: String,
        to: String,
    },
    SetType {
        table: String,
        column: String,
        #[serde(rename = "type")]
        to: ColumnType,
    },
    SetNull {
        table: String,
        column: String,
        is_not_null: bool,
    },
    SetDefault {
        table: String,
        column: String,
        default: Option<Default>,
    },
    AddIndex {
        table: String,
        #[serde(flatten)]
        index: NewIndex,
    },
    AddForeignKey {
        table: String,
        #[serde(flatten)]
        key: NewForeignKey,
    },
    AddCheck {
        table: String,
        #[serde(flatten)]
        name: Name,
        condition: Condition,
    },
    /// Of an index too.
    RemoveConstraint(Selector),
    RenameConstraint {
        #[serde(flatten)]
        from: Selector,
        to: String,
    },
    ValidateConstraint(Selector),
    CreateEnum {
        name: String,
        values: Vec<String>,
    },
    /// Renames the value `replaces`, if there is one.
    AddEnumValue {
        name: String,
        value: String,
        replaces: Option<String>,
    },
    CreateDomain {
        name: String,
        base: ColumnType,
    },
    RenameType {
        name: String,
        to: String,
    },
    /// With the columns that have it.
    DropType {
        name: String,
    },
    Execute {
        sql: String,
    },
    /// Becomes a gap.
    Unknown {
        what: String,
        table: Option<String>,
        may_write: bool,
    },
    /// Takes back an `Unknown`, as when a trigger is dropped.
    Withdraw {
        what: String,
        table: Option<String>,
    },
}

#[derive(Clone, Debug, Deserialize)]
pub struct NewColumn {
    #[serde(rename = "column")]
    pub name: String,
    #[serde(rename = "type")]
    pub column_type: ColumnType,
    #[serde(default, deserialize_with = "flag")]
    pub is_not_null: bool,
    pub default: Option<Default>,
    #[serde(default, deserialize_with = "flag")]
    pub is_generated: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Value")]
pub enum ColumnType {
    /// As SQL spells it, or the name of an enum or a domain.
    Named(String),
    Enum(Vec<String>),
    Unknown,
}

/// What a new constraint or index is called.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Name {
    /// If there is none, it gets the name that PostgreSQL would give it.
    pub name: Option<String>,
    /// The database may know it by another.
    #[serde(default)]
    pub is_name_guessed: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct NewIndex {
    #[serde(flatten)]
    pub name: Name,
    pub keys: Vec<IndexKey>,
    #[serde(default, deserialize_with = "flag")]
    pub is_unique: bool,
    /// Declared with the table, and not by `CREATE INDEX`.
    #[serde(default)]
    pub is_constraint: bool,
    pub condition: Option<Condition>,
    #[serde(default, deserialize_with = "flag")]
    pub nulls_not_distinct: bool,
    #[serde(default)]
    pub is_deferred: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub struct NewForeignKey {
    #[serde(flatten)]
    pub name: Name,
    pub columns: Vec<String>,
    pub to_table: String,
    pub to_columns: Vec<String>,
    pub on_delete: OnDelete,
    /// A change of the key that rows refer to has the same remedies as its deletion.
    pub on_update: OnDelete,
    pub is_deferred: bool,
    pub is_deferrable: bool,
    pub is_validated: bool,
}

/// Picks a constraint or an index by its name or, if none has that, by what else is given.
#[derive(Clone, Debug, Deserialize)]
pub struct Selector {
    /// `None` for any table.
    pub table: Option<String>,
    /// `None` for any kind.
    pub kind: Option<ConstraintKind>,
    pub name: Option<String>,
    pub columns: Option<Vec<String>>,
    pub to_table: Option<String>,
    pub condition: Option<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConstraintKind {
    Index,
    ForeignKey,
    Check,
}

impl Change {
    /// A change with a part that could not be computed is `Unknown`.
    pub fn from_json(json: &Value) -> Self {
        Self::deserialize(json).unwrap_or_else(|_| {
            let text = |key| json.get(key).and_then(Value::as_str);
            let op = text("op").unwrap_or("change");
            let only_rejects = matches!(op, "add_index" | "add_check" | "set_null");
            // A cascade is set off by the table that it refers to.
            let table = text(if op == "add_foreign_key" {
                "to_table"
            } else {
                "table"
            });
            Self::Unknown {
                what: text("what").map_or_else(
                    || format!("`{op}` with an argument that can't be computed"),
                    str::to_owned,
                ),
                table: table.map(str::to_owned),
                may_write: !only_rejects,
            }
        })
    }
}

impl Selector {
    pub fn named(table: Option<String>, kind: Option<ConstraintKind>, name: String) -> Self {
        Self {
            table,
            kind,
            name: Some(name),
            columns: None,
            to_table: None,
            condition: None,
        }
    }
}

/// `null` is false.
fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(false))
}

impl From<Value> for Default {
    fn from(value: Value) -> Self {
        Self::Literal(match value {
            Value::Null => Literal::Null,
            Value::Bool(value) => Literal::Bool(value),
            Value::Number(number) => number.as_i64().map_or(Literal::Other, Literal::Int),
            Value::String(text) => Literal::Text(text),
            Value::Object(map) if map.contains_key("unknown") => return Self::Computed,
            Value::Object(_) | Value::Array(_) => Literal::Other,
        })
    }
}

impl From<Value> for ColumnType {
    fn from(value: Value) -> Self {
        match value {
            Value::String(name) => Self::Named(name),
            _ => Self::Unknown,
        }
    }
}

impl From<String> for IndexKey {
    fn from(column: String) -> Self {
        Self::Column(column)
    }
}

impl From<String> for Condition {
    fn from(sql: String) -> Self {
        parse_condition(&sql)
    }
}
