//! `CREATE INDEX`, and the keys of an index.

use std::ops::ControlFlow;

use sqlparser::ast::{
    BinaryOperator, Expr, FunctionArguments, IndexColumn, Value, visit_expressions,
};

use super::{Read, Reader, local_name, skip};
use crate::import::schema::{Change, ConstraintKind, IndexKey, Name, NewIndex};
use crate::import::sql::names;
use crate::import::sql::operand::{Scope, bare};
use crate::import::sql::tokens::{Dialect, Tokens};

/// Functions that give NULL only if an argument is NULL.
const TOTAL: &str = "abs btrim coalesce date_trunc greatest ifnull least left length lower ltrim md5 \
    regexp_replace replace right rtrim sha256 substr timezone unaccent upper";

impl Reader {
    pub(super) fn create_index(&mut self, mut tokens: Tokens) -> Read {
        let at = tokens;
        let is_unique = tokens.eat("UNIQUE");
        tokens.eat("INDEX");
        tokens.eat("CONCURRENTLY");
        let is_optional = tokens.eat("IF NOT EXISTS");
        let name = if tokens.is("ON") {
            None
        } else {
            Some(local_name(&mut tokens)?)
        };
        let mut tokens = tokens.after("ON").ok_or_else(|| tokens.expected("`ON`"))?;
        tokens.eat("ONLY");
        let table = self.name(&mut tokens)?;
        if tokens.eat("USING") {
            tokens.next();
        }
        let keys = tokens.parenthesized()?.items();
        skip(tokens)?;
        if is_optional
            && name.as_ref().is_some_and(|name| {
                self.schema
                    .has_constraint(Some(ConstraintKind::Index), name)
            })
        {
            return Ok(());
        }
        let mut index = NewIndex {
            name: usual(name, tokens),
            is_unique,
            nulls_not_distinct: tokens.has("NULLS NOT DISTINCT"),
            ..NewIndex::default()
        };
        let parsed = keys
            .iter()
            .map(|key| key.parse(|parser| parser.parse_create_index_expr()));
        let keys = match parsed.collect::<Read<Vec<_>>>() {
            Ok(keys) => Some(keys),
            Err(error) if is_unique && !self.is_dump => return Err(error),
            Err(_) => None,
        };
        if let Some(condition) = tokens.after("WHERE").filter(|_| is_unique) {
            index.condition = Some(Scope::Open.condition(&self.expression(condition)?));
        }
        self.add_index(at, &table, keys.as_deref(), index);
        Ok(())
    }

    /// One whose keys can't be told is kept as a plain index, for its name, and is a gap.
    pub(super) fn add_index(
        &mut self,
        at: Tokens,
        table: &str,
        keys: Option<&[IndexColumn]>,
        mut index: NewIndex,
    ) {
        let keys: Option<Vec<IndexKey>> =
            keys.and_then(|keys| keys.iter().map(|it| key(&it.column.expr)).collect());
        if keys.is_none() && std::mem::take(&mut index.is_unique) {
            let name = index
                .name
                .name
                .as_ref()
                .map(|name| format!(" `{name}`"))
                .unwrap_or_default();
            let what = format!("the unique index{name}, on an expression that may be NULL");
            self.unknown(at, Some(table), &what, false);
        }
        index.keys.extend(keys.unwrap_or_default());
        self.apply(
            at,
            Change::AddIndex {
                table: table.to_owned(),
                index,
            },
        );
    }
}

/// Only PostgreSQL's way of naming is followed.
pub(super) fn usual(name: Option<String>, at: Tokens) -> Name {
    Name {
        is_name_guessed: name.is_none() && at.dialect != Dialect::PostgreSql,
        name,
    }
}

pub(super) fn key(expr: &Expr) -> Option<IndexKey> {
    match bare(expr) {
        Expr::Identifier(name) => Some(IndexKey::Column(names::folded(name))),
        // MySQL's index on a prefix, `name(10)`.
        Expr::Function(function)
            if matches!(&function.args, FunctionArguments::List(list)
                if list.to_string().parse::<u32>().is_ok()) =>
        {
            Some(IndexKey::Expression {
                columns: vec![names::last(&function.name)?],
            })
        }
        // SQLite reads a string here as a name.
        Expr::Value(value) if matches!(value.value, Value::SingleQuotedString(_)) => None,
        _ => {
            let check = |part: &Expr| {
                if is_total(part) {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            };
            let columns = Scope::Open
                .columns(expr)
                .into_iter()
                .map(|it| it.name)
                .collect();
            visit_expressions(expr, check)
                .is_continue()
                .then_some(IndexKey::Expression { columns })
        }
    }
}

fn is_total(expr: &Expr) -> bool {
    match expr {
        Expr::Value(value) => value.value != Value::Null,
        Expr::Function(function) => {
            let name = names::object(&function.name);
            TOTAL.split(' ').any(|it| it == name)
        }
        Expr::BinaryOp { op, .. } => matches!(
            op,
            BinaryOperator::StringConcat | BinaryOperator::Plus | BinaryOperator::Minus
        ),
        Expr::Identifier(_)
        | Expr::Nested(_)
        | Expr::Cast { .. }
        | Expr::Collate { .. }
        | Expr::Trim { .. }
        | Expr::UnaryOp { .. }
        | Expr::IsNull(_)
        | Expr::IsNotNull(_) => true,
        _ => false,
    }
}
