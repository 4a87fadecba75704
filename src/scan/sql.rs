//! The SQL that lists the rows which break a rule.

use super::Scan;
use crate::import::inventory::{Column, ColumnKind, Content, Key, Rule, RuleKind, Table};

impl Scan {
    /// `None` where the database sees to the rule, or where it holds only under a condition in Ruby.
    pub(super) fn broken_rows(&self, rule: &Rule) -> Option<String> {
        let table = self
            .inventory
            .table(&rule.entity)
            .filter(|_| !rule.is_conditional)?;
        let (name, column) = (rule.columns.first()?, self.inventory.first_column(rule)?);
        let own = format!("t.{}", self.quoted(name));
        let mut conditions = Vec::from_iter(self.is_of_type("t", &rule.entity));
        match (&rule.kind, column.key()) {
            (RuleKind::Resolves, Some(key)) => {
                conditions.extend([format!("{own} IS NOT NULL"), self.dangles(&own, key)?])
            }
            (RuleKind::Present, Some(key)) => {
                let halves = [name].into_iter().chain(&key.type_column);
                let halves =
                    Vec::from_iter(halves.map(|it| format!("t.{} IS NULL", self.quoted(it))));
                conditions.push(format!("({})", halves.join(" OR ")));
            }
            (RuleKind::Present, None) => conditions.push(is_blank(&own, column)),
            (
                &RuleKind::Unique {
                    nulls_skipped,
                    skips_blank,
                },
                _,
            ) => {
                conditions.extend(skips_blank.then(|| format!("NOT {}", is_blank(&own, column))));
                conditions.push(self.has_twin(rule, table, nulls_skipped));
            }
            (RuleKind::HasOne { owner }, Some(key)) => {
                conditions.extend([
                    self.leads_to(&own, key, owner)?,
                    self.has_twin(rule, table, 1),
                ]);
            }
            (RuleKind::SameOwner, Some(key)) => {
                let (target, owner) = (key.targets.first()?, self.quoted(rule.columns.last()?));
                let link = self.parent(&own, key, target)?;
                conditions.push(format!("EXISTS ({link} AND p.{owner} <> t.{owner})"));
            }
            _ => return None,
        }
        Some(format!(
            "SELECT t.* FROM {} t WHERE {}",
            self.quoted(&table.name),
            conditions.join(" AND ")
        ))
    }

    /// Always quoted, as which words are reserved depends on the database.
    fn quoted(&self, name: &str) -> String {
        let quote = if self.inventory.is_on_mysql {
            "`"
        } else {
            "\""
        };
        let parts = name
            .split('.')
            .map(|part| format!("{quote}{}{quote}", part.replace(quote, &quote.repeat(2))));
        Vec::from_iter(parts).join(".")
    }

    /// `None` if every row of the table is.
    fn is_of_type(&self, alias: &str, entity: &str) -> Option<String> {
        let inventory = &self.inventory;
        let table = inventory
            .table(entity)
            .filter(|_| inventory.root(entity) != Some(entity))?;
        let (column, _) = table
            .columns
            .iter()
            .find(|it| matches!(it.1.content, Content::Class))?;
        let family = inventory
            .models
            .iter()
            .filter(|it| inventory.is_a(it.0, entity));
        let names = Vec::from_iter(family.map(|it| format!("'{}'", it.1.class)));
        Some(format!(
            "{alias}.{} IN ({})",
            self.quoted(column),
            names.join(", ")
        ))
    }

    fn parent(&self, own: &str, key: &Key, target: &str) -> Option<String> {
        let table = self.quoted(&self.inventory.table(target)?.name);
        let referred = self.quoted(self.inventory.referred(key, target)?);
        let mut conditions = vec![format!("p.{referred} = {own}")];
        conditions.extend(self.is_of_type("p", target));
        Some(format!(
            "SELECT 1 FROM {table} p WHERE {}",
            conditions.join(" AND ")
        ))
    }

    fn is_typed(&self, key: &Key, target: &str) -> Option<String> {
        let class = self.inventory.class(self.inventory.root(target)?);
        Some(format!(
            "t.{} = '{class}'",
            self.quoted(key.type_column.as_ref()?)
        ))
    }

    fn leads_to(&self, own: &str, key: &Key, target: &str) -> Option<String> {
        let exists = format!("EXISTS ({})", self.parent(own, key, target)?);
        Some(
            self.is_typed(key, target)
                .map_or_else(|| exists.clone(), |typed| format!("{typed} AND {exists}")),
        )
    }

    /// A polymorphic key may also name types that the import doesn't know of, and those rows aren't listed.
    fn dangles(&self, own: &str, key: &Key) -> Option<String> {
        let each = key.targets.iter().map(|target| {
            let missing = format!("NOT EXISTS ({})", self.parent(own, key, target)?);
            Some(self.is_typed(key, target).map_or_else(
                || missing.clone(),
                |typed| format!("({typed} AND {missing})"),
            ))
        });
        let each: Vec<_> = each.collect::<Option<_>>()?;
        Some(match key.type_column {
            Some(_) => format!("({})", each.join(" OR ")),
            None => each.join(" AND "),
        })
    }

    /// As for a validation, NULL equals NULL, except in so many of the first columns.
    fn has_twin(&self, rule: &Rule, table: &Table, nulls_skipped: usize) -> String {
        let filled = rule.columns.get(..nulls_skipped).unwrap_or_default();
        let types = rule
            .columns
            .iter()
            .filter_map(|it| table.columns.get(it)?.key()?.type_column.as_ref());
        let all = rule
            .columns
            .iter()
            .chain(types.filter(|it| !rule.columns.contains(it)));
        let same = all.map(|name| {
            let quoted = self.quoted(name);
            match table.columns.get(name).is_some_and(|it| it.is_not_null) || filled.contains(name)
            {
                true => format!("o.{quoted} = t.{quoted}"),
                false => format!(
                    "(o.{quoted} = t.{quoted} OR o.{quoted} IS NULL AND t.{quoted} IS NULL)"
                ),
            }
        });
        let conditions = Vec::from_iter(same.chain(self.is_of_type("o", &rule.entity)));
        format!(
            "(SELECT COUNT(*) FROM {} o WHERE {}) > 1",
            self.quoted(&table.name),
            conditions.join(" AND ")
        )
    }
}

fn is_blank(own: &str, column: &Column) -> String {
    match column.kind {
        ColumnKind::Text => format!("({own} IS NULL OR TRIM({own}) = '')"),
        ColumnKind::Boolean => format!("({own} IS NULL OR NOT {own})"),
        _ => format!("({own} IS NULL)"),
    }
}
