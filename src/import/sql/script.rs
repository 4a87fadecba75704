//! Cuts a text into tokens, and those into statements.

use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

use super::SqlError;
use super::tokens::{Dialect, Tokens, is_word};

const PSQL_COMMANDS: &str = "restrict unrestrict connect c set echo qecho warn copy cd if elif i ir include include_relative";

/// With white space and comments.
pub fn tokenize(text: &str, dialect: Dialect) -> Result<Vec<TokenWithSpan>, SqlError> {
    let text = match dialect {
        Dialect::MySql => with_semicolons(text),
        Dialect::PostgreSql => without_psql_arguments(text),
        Dialect::Sqlite | Dialect::Any => text.to_owned(),
    };
    let tokens = Tokenizer::new(dialect.rules(), &text).tokenize_with_location();
    tokens.map_err(|error| SqlError::at(error.location, error.message.to_lowercase()))
}

pub fn without_space(mut tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
    tokens.retain(|it| !matches!(it.token, Token::Whitespace(_) | Token::CopyData { .. }));
    tokens
}

/// They are not SQL, and need not be made of its tokens: the key of `\restrict` is random.
fn without_psql_arguments(text: &str) -> String {
    let lines = text.lines().map(|line| match line.split_once(' ') {
        Some((word, _))
            if PSQL_COMMANDS
                .split(' ')
                .any(|it| word.strip_prefix('\\') == Some(it)) =>
        {
            word
        }
        _ => line,
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// Undoes the MySQL client's `DELIMITER`.
fn with_semicolons(text: &str) -> String {
    let mut delimiter = ";";
    let lines = text.lines().map(|line| match line.trim().split_once(' ') {
        Some((word, new)) if word.eq_ignore_ascii_case("DELIMITER") && new.trim().len() <= 3 => {
            delimiter = new.trim();
            "\n".to_owned()
        }
        _ => match line.trim_end().strip_suffix(delimiter) {
            Some(line) => format!("{line};\n"),
            None => format!("{line}\n"),
        },
    });
    lines.collect()
}

/// Each without its semicolon. A meta-command of psql is a statement that starts with `\`.
pub fn statements(tokens: &[TokenWithSpan], dialect: Dialect) -> Result<Vec<Tokens<'_>>, SqlError> {
    let mut statements = Vec::new();
    let mut rest = tokens;
    while let Some(first) = rest.first() {
        let length = match first.token {
            Token::SemiColon => {
                rest = &rest[1..];
                continue;
            }
            Token::Backslash => {
                let line = first.span.start.line;
                rest.iter()
                    .take_while(|it| it.span.start.line == line)
                    .count()
            }
            _ => length(Tokens::new(rest, dialect))?,
        };
        let (statement, after) = rest.split_at(length);
        statements.push(Tokens::new(statement, dialect));
        rest = after;
    }
    Ok(statements)
}

/// Of the first statement. Rules and routines have semicolons of their own.
fn length(tokens: Tokens) -> Result<usize, SqlError> {
    let is_end = |it: &TokenWithSpan| it.token == Token::SemiColon;
    let plain = tokens.rest.iter().take_while(|it| !is_end(it)).count();
    let head = (tokens.rest[..plain].iter()).find(|it| {
        is_word(
            it,
            "TRIGGER|FUNCTION|PROCEDURE|EVENT|RULE|TABLE|INDEX|VIEW|TYPE",
        )
    });
    let has_body = |it| is_word(it, "TRIGGER|FUNCTION|PROCEDURE|EVENT|RULE");
    if !tokens.is("CREATE") || !head.is_some_and(has_body) {
        return Ok(plain);
    }
    let (mut parentheses, mut blocks) = (0_usize, 0_usize);
    let mut rest = tokens;
    while let Some(first) = rest.rest.first() {
        if is_end(first) && parentheses + blocks == 0 {
            break;
        }
        if rest.eat("END IF|LOOP|WHILE|REPEAT") {
            continue;
        }
        if parentheses == 0 && (rest.eat("END CASE") || rest.eat("END")) {
            blocks = blocks.saturating_sub(1);
        } else if parentheses == 0 && rest.eat("BEGIN|CASE") {
            blocks += 1;
        } else {
            match rest.next() {
                Some(Token::LParen) => parentheses += 1,
                Some(Token::RParen) => parentheses = parentheses.saturating_sub(1),
                // What follows is a column, as in `new.end`.
                Some(Token::Period) => drop(rest.next()),
                _ => {}
            }
        }
    }
    if parentheses + blocks > 0 {
        return Err(SqlError::at(
            tokens.start(),
            "this statement has no end".to_owned(),
        ));
    }
    Ok(tokens.rest.len() - rest.rest.len())
}
