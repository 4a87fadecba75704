//! `CREATE`.

use sqlparser::ast::{SelectItem, SetExpr};
use sqlparser::tokenizer::Token;

use super::constraint::is_constraint;
use super::{BYSTANDERS, Read, Reader, hook, local_name, skip};
use crate::import::schema::{Change, ColumnType, Default, NewColumn, Operand};
use crate::import::sql::names;
use crate::import::sql::operand::Scope;
use crate::import::sql::tokens::{Tokens, is_word};

const MODIFIERS: &str =
    "GLOBAL|LOCAL|TEMP|TEMPORARY|UNLOGGED|MATERIALIZED|RECURSIVE|CONSTRAINT|FULLTEXT|SPATIAL";

/// What can follow the columns of a table.
const TABLE_OPTIONS: &str = "INHERITS|PARTITION|USING|WITH|WITHOUT|ON|TABLESPACE|SERVER|FOR|DEFAULT|\
    STRICT|ENGINE|CHARSET|CHARACTER|COLLATE|COMMENT|AUTO_INCREMENT|ROW_FORMAT|AS";

impl Reader {
    pub(super) fn create(&mut self, mut tokens: Tokens) -> Read {
        tokens.eat("OR REPLACE");
        if tokens.is("ALGORITHM|DEFINER|SQL")
            && let Some((_, rest)) = tokens.split_at("VIEW|TRIGGER|FUNCTION|PROCEDURE|EVENT")
        {
            tokens = rest;
        }
        while tokens.eat(MODIFIERS) {}
        if tokens.eat("TABLE") {
            self.create_table(tokens)
        } else if tokens.is("UNIQUE INDEX") || tokens.is("INDEX") {
            self.create_index(tokens)
        } else if tokens.eat("VIEW") || tokens.eat("FOREIGN TABLE") {
            self.create_view(tokens)
        } else if tokens.eat("VIRTUAL TABLE") {
            self.create_virtual_table(tokens)
        } else if tokens.eat("TRIGGER") {
            self.create_hook(tokens, "trigger", "ON")
        } else if tokens.eat("RULE") {
            self.create_hook(tokens, "rule", "TO")
        } else if tokens.eat("TYPE") {
            self.create_type(tokens)
        } else if tokens.eat("DOMAIN") {
            let name = self.new_name(&mut tokens)?;
            tokens.eat("AS");
            let rules = tokens.split_at("COLLATE|DEFAULT|CONSTRAINT|NOT|NULL|CHECK");
            let base = self.parse_type(rules.map_or(tokens, |(base, _)| base))?;
            self.apply(tokens, Change::CreateDomain { name, base });
            Ok(())
        } else if tokens.is("FUNCTION|PROCEDURE") || tokens.is("EVENT TRIGGER") {
            Ok(())
        } else if tokens.is(BYSTANDERS) || tokens.is("FOREIGN DATA") {
            skip(tokens)
        } else if tokens.eat("EVENT") {
            self.unknown(tokens, None, "a scheduled event", true);
            Ok(())
        } else {
            Err(tokens.expected("a kind of object, such as `TABLE`"))
        }
    }

    fn create_table(&mut self, mut tokens: Tokens) -> Read {
        let at = tokens;
        let is_optional = tokens.eat("IF NOT EXISTS");
        let table = self.new_name(&mut tokens)?;
        let exists = self.schema.tables.contains_key(&table);
        if is_optional && self.schema.has(&table, None) == Some(true) {
            return Ok(());
        }
        self.uncertainly(is_optional && exists, |reader| {
            reader.apply(
                at,
                Change::CreateTable {
                    table: table.clone(),
                    is_view: false,
                },
            );
            if exists && !is_optional {
                reader.unknown(
                    at,
                    Some(&table),
                    &format!("an earlier table named `{table}`"),
                    false,
                );
            }
            reader.fill_table(&table, tokens)
        })
    }

    fn fill_table(&mut self, table: &str, mut tokens: Tokens) -> Read {
        if tokens.eat("PARTITION OF") {
            let parent = self.name(&mut tokens)?;
            self.copy_columns(tokens, &parent, table);
            self.inherit(tokens, &parent, table);
            return skip(tokens);
        }
        if tokens.is("LIKE") {
            return self.table_element(table, tokens);
        }
        if tokens.is("OF") || tokens.has("AS") {
            self.unknown(
                tokens,
                Some(table),
                &format!("the columns of `{table}`"),
                false,
            );
            return skip(tokens);
        }
        let elements = tokens.parenthesized()?.items();
        if !tokens.is_empty() && !tokens.is(TABLE_OPTIONS) {
            return Err(tokens.expected("`;`"));
        }
        if let Some(mut rest) = tokens.after("INHERITS") {
            for mut parent in rest.parenthesized()?.items() {
                let parent = self.name(&mut parent)?;
                self.copy_columns(tokens, &parent, table);
                self.inherit(tokens, &parent, table);
            }
        }
        // A constraint can come before the columns that it is about.
        let (constraints, columns): (Vec<_>, Vec<_>) =
            elements.into_iter().partition(is_constraint);
        let ignores_keys = tokens.rest.iter().any(|it| is_word(it, "MyISAM|MEMORY"));
        for element in columns.into_iter().chain(constraints) {
            let is_ignored = ignores_keys && element.has("REFERENCES");
            self.uncertainly(is_ignored, |reader| reader.table_element(table, element))?;
        }
        skip(tokens)
    }

