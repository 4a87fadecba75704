//! The columns, literals and binds of an expression.

use std::ops::ControlFlow;

use sqlparser::ast::{
    DataType, Expr, Ident, TableFactor, TableWithJoins, UnaryOperator, Value, visit_expressions,
};

use super::names;
use crate::import::schema::{Bind, ColumnKind, ColumnRef, Literal, Operand, builtin_kind};

/// Values that are written like columns.
const KEYWORDS: &str = "default current_date current_time current_timestamp current_user \
    current_role current_schema session_user localtime localtimestamp user";

/// The tables that a column can be qualified by.
pub enum Scope {
    /// Any.
    Open,
    Table {
        name: String,
        alias: Option<String>,
    },
}

impl Scope {
    /// `None` for a join, or anything else that is not just a table.
    pub fn of(from: &TableWithJoins) -> Option<Self> {
        match &from.relation {
            TableFactor::Table {
                name,
                alias,
                args: None,
                sample: None,
                partitions,
                ..
            } if from.joins.is_empty()
                && partitions.is_empty()
                && alias.iter().all(|alias| alias.columns.is_empty()) =>
            {
                Some(Self::Table {
                    name: names::object(name),
                    alias: alias.as_ref().map(|alias| names::folded(&alias.name)),
                })
            }
            _ => None,
        }
    }

    pub fn table(&self) -> Option<&String> {
        match self {
            Self::Open => None,
            Self::Table { name, .. } => Some(name),
        }
    }

    pub fn operand(&self, expr: &Expr) -> Operand {
        match expr {
            Expr::Nested(inner) => self.operand(inner),
            Expr::Identifier(name) => self.column(std::slice::from_ref(name)),
            Expr::CompoundIdentifier(parts) => self.column(parts),
            Expr::Value(value) => value_of(&value.value),
            Expr::Cast {
                expr, data_type, ..
            } => cast(self.operand(expr), data_type),
            Expr::UnaryOp {
                op: UnaryOperator::Minus,
                expr,
            } => match self.operand(expr) {
                Operand::Literal(Literal::Int(number)) => {
                    Operand::Literal(number.checked_neg().map_or(Literal::Other, Literal::Int))
                }
                _ => Operand::Unknown,
            },
            _ => Operand::Unknown,
        }
    }

    fn column(&self, parts: &[Ident]) -> Operand {
        let Some((last, qualifier)) = parts.split_last() else {
            return Operand::Unknown;
        };
        let name = names::folded(last);
        let table = if qualifier.is_empty() {
            let is_keyword = KEYWORDS.split(' ').any(|it| it == name) || name.starts_with('@');
            if is_keyword && last.quote_style.is_none() {
                return Operand::Unknown;
            }
            None
        } else {
            let written = names::qualified(qualifier);
            match self {
                Self::Open => Some(written),
                Self::Table { name, alias } if written == *alias.as_ref().unwrap_or(name) => {
                    Some(name.clone())
                }
                Self::Table { .. } => return Operand::Unknown,
            }
        };
        Operand::Column(ColumnRef { table, name })
    }

    /// Those that the expression mentions, each once.
    pub fn columns(&self, expr: &Expr) -> Vec<ColumnRef> {
        let mut columns = Vec::new();
        let _ = visit_expressions(expr, |part| {
            if matches!(part, Expr::Identifier(_) | Expr::CompoundIdentifier(_))
                && let Operand::Column(column) = self.operand(part)
                && !columns.contains(&column)
            {
                columns.push(column);
            }
            ControlFlow::<()>::Continue(())
        });
        columns
    }
}

pub fn bare(mut expr: &Expr) -> &Expr {
    while let Expr::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

fn value_of(value: &Value) -> Operand {
    Operand::Literal(match value {
        Value::Null => Literal::Null,
        Value::Boolean(truth) => Literal::Bool(*truth),
        Value::Number(digits, _) => digits.parse().map_or(Literal::Other, Literal::Int),
        // Databases disagree on what a backslash means.
        Value::SingleQuotedString(text) if text.contains('\\') => Literal::Other,
        Value::SingleQuotedString(text) | Value::EscapedStringLiteral(text) => {
            Literal::Text(text.clone())
        }
        Value::Placeholder(text) => return bind(text).map_or(Operand::Unknown, Operand::Bind),
        _ => Literal::Other,
    })
}

fn bind(text: &str) -> Option<Bind> {
    match text.split_at_checked(1)? {
        ("$", number) => Some(Bind::Position(
            number.parse::<usize>().ok()?.checked_sub(1)?,
        )),
        (":", name) => Some(Bind::Name(name.to_owned())),
        _ => None,
    }
}

/// Sees through a cast only if it keeps different values apart.
fn cast(operand: Operand, to: &DataType) -> Operand {
    let spelling = to.to_string();
    let kind = builtin_kind(&spelling);
    let is_text = matches!(
        to,
        DataType::Text | DataType::Varchar(None) | DataType::CharacterVarying(None)
    );
    let Operand::Literal(literal) = operand else {
        let is_key = matches!(operand, Operand::Bind(_))
            && matches!(kind, ColumnKind::Integer | ColumnKind::Uuid);
        return if is_text || is_key {
            operand
        } else {
            Operand::Unknown
        };
    };
    Operand::Literal(match (literal, kind) {
        (Literal::Null, _) => Literal::Null,
        (literal, ColumnKind::Boolean) => literal.truth().map_or(Literal::Other, Literal::Bool),
        (Literal::Int(number), ColumnKind::Integer | ColumnKind::Number) => Literal::Int(number),
        (Literal::Text(text), ColumnKind::Integer | ColumnKind::Number) => {
            text.parse().map_or(Literal::Other, Literal::Int)
        }
        // An enum, most likely.
        (Literal::Text(text), ColumnKind::Text | ColumnKind::Other)
            if is_text || matches!(to, DataType::Custom(..)) =>
        {
            Literal::Text(text)
        }
        _ => Literal::Other,
    })
}
