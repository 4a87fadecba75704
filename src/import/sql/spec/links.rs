//! Which column stands for a row's identity, and which foreign keys can be links.

use super::is_entity;
use crate::import::schema::{Column, Default, ForeignKey, IndexKey, OnDelete, Schema, Table};
use crate::model;

/// A foreign key that one of its columns can carry as a link.
pub struct Carrier<'s> {
    pub key: &'s ForeignKey,
    pub target: &'s Table,
    pub to_column: &'s String,
    pub on_delete: model::OnDelete,
}

/// The table that a key refers to, and each of its columns with the one that it must equal.
pub fn pairs<'s>(
    schema: &'s Schema,
    key: &'s ForeignKey,
) -> Option<(&'s Table, Vec<(&'s String, &'s String)>)> {
    let target = schema
        .tables
        .get(&key.to_table)
        .filter(|it| is_entity(it))?;
    let to = if key.to_columns.is_empty() {
        &target.primary_key
    } else {
        &key.to_columns
    };
    // A key goes with the index that it needs, if that is dropped.
    (to.len() == key.columns.len() && is_unique(target, to))
        .then(|| (target, key.columns.iter().zip(to).collect()))
}

/// A primary key that the database makes up, or that is called `id`, says nothing but which row it is.
pub fn is_identity(table: &Table, column: &Column) -> bool {
    table.primary_key == std::slice::from_ref(&column.name)
        && (column.name.eq_ignore_ascii_case("id") || column.default == Some(Default::Computed))
}

fn is_unique(table: &Table, columns: &[String]) -> bool {
    let is_inside = |key: &IndexKey| matches!(key, IndexKey::Column(it) if columns.contains(it));
    let mut indexes = table
        .unique_indexes
        .iter()
        .filter(|it| it.condition.is_none());
    (!table.primary_key.is_empty() && table.primary_key.iter().all(|it| columns.contains(it)))
        || indexes.any(|it| it.keys.iter().all(is_inside))
}

/// Of several, one that changes rows is preferred: a refusal can still be said as a constraint.
pub fn carrier<'s>(schema: &'s Schema, table: &'s Table, column: &Column) -> Option<Carrier<'s>> {
    let carriers = table
        .foreign_keys
        .iter()
        .filter_map(|key| carried(schema, table, key, column));
    carriers.min_by_key(|it| (it.key.on_delete == OnDelete::Restrict, it.key.columns.len()))
}

fn carried<'s>(
    schema: &'s Schema,
    table: &Table,
    key: &'s ForeignKey,
    column: &Column,
) -> Option<Carrier<'s>> {
    let (target, pairs) = pairs(schema, key)?;
    let &(_, to_column) = pairs.iter().find(|(own, _)| **own == column.name)?;
    if pairs.len() > 1 {
        // A NULL in another column would let this one hold anything.
        let is_sure = |own: &String| {
            *own == column.name || table.column(own).is_some_and(|it| it.is_not_null)
        };
        let names_the_row = target
            .column(to_column)
            .is_some_and(|it| is_identity(target, it));
        let clears = matches!(key.on_delete, OnDelete::SetNull | OnDelete::SetDefault);
        if clears || !names_the_row || !key.columns.iter().all(is_sure) {
            return None;
        }
    }
    let on_delete = match key.on_delete {
        OnDelete::Cascade => model::OnDelete::Cascade,
        OnDelete::Restrict if key.is_deferrable => model::OnDelete::Dangle,
        OnDelete::Restrict => model::OnDelete::Restrict,
        OnDelete::SetDefault if column.default.is_some() => return None,
        OnDelete::SetNull | OnDelete::SetDefault => model::OnDelete::Nullify,
    };
    Some(Carrier {
        key,
        target,
        to_column,
        on_delete,
    })
}
