//! `DROP`, of an object or of a part of a table.

use super::{BYSTANDERS, Read, Reader, hook, local_name, skip};
use crate::import::schema::{Change, ConstraintKind, Selector};
use crate::import::sql::tokens::{Dialect, Tokens};

impl Reader {
    pub(super) fn drop(&mut self, mut tokens: Tokens) -> Read {
        tokens.eat("MATERIALIZED|FOREIGN|TEMPORARY");
        let kind = tokens;
        tokens.next();
        tokens.eat("CONCURRENTLY");
        tokens.eat("IF EXISTS");
        skip(tokens)?;
        let owner = tokens
            .after("ON")
            .map(|mut it| self.name(&mut it))
            .transpose();
        for mut item in tokens.items() {
            let change = if kind.is("TABLE|VIEW") {
                Change::DropTable {
                    table: self.name(&mut item)?,
                }
            } else if kind.is("TYPE|DOMAIN") {
                Change::DropType {
                    name: self.name(&mut item)?,
                }
            } else if kind.is("INDEX") {
                let kind = Some(ConstraintKind::Index);
                Change::RemoveConstraint(Selector::named(
                    owner.clone()?,
                    kind,
                    local_name(&mut item)?,
                ))
            } else if kind.is("TRIGGER|RULE") {
                let kind = if kind.is("RULE") { "rule" } else { "trigger" };
                Change::Withdraw {
                    what: hook(kind, &local_name(&mut item)?),
                    table: owner.clone()?,
                }
            } else if kind.is("SCHEMA") {
                self.drop_schema(kind, &local_name(&mut item)?);
                continue;
            } else if kind.is(BYSTANDERS) || kind.is("EVENT|DATA|OWNED") {
                if kind.is("OWNED") || (tokens.has("CASCADE") && !self.schema.tables.is_empty()) {
                    self.unknown(
                        kind,
                        None,
                        "whatever goes with an object that is dropped",
                        true,
                    );
                }
                break;
            } else {
                return Err(kind.expected("a kind of object, such as `TABLE`"));
            };
            self.apply(kind, change);
        }
        Ok(())
    }

    fn drop_schema(&mut self, at: Tokens, schema: &str) {
        let is_inside =
            |name: &&String| name.rsplit_once('.').map_or("public", |(it, _)| it) == schema;
        let tables: Vec<String> = self
            .schema
            .tables
            .keys()
            .filter(is_inside)
            .cloned()
            .collect();
        for table in tables {
            self.apply(at, Change::DropTable { table });
        }
    }

    /// From version 18, PostgreSQL has a name for each `NOT NULL`.
    fn column_kept_from_null_by(&self, table: &str, constraint: &str) -> Option<String> {
        let local = table.rsplit('.').next()?;
        let column = constraint
            .strip_prefix(local)?
            .strip_prefix('_')?
            .strip_suffix("_not_null")?;
        let is_other = self.schema.has_constraint(None, constraint)
            || self
                .schema
                .gaps
                .iter()
                .any(|gap| gap.what.contains(&hook("constraint", constraint)));
        (!is_other && self.schema.has(table, Some(column)) == Some(true)).then(|| column.to_owned())
    }

    pub(super) fn drop_part(&mut self, table: &str, mut tokens: Tokens) -> Read {
        let (at, table) = (tokens, table.to_owned());
        if tokens.is("PRIMARY KEY") {
            self.apply(
                at,
                Change::SetPrimaryKey {
                    table,
                    columns: Vec::new(),
                    name: None,
                },
            );
            return Ok(());
        }
        let kind = if tokens.eat("CONSTRAINT") {
            None
        } else if tokens.eat("FOREIGN KEY") {
            Some(ConstraintKind::ForeignKey)
        } else if tokens.eat("CHECK") {
            Some(ConstraintKind::Check)
        } else if tokens.rest.len() == 2
            && !tokens.has("CASCADE|RESTRICT")
            && tokens.eat("INDEX|KEY")
        {
            Some(ConstraintKind::Index)
        } else {
            tokens.eat("COLUMN");
            tokens.eat("IF EXISTS");
            let column = local_name(&mut tokens)?;
            let keeps_indexes = tokens.dialect != Dialect::PostgreSql;
            self.apply(
                at,
                Change::RemoveColumn {
                    table,
                    column,
                    keeps_indexes,
                },
            );
            return Ok(());
        };
        tokens.eat("IF EXISTS");
        let name = local_name(&mut tokens)?;
        if let Some(column) = self.column_kept_from_null_by(&table, &name) {
            self.apply(
                at,
                Change::SetNull {
                    table,
                    column,
                    is_not_null: false,
                },
            );
            return Ok(());
        }
        self.apply(
            at,
            Change::Withdraw {
                what: hook("constraint", &name),
                table: Some(table.clone()),
            },
        );
        self.apply(
            at,
            Change::RemoveConstraint(Selector::named(Some(table), kind, name)),
        );
        Ok(())
    }
}