    fn table_element(&mut self, table: &str, mut tokens: Tokens) -> Read {
        if tokens.eat("LIKE") {
            let source = self.name(&mut tokens)?;
            self.copy_columns(tokens, &source, table);
            return Ok(());
        }
        self.add_element(table, tokens)
    }

    /// Without their rules, which are left as a gap.
    fn copy_columns(&mut self, at: Tokens, source: &str, table: &str) {
        let columns = self.schema.tables.get(source).map(|it| it.columns.clone());
        for column in columns.unwrap_or_default() {
            self.add_opaque_column(at, table, column.name);
        }
        self.unknown(
            at,
            Some(table),
            &format!("the rules that `{table}` takes from `{source}`"),
            false,
        );
    }

    fn add_opaque_column(&mut self, at: Tokens, table: &str, name: String) {
        let column = NewColumn {
            name,
            column_type: ColumnType::Unknown,
            is_not_null: false,
            default: Some(Default::Computed),
            is_generated: false,
        };
        self.apply(
            at,
            Change::AddColumn {
                table: table.to_owned(),
                column,
            },
        );
    }

    pub(super) fn inherit(&mut self, at: Tokens, parent: &str, child: &str) {
        let what = format!("that the rows of `{child}` are also rows of `{parent}`");
        self.unknown(at, Some(parent), &what, true);
        self.unknown(at, Some(child), &what, true);
    }

    /// Or another table whose rows are kept elsewhere.
    fn create_view(&mut self, mut tokens: Tokens) -> Read {
        tokens.eat("IF NOT EXISTS");
        let at = tokens;
        let table = self.new_name(&mut tokens)?;
        self.apply(
            at,
            Change::CreateTable {
                table: table.clone(),
                is_view: true,
            },
        );
        for name in view_columns(tokens) {
            self.add_opaque_column(at, &table, name);
        }
        skip(tokens)
    }

    /// SQLite's, for searching text.
    fn create_virtual_table(&mut self, mut tokens: Tokens) -> Read {
        tokens.eat("IF NOT EXISTS");
        let at = tokens;
        let table = self.new_name(&mut tokens)?;
        self.apply(
            at,
            Change::CreateTable {
                table: table.clone(),
                is_view: false,
            },
        );
        tokens.eat("USING");
        tokens.next();
        for mut argument in tokens
            .parenthesized()
            .map(|it| it.items())
            .unwrap_or_default()
        {
            let name = local_name(&mut argument).ok();
            if let Some(name) = name.filter(|_| !argument.eat_token(&Token::Eq)) {
                self.add_opaque_column(at, &table, name);
            }
        }
        skip(tokens)
    }

    fn create_hook(&mut self, mut tokens: Tokens, kind: &str, before_table: &str) -> Read {
        tokens.eat("IF NOT EXISTS");
        let at = tokens;
        let name = local_name(&mut tokens)?;
        let rest = tokens.after(before_table);
        let table = self.name(
            &mut rest.ok_or_else(|| tokens.expected(&format!("`{before_table}` and a table")))?,
        )?;
        self.unknown(at, Some(&table), &hook(kind, &name), true);
        Ok(())
    }

    fn create_type(&mut self, mut tokens: Tokens) -> Read {
        let name = self.new_name(&mut tokens)?;
        if tokens.eat("AS ENUM") {
            let values = tokens
                .parenthesized()?
                .items()
                .into_iter()
                .map(|mut it| text(&mut it));
            let values = values.collect::<Read<_>>()?;
            self.apply(tokens, Change::CreateEnum { name, values });
        }
        skip(tokens)
    }
}

pub(super) fn text(tokens: &mut Tokens) -> Read<String> {
    let at = *tokens;
    match tokens.next() {
        Some(Token::SingleQuotedString(text) | Token::EscapedStringLiteral(text)) => {
            Ok(text.clone())
        }
        _ => Err(at.expected("a string")),
    }
}

/// Those whose names are plain to see.
fn view_columns(mut tokens: Tokens) -> Vec<String> {
    if let Ok(list) = tokens.parenthesized() {
        return list
            .items()
            .into_iter()
            .filter_map(|mut it| local_name(&mut it).ok())
            .collect();
    }
    let query = tokens
        .after("AS")
        .map(|it| it.split_at("WITH NO DATA").map_or(it, |(query, _)| query));
    let Some(query) = query.and_then(|it| it.parse(|parser| parser.parse_query()).ok()) else {
        return Vec::new();
    };
    let mut body = &*query.body;
    while let SetExpr::SetOperation { left, .. } = body {
        body = left;
    }
    let name = |item: &SelectItem| match item {
        SelectItem::ExprWithAlias { alias, .. } => Some(names::folded(alias)),
        SelectItem::UnnamedExpr(expr) => match Scope::Open.operand(expr) {
            Operand::Column(column) => Some(column.name),
            _ => None,
        },
        _ => None,
    };
    body.as_select()
        .iter()
        .flat_map(|it| &it.projection)
        .filter_map(name)
        .collect()
}
