//! The constraints of a table, and those written with a column.

use sqlparser::ast::{
    ConstraintCharacteristics, ConstraintReferenceMatchKind, DeferrableInitial,
    ForeignKeyConstraint, IndexColumn, NullsDistinctOption, ReferentialAction, TableConstraint,
};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::index::{key, usual};
use super::{Read, Reader, hook, local_name};
use crate::import::schema::{
    Change, ColumnKind, ConstraintKind, Default, IndexKey, NewForeignKey, NewIndex, OnDelete,
    Selector,
};
use crate::import::sql::names;
use crate::import::sql::operand::Scope;
use crate::import::sql::tokens::{Dialect, Tokens};

/// Where a constraint is written.
pub struct Site<'a> {
    pub tokens: Tokens<'a>,
    pub table: &'a str,
    /// The one that it is written with.
    pub column: Option<&'a String>,
    pub name: Option<String>,
    pub simplified: &'a Simplified,
}

/// A definition without the options that the parser doesn't know, and what those said.
pub struct Simplified {
    pub tokens: Vec<TokenWithSpan>,
    is_validated: bool,
    /// As in `ON DELETE SET NULL (author_id)`.
    sets_some_columns: bool,
}

/// In a dump, an expression that the parser doesn't know becomes a bind, which is any value.
pub fn simplified(mut rest: Tokens, is_dump: bool) -> Simplified {
    let mut result = Simplified {
        tokens: Vec::new(),
        is_validated: true,
        sets_some_columns: false,
    };
    while !rest.is_empty() {
        let before = rest;
        if rest.eat("NOT VALID") {
            result.is_validated = false;
        } else if rest.eat("USING INDEX TABLESPACE")
            || (result.tokens.len() > 1 && rest.eat("COMPRESSION|STORAGE"))
        {
            rest.next();
        } else if rest.eat("SET NULL|DEFAULT") {
            result.tokens.extend_from_slice(&before.rest[..2]);
            result.sets_some_columns |= rest.parenthesized().is_ok();
        } else if is_dump && let Some(after) = past_unknown_expression(rest) {
            let stand_in = [
                Token::LParen,
                Token::Placeholder("?".to_owned()),
                Token::RParen,
            ];
            result.tokens.extend_from_slice(&before.rest[..1]);
            result.tokens.extend(stand_in.map(TokenWithSpan::wrap));
            rest = after;
        } else if !(rest.eat("WITH") && rest.parenthesized().is_ok()) {
            rest = before;
            if rest.parenthesized().is_err() {
                rest.next();
            }
            result
                .tokens
                .extend_from_slice(&before.rest[..before.rest.len() - rest.rest.len()]);
        }
    }
    result
}

fn past_unknown_expression(mut tokens: Tokens) -> Option<Tokens> {
    let inside = tokens
        .eat("CHECK|DEFAULT|AS")
        .then(|| tokens.parenthesized())?
        .ok()?;
    inside
        .parse(|parser| parser.parse_expr())
        .is_err()
        .then_some(tokens)
}

pub fn is_constraint(tokens: &Tokens) -> bool {
    let mut rest = *tokens;
    // These can also be the names of columns.
    let is_keyword = match tokens.dialect {
        Dialect::MySql => rest.is("KEY|INDEX|FULLTEXT|SPATIAL"),
        _ => rest.eat("EXCLUDE") && (rest.is("USING") || rest.parenthesized().is_ok()),
    };
    is_keyword || tokens.is("CONSTRAINT|PRIMARY|UNIQUE|FOREIGN|CHECK|NOT")
}

