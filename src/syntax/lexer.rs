//! Splits a scalar into words and symbols, each with its place in the file.

use super::names::is_word_char;
use super::reader::Dialect;
use super::scalar::Scalar;
use crate::source::{Problem, Span};

/// Each symbol, ahead of any that it starts with, and its right spelling if it is borrowed from
/// another language.
const SYMBOLS: [(&str, Option<&str>); 30] = [
    ("<=>", Some("iff")),
    ("<->", Some("iff")),
    ("==>", Some("implies")),
    ("===", Some("==")),
    ("!==", Some("!=")),
    ("&&", Some("and")),
    ("||", Some("or")),
    ("=>", Some("implies")),
    ("->", Some("implies")),
    ("<>", Some("!=")),
    (":=", Some("=")),
    ("&.", Some(".")),
    ("==", None),
    ("!=", None),
    ("<=", None),
    (">=", None),
    ("+=", None),
    ("-=", None),
    ("!", Some("not")),
    ("=", None),
    ("<", None),
    (">", None),
    ("+", None),
    ("-", None),
    ("&", None),
    ("|", None),
    (".", None),
    ("^", None),
    ("(", None),
    (")", None),
];

/// A word, a symbol, or any other one character. The last token is empty.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// Reports each borrowed spelling, and goes on as though it were the right one.
pub fn tokens<'a>(
    scalar: &'a Scalar,
    source: &str,
    dialect: Dialect,
    problems: &mut Vec<Problem>,
) -> Vec<Token<'a>> {
    let mut spans = scalar.visible_spans(source).into_iter();
    let mut tokens: Vec<Token<'a>> = Vec::new();
    let mut rest = scalar.text.trim_start();
    while let Some(first) = rest.chars().next() {
        let symbol = || SYMBOLS.iter().find(|(text, _)| rest.starts_with(text));
        let (length, respelt) = if is_word_char(first) {
            (name_length(rest, dialect), None)
        } else {
            symbol().map_or((first.len_utf8(), None), |&(text, right)| {
                (text.len(), right)
            })
        };
        let (written, after) = rest.split_at(length);
        let own = spans.by_ref().take(written.chars().count());
        let span = own.reduce(Span::to).unwrap_or(scalar.span);
        if let Some(right) = respelt {
            problems.push(misspelt(span, written, right));
        }
        let text = respelt.unwrap_or(written);
        tokens.push(Token { text, span });
        rest = after.trim_start();
    }
    let last = tokens.last().map_or(scalar.span, |last| last.span);
    let span = Span {
        start: last.end,
        ..last
    };
    tokens.push(Token { text: "", span });
    tokens
}

/// In Ruby, `Rooms::Direct` and `administrator?` are each one name.
fn name_length(text: &str, dialect: Dialect) -> usize {
    let mut rest = text.trim_start_matches(is_word_char);
    if dialect == Dialect::Application {
        while let Some(inner) = (rest.strip_prefix("::")).filter(|it| it.starts_with(is_word_char))
        {
            rest = inner.trim_start_matches(is_word_char);
        }
        rest = rest.strip_prefix('?').unwrap_or(rest);
    }
    text.len() - rest.len()
}

pub fn misspelt(span: Span, written: &str, right: &str) -> Problem {
    Problem::new(span, format!("`{written}` is not an operator here"))
        .help(format!("write `{right}`"))
}
