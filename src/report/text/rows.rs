//! Stores as tables, with what changed marked.

use super::page::{Page, two_columns};
use crate::findings::{Binding, Row};

/// Writes a store as it is.
pub fn store(page: &mut Page, label: &str, rows: &[Row]) {
    changes(page, label, rows, rows, &[]);
}

/// Writes `after`, marking the rows that are deleted (-), changed (~), new (+) and to blame.
pub fn changes(page: &mut Page, label: &str, before: &[Row], after: &[Row], culprits: &[String]) {
    let mut table = Vec::new();
    let mut add = |mark: char, row: &Row, text: String| {
        let blame = if culprits.contains(&row.id) {
            "<-- breaks it"
        } else {
            ""
        };
        let text = format!("{text}  {blame}").trim().to_owned();
        table.push((format!("{mark} {}", row.id), text));
    };
    for old in before {
        match after.iter().find(|row| row.id == old.id) {
            None => add('-', old, "deleted".to_owned()),
            Some(row) if row == old => add(' ', row, fields(row, old)),
            Some(row) => add('~', row, fields(row, old)),
        }
    }
    for row in after {
        if !before.iter().any(|old| old.id == row.id) {
            add('+', row, format!("{} (new)", fields(row, row)));
        }
    }
    if table.is_empty() {
        table.push(("  no rows".to_owned(), String::new()));
    }
    page.marked(1, label, two_columns(table));
}

fn fields(row: &Row, old: &Row) -> String {
    let shown = |row: &Row, field: &Binding| match row.stale.contains(&field.name) {
        true => format!("{} and a stale key", field.value),
        false => field.value.to_string(),
    };
    let each = row.fields.iter().zip(&old.fields).map(|(field, previous)| {
        let (now, was) = (shown(row, field), shown(old, previous));
        if now == was {
            format!("{}: {now}", field.name)
        } else {
            format!("{}: {now} (was {was})", field.name)
        }
    });
    each.collect::<Vec<_>>().join(", ")
}