impl Reader {
    /// A column or a constraint.
    pub(super) fn add_element(&mut self, table: &str, tokens: Tokens) -> Read {
        if !is_constraint(&tokens) {
            return self.add_column(table, tokens);
        }
        let mut body = tokens;
        let is_named = body.eat("CONSTRAINT") && !body.is("PRIMARY|UNIQUE|FOREIGN|CHECK");
        let name = is_named.then(|| local_name(&mut body)).transpose()?;
        let simplified = simplified(body, self.is_dump);
        let is_temporal = body
            .rest
            .windows(2)
            .any(|pair| Tokens::new(pair, body.dialect).is("WITHOUT OVERLAPS"));
        if body.is("EXCLUDE") || is_temporal {
            let what = name.map_or("an exclusion constraint".to_owned(), |it| {
                hook("constraint", &it)
            });
            self.unknown(tokens, Some(table), &what, false);
        } else if is_over_periods(body) {
            self.unknown(tokens, Some(table), "a foreign key over periods", false);
        } else if body.has("ON CONFLICT") {
            self.unknown(tokens, Some(table), "a constraint with ON CONFLICT", true);
        } else if body.eat("NOT NULL") {
            let column = local_name(&mut body)?;
            let change = Change::SetNull {
                table: table.to_owned(),
                column,
                is_not_null: true,
            };
            self.uncertainly(!simplified.is_validated, |reader| {
                reader.apply(tokens, change)
            });
        } else {
            let parsed = Tokens::new(&simplified.tokens, tokens.dialect).parse(|parser| {
                match parser.parse_optional_table_constraint()? {
                    Some(parsed) => Ok(parsed),
                    None => parser.expected("a constraint", parser.peek_token()),
                }
            })?;
            self.add_parsed(
                &Site {
                    tokens,
                    table,
                    column: None,
                    name,
                    simplified: &simplified,
                },
                &parsed,
            );
        }
        Ok(())
    }

    pub(super) fn add_parsed(&mut self, site: &Site, parsed: &TableConstraint) {
        let (at, table) = (site.tokens, site.table.to_owned());
        let named =
            |other: &Option<_>| usual(other.as_ref().map(names::folded).or(site.name.clone()), at);
        match parsed {
            TableConstraint::PrimaryKey(it) => self.add_primary_key(site, &it.columns),
            TableConstraint::Unique(it) => {
                let index = NewIndex {
                    name: named(&it.index_name),
                    keys: site
                        .column
                        .cloned()
                        .map(IndexKey::Column)
                        .into_iter()
                        .collect(),
                    is_unique: true,
                    is_constraint: true,
                    condition: None,
                    nulls_not_distinct: it.nulls_distinct == NullsDistinctOption::NotDistinct,
                    is_deferred: is_deferred(it.characteristics),
                };
                self.add_index(at, &table, Some(&it.columns), index);
            }
            TableConstraint::Index(it) => {
                let index = NewIndex {
                    name: named(&it.name),
                    ..NewIndex::default()
                };
                self.add_index(at, &table, Some(&it.columns), index);
            }
            TableConstraint::ForeignKey(it) => self.add_foreign_key(site, it),
            TableConstraint::Check(it)
                if site.simplified.is_validated && it.enforced != Some(false) =>
            {
                let condition = Scope::Open.condition(&it.expr);
                self.apply(
                    at,
                    Change::AddCheck {
                        table,
                        name: named(&None),
                        condition,
                    },
                );
            }
            TableConstraint::FulltextOrSpatial(_) => {}
            TableConstraint::PrimaryKeyUsingIndex(it) | TableConstraint::UniqueUsingIndex(it) => {
                let is_primary = matches!(parsed, TableConstraint::PrimaryKeyUsingIndex(_));
                self.adopt_index(site, names::folded(&it.index_name), is_primary);
            }
            TableConstraint::Check(_) | TableConstraint::Exclude(_) => {
                let what = site
                    .name
                    .as_ref()
                    .map_or("a check".to_owned(), |it| hook("constraint", it));
                self.unknown(
                    at,
                    Some(&table),
                    &format!("{what}, which older rows may break"),
                    false,
                );
            }
        }
    }

    fn add_primary_key(&mut self, site: &Site, keys: &[IndexColumn]) {
        let keys = keys.iter().filter_map(|it| key(&it.column.expr));
        let columns = keys
            .flat_map(|it| it.columns().to_vec())
            .chain(site.column.cloned());
        self.set_primary_key(site, columns.collect(), site.name.clone());
    }

