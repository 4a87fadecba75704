//! SQL that an application holds in strings, with binds in it.

use sqlparser::ast;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::operand::Scope;
use super::script;
use super::statement::{self, Statement};
use super::tokens::{Dialect, Tokens};
use crate::import::schema::{Condition, Operand};

/// What follows `WHERE`.
pub fn parse_condition(text: &str) -> Condition {
    let parse = |tokens: Vec<_>| {
        Tokens::new(&tokens, Dialect::Any)
            .parse(|it| it.parse_expr())
            .ok()
    };
    match tokenize(text).and_then(parse) {
        Some(expr) => Scope::Open.condition(&expr),
        None => Condition::Unknown {
            columns: Vec::new(),
        },
    }
}

/// What follows `SET`. Each operand is about the row as it was.
pub fn parse_assignments(text: &str) -> Option<Vec<(String, Operand)>> {
    let tokens = tokenize(text)?;
    let items = Tokens::new(&tokens, Dialect::Any).items();
    let parsed: Option<Vec<_>> = items.into_iter().map(assignment).collect();
    statement::assignments(&parsed?, &Scope::Open)
}

/// A value that can't be parsed is unknown if it is one call or one pair of parentheses.
/// Anything after those might write more, or fewer rows.
fn assignment(mut item: Tokens) -> Option<ast::Assignment> {
    let whole = item.parse(|parser| parser.parse_assignment());
    whole.ok().or_else(|| {
        let target = ast::AssignmentTarget::ColumnName(item.name().ok()?);
        let value = ast::Expr::value(ast::Value::Placeholder("?".to_owned()));
        let is_enclosed = item.eat_token(&Token::Eq)
            && (item.parenthesized().is_ok()
                || item.name().is_ok() && item.parenthesized().is_ok());
        (is_enclosed && item.is_empty()).then_some(ast::Assignment { target, value })
    })
}

pub fn parse_statements(text: &str, reading_functions: &[String]) -> Option<Vec<Statement>> {
    let tokens = tokenize(text)?;
    let statements = script::statements(&tokens, Dialect::Any).ok()?;
    statements
        .into_iter()
        .map(|it| statement::read(it, reading_functions))
        .collect()
}

/// Numbers each `?` as `$n`. One inside quotes counts too, and leaves what is quoted unknown.
fn tokenize(text: &str) -> Option<Vec<TokenWithSpan>> {
    // Databases disagree on whether this ends a string.
    if text.contains("\\'") {
        return None;
    }
    let mut tokens = script::tokenize(text, Dialect::Any).ok()?;
    let mut count = 0;
    for TokenWithSpan { token, .. } in &mut tokens {
        let text = token.to_string();
        let marks = text.matches('?').count();
        count += marks;
        let is_format = matches!(token, Token::SingleQuotedString(_))
            && (text.contains("%s") || text.contains("%d"));
        if text == "?" {
            *token = Token::Placeholder(format!("${count}"));
        } else if (marks > 0 && !matches!(token, Token::Whitespace(_))) || is_format {
            *token = Token::Placeholder("?".to_owned());
        }
    }
    Some(script::without_space(tokens))
}
