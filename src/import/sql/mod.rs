//! Reads SQL: dumps and DDL into a schema, and the fragments and statements that code runs.

mod condition;
mod ddl;
mod effects;
mod fragment;
mod names;
mod operand;
mod script;
mod spec;
mod statement;
#[cfg(test)]
mod tests;
mod tokens;

pub use ddl::{execute, read_schema};
pub use fragment::{parse_assignments, parse_condition, parse_statements};
pub use spec::{LeftOut, SqlImport, import_sql};
pub use statement::{OnConflict, Statement};

/// Where a text stops being SQL, and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct SqlError {
    /// From 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    pub message: String,
}

impl SqlError {
    fn at(location: sqlparser::tokenizer::Location, message: String) -> Self {
        let narrow = |number: u64| u32::try_from(number.max(1)).unwrap_or(u32::MAX);
        Self {
            line: narrow(location.line),
            column: narrow(location.column),
            message,
        }
    }
}
