//! Looks up the rows of a run.

use crate::findings::{Counterexample, Row, Value};

impl Counterexample {
    pub(super) fn row_before(&self, id: &str) -> Option<&Row> {
        self.before.iter().find(|row| row.id == id)
    }

    pub(super) fn row_after(&self, id: &str) -> Option<&Row> {
        self.after.iter().find(|row| row.id == id)
    }
}

impl Row {
    pub(super) fn value(&self, field: &str) -> Option<&Value> {
        Some(&self.fields.iter().find(|it| it.name == field)?.value)
    }

    /// The row that a field refers to.
    pub(super) fn link(&self, field: &str) -> Option<&str> {
        match self.value(field)? {
            Value::Row(id) => Some(id),
            _ => None,
        }
    }

    pub(super) fn is_stale(&self, field: &str) -> bool {
        self.stale.iter().any(|it| it == field)
    }
}

/// `User` for `User#1`. A row that a run creates and deletes is in neither of its stores.
pub fn entity_of(id: &str) -> &str {
    id.rsplit_once('#').map_or(id, |it| it.0)
}
