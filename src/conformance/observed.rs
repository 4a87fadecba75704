//! What happened on Rails, as `trials.json` has it.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Observed {
    pub samples: Vec<Sample>,
    /// Requests that were dropped because their callbacks never ended.
    pub dropped: u64,
}

/// Requests that each start from the same store.
#[derive(Deserialize)]
pub struct Sample {
    pub before: Vec<Row>,
    pub trials: Vec<Trial>,
}

#[derive(Deserialize)]
pub struct Trial {
    /// The names that its action may have, the likeliest first.
    pub actions: Vec<String>,
    pub source: String,
    pub parameters: String,
    pub sql: Vec<String>,
    /// `None` if nothing changed.
    pub after: Option<Vec<Row>>,
    pub exception: Option<String>,
    pub violation: Option<Violation>,
}

#[derive(Deserialize)]
pub struct Row {
    pub id: RowId,
    pub entity: String,
    /// By the name that a field for it would have.
    pub cells: BTreeMap<String, Cell>,
}

/// A table and a primary key.
#[derive(Deserialize, PartialEq, Eq)]
pub struct RowId(pub String);

#[derive(Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Cell {
    Null,
    Blank,
    Bool(bool),
    Value(String),
    Label(String),
    /// One for a key column, and any number for a join table. Their rows need not exist.
    Keys(Vec<RowId>),
}

/// A database error that escaped the action.
#[derive(Deserialize)]
pub struct Violation {
    pub kind: Constraint,
    /// The classes of the table, and the cells concerned. SQLite names neither for a foreign key.
    #[serde(default)]
    pub entities: Vec<String>,
    #[serde(default)]
    pub cells: Vec<String>,
    /// Whether it is a partial index, and so reads further columns.
    #[serde(default)]
    pub is_conditional: bool,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Constraint {
    UniqueIndex,
    NotNull,
    Restrict,
}

impl Constraint {
    /// How the name of a property for it ends.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::UniqueIndex => ".unique_index",
            Self::NotNull => ".not_null",
            Self::Restrict => ".restrict",
        }
    }
}

impl Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.entity, self.id.0)?;
        for (name, cell) in &self.cells {
            write!(out, "  {name}: {cell}")?;
        }
        Ok(())
    }
}

impl Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => write!(out, "NULL"),
            Self::Blank => write!(out, "\"\""),
            Self::Bool(truth) => write!(out, "{truth}"),
            Self::Value(text) | Self::Label(text) => write!(out, "{text}"),
            Self::Keys(keys) => {
                let keys: Vec<&str> = keys.iter().map(|key| key.0.as_str()).collect();
                write!(out, "[{}]", keys.join(" "))
            }
        }
    }
}
