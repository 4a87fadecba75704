//! `ALTER` and `RENAME`.

use sqlparser::tokenizer::Token;

use super::column::default;
use super::create::text;
use super::{BYSTANDERS, Read, Reader, local_name, skip};
use crate::import::schema::{Change, ConstraintKind, Default, Selector};
use crate::import::sql::tokens::{Dialect, Tokens};

/// What can be done to a table without changing its rules.
const IDLE: [&str; 6] = [
    "OWNER|CLUSTER|REPLICA|RESET|OPTIONS|FORCE|COMMENT|AUTO_INCREMENT|ALGORITHM|LOCK|CONVERT|DEFAULT|CHARACTER|ROW_FORMAT",
    "SET TABLESPACE|LOGGED|UNLOGGED|WITHOUT|ACCESS",
    "NO FORCE",
    "ENABLE|DISABLE KEYS",
    "ENABLE ALWAYS|RULE",
    "DISABLE RULE",
];

const ROW_SECURITY: &str = "row-level security";
const DISABLED_TRIGGERS: &str = "disabled triggers, without which foreign keys are not enforced";

impl Reader {
    pub(super) fn alter(&mut self, mut tokens: Tokens) -> Read {
        if tokens.eat("TABLE|VIEW")
            || tokens.eat("FOREIGN TABLE")
            || tokens.eat("MATERIALIZED VIEW")
        {
            let is_optional = tokens.eat("IF EXISTS");
            tokens.eat("ONLY");
            let table = self.name(&mut tokens)?;
            tokens.eat_token(&Token::Mul);
            skip(tokens)?;
            if tokens.is_empty() {
                return Err(tokens.expected("a change to the table"));
            }
            if is_optional && !self.schema.tables.contains_key(&table) {
                return Ok(());
            }
            return tokens
                .items()
                .into_iter()
                .try_for_each(|it| self.alter_table(&table, it));
        }
        if tokens.eat("INDEX") {
            tokens.eat("IF EXISTS");
            let from = Selector::named(None, Some(ConstraintKind::Index), local_name(&mut tokens)?);
            if tokens.eat("RENAME TO") {
                let to = local_name(&mut tokens)?;
                self.apply(tokens, Change::RenameConstraint { from, to });
            }
        } else if tokens.eat("TYPE|DOMAIN") {
            self.alter_type(tokens)?;
        } else if tokens.is("SCHEMA") && tokens.has("RENAME") {
            self.unknown(tokens, None, "a schema that is renamed", true);
        } else if !tokens.is(BYSTANDERS) && !tokens.is("TRIGGER|RULE|EVENT|FOREIGN|SYSTEM") {
            return Err(tokens.expected("a kind of object, such as `TABLE`"));
        }
        skip(tokens)
    }

    fn alter_type(&mut self, mut tokens: Tokens) -> Read {
        let name = self.name(&mut tokens)?;
        let change = if tokens.eat("ADD VALUE") {
            tokens.eat("IF NOT EXISTS");
            Change::AddEnumValue {
                name,
                value: text(&mut tokens)?,
                replaces: None,
            }
        } else if tokens.eat("RENAME VALUE") {
            let replaces = Some(text(&mut tokens)?);
            tokens.eat("TO");
            Change::AddEnumValue {
                name,
                value: text(&mut tokens)?,
                replaces,
            }
        } else if tokens.eat("RENAME TO") {
            Change::RenameType {
                to: beside(&name, local_name(&mut tokens)?),
                name,
            }
        } else if tokens.eat("SET SCHEMA") {
            Change::RenameType {
                to: moved(&name, &local_name(&mut tokens)?),
                name,
            }
        } else {
            return Ok(());
        };
        self.apply(tokens, change);
        Ok(())
    }

    pub(super) fn rename_tables(&mut self, tokens: Tokens) -> Read {
        for mut pair in tokens.items() {
            let table = self.name(&mut pair)?;
            pair.eat("TO");
            let to = self.new_name(&mut pair)?;
            self.apply(tokens, Change::RenameTable { table, to });
        }
        Ok(())
    }

    fn alter_table(&mut self, table: &str, mut tokens: Tokens) -> Read {
        let at = tokens;
        let withdraw = |what: &str| Change::Withdraw {
            what: what.to_owned(),
            table: Some(table.to_owned()),
        };
        if tokens.eat("ADD") {
            return self.add(table, tokens);
        } else if tokens.eat("DROP") {
            return self.drop_part(table, tokens);
        } else if tokens.eat("RENAME") {
            return self.rename(table, tokens);
        } else if tokens.eat("ALTER CONSTRAINT|CHECK") {
            let selector = Selector::named(Some(table.to_owned()), None, local_name(&mut tokens)?);
            self.uncertainly(true, |reader| {
                reader.apply(at, Change::RemoveConstraint(selector))
            });
        } else if tokens.eat("ALTER") {
            return self.alter_column(table, tokens);
        } else if tokens.is("MODIFY|CHANGE") {
            return self.redefine(table, tokens);
        } else if tokens.eat("VALIDATE CONSTRAINT") {
            let selector = Selector::named(Some(table.to_owned()), None, local_name(&mut tokens)?);
            self.apply(at, Change::ValidateConstraint(selector));
        } else if tokens.eat("SET SCHEMA") {
            let to = moved(table, &local_name(&mut tokens)?);
            self.apply(
                at,
                Change::RenameTable {
                    table: table.to_owned(),
                    to,
                },
            );
        } else if tokens.eat("ATTACH PARTITION") {
            let child = self.name(&mut tokens)?;
            self.inherit(at, table, &child);
        } else if tokens.eat("INHERIT") {
            let parent = self.name(&mut tokens)?;
            self.inherit(at, &parent, table);
        } else if tokens.is("ENABLE ROW") {
            self.unknown(at, Some(table), ROW_SECURITY, true);
        } else if tokens.is("DISABLE ROW") {
            self.apply(at, withdraw(ROW_SECURITY));
        } else if tokens.is("DISABLE TRIGGER ALL") {
            self.unknown(at, Some(table), DISABLED_TRIGGERS, true);
        } else if tokens.is("ENABLE TRIGGER ALL") {
            self.apply(at, withdraw(DISABLED_TRIGGERS));
        } else if IDLE.iter().any(|phrase| tokens.is(phrase))
            || tokens.is("ENABLE|DISABLE TRIGGER|REPLICA")
            || (tokens.eat("SET") && tokens.parenthesized().is_ok())
        {
        } else if at.is("DETACH|NO|OF|NOT|ENGINE|PARTITION") {
            self.unknown_statement(at, Some(table));
        } else {
            return Err(at.expected("a change to the table"));
        }
        Ok(())
    }