    fn set_primary_key(&mut self, site: &Site, columns: Vec<String>, name: Option<String>) {
        let (at, table) = (site.tokens, site.table.to_owned());
        for column in &columns {
            let (table, column) = (table.clone(), column.clone());
            let found = self
                .schema
                .tables
                .get(&table)
                .and_then(|it| it.column(&column));
            // In SQLite only the row's own number is sure to be there.
            if at.dialect == Dialect::Sqlite {
                if columns.len() > 1 || found.is_none_or(|it| it.kind != ColumnKind::Integer) {
                    continue;
                }
                let (table, column) = (table.clone(), column.clone());
                self.apply(
                    at,
                    Change::SetDefault {
                        table,
                        column,
                        default: Some(Default::Computed),
                    },
                );
            }
            self.apply(
                at,
                Change::SetNull {
                    table,
                    column,
                    is_not_null: true,
                },
            );
        }
        self.apply(
            at,
            Change::SetPrimaryKey {
                table,
                columns,
                name,
            },
        );
    }

    /// `USING INDEX`: the index becomes the constraint, and takes its name.
    fn adopt_index(&mut self, site: &Site, index: String, is_primary: bool) {
        let mut indexes = self
            .schema
            .tables
            .get(site.table)
            .into_iter()
            .flat_map(|it| &it.unique_indexes);
        let columns = indexes
            .find(|it| it.name == index)
            .map(|it| it.columns().cloned().collect());
        let to = site.name.clone().unwrap_or_else(|| index.clone());
        let from = Selector::named(
            Some(site.table.to_owned()),
            Some(ConstraintKind::Index),
            index,
        );
        match columns.filter(|_| is_primary) {
            Some(columns) => {
                self.apply(site.tokens, Change::RemoveConstraint(from));
                self.set_primary_key(site, columns, Some(to));
            }
            None => self.apply(site.tokens, Change::RenameConstraint { from, to }),
        }
    }

    fn add_foreign_key(&mut self, site: &Site, parsed: &ForeignKeyConstraint) {
        let options = parsed.characteristics;
        let key = NewForeignKey {
            name: usual(site.name.clone(), site.tokens),
            columns: parsed
                .columns
                .iter()
                .map(names::folded)
                .chain(site.column.cloned())
                .collect(),
            to_table: self.resolve(&parsed.foreign_table),
            to_columns: parsed.referred_columns.iter().map(names::folded).collect(),
            on_delete: remedy(parsed.on_delete),
            on_update: remedy(parsed.on_update),
            is_deferred: is_deferred(options),
            is_deferrable: is_deferred(options)
                || options.is_some_and(|it| it.deferrable == Some(true)),
            is_validated: site.simplified.is_validated,
        };
        if site.simplified.sets_some_columns && key.columns.len() > 1 {
            let what = format!(
                "a foreign key from `{}` that clears only some of its columns",
                site.table
            );
            self.unknown(site.tokens, Some(site.table), &what, false);
            return self.unknown(site.tokens, Some(&key.to_table), &what, true);
        }
        if key.columns.len() > 1 && parsed.match_kind == Some(ConstraintReferenceMatchKind::Full) {
            self.unknown(site.tokens, Some(site.table), "MATCH FULL", false);
        }
        let is_ignored = options.is_some_and(|it| it.enforced == Some(false));
        let change = Change::AddForeignKey {
            table: site.table.to_owned(),
            key,
        };
        self.uncertainly(is_ignored, |reader| reader.apply(site.tokens, change));
    }
}

fn is_over_periods(mut tokens: Tokens) -> bool {
    let columns = tokens
        .eat("FOREIGN KEY")
        .then(|| tokens.parenthesized().ok())
        .flatten();
    columns.is_some_and(|list| {
        list.items()
            .iter()
            .any(|it| it.is("PERIOD") && it.rest.len() > 1)
    })
}

fn is_deferred(options: Option<ConstraintCharacteristics>) -> bool {
    options.is_some_and(|it| it.initially == Some(DeferrableInitial::Deferred))
}

fn remedy(action: Option<ReferentialAction>) -> OnDelete {
    match action {
        None | Some(ReferentialAction::Restrict | ReferentialAction::NoAction) => {
            OnDelete::Restrict
        }
        Some(ReferentialAction::Cascade) => OnDelete::Cascade,
        Some(ReferentialAction::SetNull) => OnDelete::SetNull,
        Some(ReferentialAction::SetDefault) => OnDelete::SetDefault,
    }
}
