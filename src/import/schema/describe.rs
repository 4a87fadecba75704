//! A schema as short lines of text, for tests to compare.

use super::{Bind, Column, Condition, Default, IndexKey, Literal, Operand, Schema, Table};

/// One line for each column, constraint and gap.
pub fn schema(schema: &Schema) -> Vec<String> {
    let gaps = schema.gaps.iter().map(|gap| {
        let effect = if gap.may_write { "writes" } else { "rejects" };
        format!(
            "{} {effect}: {}",
            gap.table.as_deref().unwrap_or("*"),
            gap.what
        )
    });
    schema.tables.values().flat_map(table).chain(gaps).collect()
}

fn flag(is_set: bool, text: &str) -> &str {
    if is_set { text } else { "" }
}

fn table(table: &Table) -> Vec<String> {
    let mut lines: Vec<String> = table.columns.iter().map(column).collect();
    if !table.primary_key.is_empty() {
        lines.push(format!("key({})", table.primary_key.join(", ")));
    }
    for index in &table.unique_indexes {
        let keys = list(&index.keys, |key| match key {
            IndexKey::Column(name) => name.clone(),
            IndexKey::Expression { columns } => format!("f({})", columns.join(", ")),
        });
        let filter = index
            .condition
            .as_ref()
            .map(|it| format!(" where {}", condition(it)));
        let nulls = flag(!index.nulls_are_distinct, " nulls collide");
        let deferred = flag(index.is_deferred, " deferred");
        lines.push(format!(
            "unique({keys}){}{nulls}{deferred}",
            filter.unwrap_or_default()
        ));
    }
    for key in &table.foreign_keys {
        let (from, to) = (key.columns.join(", "), key.to_columns.join(", "));
        let deferred = flag(key.is_deferred, " deferred");
        lines.push(format!(
            "({from}) -> {}({to}) {:?}{deferred}",
            key.to_table, key.on_delete
        ));
    }
    lines.extend(
        table
            .checks
            .iter()
            .map(|it| format!("check {}", condition(&it.condition))),
    );
    lines
        .iter()
        .map(|line| format!("{} {line}", table.name))
        .collect()
}

fn column(column: &Column) -> String {
    let default = match &column.default {
        None => String::new(),
        Some(Default::Computed) => " = ?".to_owned(),
        Some(Default::Literal(value)) => format!(" = {}", literal(value)),
    };
    let (not_null, generated) = (
        flag(column.is_not_null, "!"),
        flag(column.is_generated, " generated"),
    );
    format!(
        "{} {:?}{not_null}{default}{generated}",
        column.name, column.kind
    )
}

fn list<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

pub fn condition(it: &Condition) -> String {
    match it {
        Condition::And(parts) => format!("and({})", list(parts, condition)),
        Condition::Or(parts) => format!("or({})", list(parts, condition)),
        Condition::Not(inner) => format!("not {}", condition(inner)),
        Condition::IsNull(it) => format!("null({})", operand(it)),
        Condition::IsTrue(it) => format!("true({})", operand(it)),
        Condition::Equal(left, right) => format!("{} = {}", operand(left), operand(right)),
        Condition::In(it, members) => format!("{} in [{}]", operand(it), list(members, operand)),
        Condition::InSelect(it, select) => {
            let filter = select.condition.as_ref().map(condition).unwrap_or_default();
            format!(
                "{} in {}[{filter}].{}",
                operand(it),
                select.table,
                select.column
            )
        }
        Condition::Unknown { columns } => format!("?({})", list(columns, |it| it.name.clone())),
    }
}

pub fn operand(it: &Operand) -> String {
    match it {
        Operand::Column(column) => match &column.table {
            Some(table) => format!("{table}.{}", column.name),
            None => column.name.clone(),
        },
        Operand::Literal(value) => literal(value),
        Operand::Bind(Bind::Position(position)) => format!("#{position}"),
        Operand::Bind(Bind::Name(name)) => format!(":{name}"),
        Operand::Unknown => "?".to_owned(),
    }
}

fn literal(it: &Literal) -> String {
    match it {
        Literal::Null => "NULL".to_owned(),
        Literal::Bool(truth) => truth.to_string(),
        Literal::Int(number) => number.to_string(),
        Literal::Text(text) => format!("'{text}'"),
        Literal::Other => "other".to_owned(),
    }
}