    fn add(&mut self, table: &str, mut tokens: Tokens) -> Read {
        tokens.eat("COLUMN");
        let is_optional = tokens.eat("IF NOT EXISTS");
        if !is_optional {
            return self.add_element(table, without_position(tokens));
        }
        let name = local_name(&mut tokens.clone())?;
        match self.schema.has(table, Some(&name)) {
            Some(true) => Ok(()),
            exists => self.uncertainly(exists.is_none(), |reader| reader.add_column(table, tokens)),
        }
    }

    fn rename(&mut self, table: &str, mut tokens: Tokens) -> Read {
        let (at, table) = (tokens, table.to_owned());
        let change = if tokens.eat("TO|AS") {
            Change::RenameTable {
                to: beside(&table, local_name(&mut tokens)?),
                table,
            }
        } else {
            let is_constraint =
                tokens.eat("CONSTRAINT") || (!tokens.is("INDEX|KEY TO") && tokens.eat("INDEX|KEY"));
            tokens.eat("COLUMN");
            let old = local_name(&mut tokens)?;
            tokens.eat("TO");
            let to = local_name(&mut tokens)?;
            if is_constraint {
                Change::RenameConstraint {
                    from: Selector::named(Some(table), None, old),
                    to,
                }
            } else {
                Change::RenameColumn {
                    table,
                    column: old,
                    to,
                }
            }
        };
        self.apply(at, change);
        Ok(())
    }

    /// MySQL's way, which states the whole column again.
    fn redefine(&mut self, table: &str, mut tokens: Tokens) -> Read {
        let is_renamed = tokens.is("CHANGE");
        tokens.next();
        tokens.eat("COLUMN");
        if is_renamed {
            let column = local_name(&mut tokens)?;
            let to = local_name(&mut tokens.clone())?;
            self.apply(
                tokens,
                Change::RenameColumn {
                    table: table.to_owned(),
                    column,
                    to,
                },
            );
        }
        self.add_column(table, without_position(tokens))
    }

    fn alter_column(&mut self, table: &str, mut tokens: Tokens) -> Read {
        tokens.eat("COLUMN");
        let (at, table, column) = (tokens, table.to_owned(), local_name(&mut tokens)?);
        let change = if tokens.is("SET|DROP NOT NULL") {
            Change::SetNull {
                table,
                column,
                is_not_null: tokens.is("SET"),
            }
        } else if tokens.eat("SET DEFAULT") {
            let default = Some(default(&self.expression(tokens)?));
            Change::SetDefault {
                table,
                column,
                default,
            }
        } else if tokens.is("DROP DEFAULT|IDENTITY") {
            Change::SetDefault {
                table,
                column,
                default: None,
            }
        } else if tokens.is("ADD GENERATED") {
            Change::SetDefault {
                table,
                column,
                default: Some(Default::Computed),
            }
        } else if tokens.eat("TYPE") || tokens.eat("SET DATA TYPE") {
            let to = self.parse_type(
                tokens
                    .split_at("USING|COLLATE")
                    .map_or(tokens, |(to, _)| to),
            )?;
            Change::SetType { table, column, to }
        } else if tokens.is("SET|RESET|RESTART|OPTIONS") || tokens.is("DROP EXPRESSION") {
            return Ok(());
        } else {
            return Err(tokens.expected("a change to the column"));
        };
        self.apply(at, change);
        Ok(())
    }
}

/// Without MySQL's `FIRST` or `AFTER column`.
fn without_position(tokens: Tokens) -> Tokens {
    let ending = |length: usize, word| {
        let (kept, end) = tokens.rest.split_at(tokens.rest.len().checked_sub(length)?);
        (kept.len() > 1 && Tokens::new(end, Dialect::MySql).is(word))
            .then(|| Tokens::new(kept, tokens.dialect))
    };
    ending(1, "FIRST").or(ending(2, "AFTER")).unwrap_or(tokens)
}

/// The name `new` in the schema of `old`.
fn beside(old: &str, new: String) -> String {
    match old.rsplit_once('.') {
        Some((schema, _)) => format!("{schema}.{new}"),
        None => new,
    }
}

fn moved(name: &str, schema: &str) -> String {
    let local = name.rsplit('.').next().unwrap_or(name);
    if schema == "public" {
        local.to_owned()
    } else {
        format!("{schema}.{local}")
    }
}
