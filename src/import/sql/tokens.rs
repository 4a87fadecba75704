//! A run of tokens, which can be told by its first words, cut up, and handed to the parser.
//!
//! The parser knows the parts of statements that matter here, but not every statement and option
//! that a dump holds. So it gets one column, constraint or expression at a time.

use sqlparser::ast::ObjectName;
use sqlparser::dialect::{self, GenericDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token, TokenWithSpan};

use super::SqlError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    PostgreSql,
    MySql,
    Sqlite,
    /// Most of each.
    Any,
}

impl Dialect {
    pub fn rules(self) -> &'static dyn dialect::Dialect {
        match self {
            Self::PostgreSql => &PostgreSqlDialect {},
            Self::MySql => &MySqlDialect {},
            Self::Sqlite => &SQLiteDialect {},
            Self::Any => &GenericDialect {},
        }
    }
}

/// Without white space.
#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    pub rest: &'a [TokenWithSpan],
    /// Where the last of them ends.
    end: Location,
    pub dialect: Dialect,
}

/// Whether the token is one of the unquoted words, which `|` separates.
pub fn is_word(token: &TokenWithSpan, words: &str) -> bool {
    matches!(&token.token, Token::Word(word) if word.quote_style.is_none()
        && words.split('|').any(|it| it.eq_ignore_ascii_case(&word.value)))
}

impl<'a> Tokens<'a> {
    pub fn new(rest: &'a [TokenWithSpan], dialect: Dialect) -> Self {
        let end = rest.last().map_or(Location::new(1, 1), |it| it.span.end);
        Self { rest, end, dialect }
    }

    fn part(&self, rest: &'a [TokenWithSpan]) -> Self {
        let end = rest.last().map_or(self.start(), |it| it.span.end);
        Self { rest, end, ..*self }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn start(&self) -> Location {
        self.rest.first().map_or(self.end, |it| it.span.start)
    }

    pub fn next(&mut self) -> Option<&'a Token> {
        self.rest.split_off_first().map(|it| &it.token)
    }

    /// Whether they begin with the phrase, such as `DROP TABLE|VIEW`.
    pub fn is(&self, phrase: &str) -> bool {
        let mut tokens = self.rest.iter();
        (phrase.split(' ')).all(|words| tokens.next().is_some_and(|it| is_word(it, words)))
    }

    /// Passes the phrase, if they begin with it.
    pub fn eat(&mut self, phrase: &str) -> bool {
        let is_there = self.is(phrase);
        if is_there {
            self.rest = &self.rest[phrase.split(' ').count()..];
        }
        is_there
    }

    pub fn eat_token(&mut self, token: &Token) -> bool {
        self.rest.first().is_some_and(|it| it.token == *token) && self.next().is_some()
    }

    /// The positions of the tokens that no brackets enclose, among them the outer brackets.
    fn outer(&self) -> impl Iterator<Item = usize> + use<'a> {
        let mut depth = 0_usize;
        self.rest
            .iter()
            .enumerate()
            .filter_map(move |(position, it)| {
                if matches!(it.token, Token::RParen | Token::RBracket) {
                    depth = depth.saturating_sub(1);
                }
                let is_outer = depth == 0;
                depth += usize::from(matches!(it.token, Token::LParen | Token::LBracket));
                is_outer.then_some(position)
            })
    }

    /// What comes before the phrase, outside brackets, and the rest from the phrase on.
    pub fn split_at(&self, phrase: &str) -> Option<(Self, Self)> {
        self.outer().find_map(|position| {
            let (before, from) = self.rest.split_at(position);
            Some((self.part(before), self.part(from))).filter(|(_, from)| from.is(phrase))
        })
    }

    /// What follows the phrase, outside brackets.
    pub fn after(&self, phrase: &str) -> Option<Self> {
        let (_, mut rest) = self.split_at(phrase)?;
        rest.eat(phrase).then_some(rest)
    }

    pub fn has(&self, phrase: &str) -> bool {
        self.split_at(phrase).is_some()
    }

    /// The parts between the commas that are outside brackets.
    pub fn items(&self) -> Vec<Self> {
        if self.is_empty() {
            return Vec::new();
        }
        let commas = self
            .outer()
            .filter(|&it| self.rest[it].token == Token::Comma);
        let mut start = 0;
        let item = |end| {
            let mut item = self.part(&self.rest[start..end]);
            item.end = self
                .rest
                .get(end)
                .map_or(self.end, |comma| comma.span.start);
            start = end + 1;
            item
        };
        commas.chain([self.rest.len()]).map(item).collect()
    }

    /// Passes a pair of parentheses, and gives what is inside.
    pub fn parenthesized(&mut self) -> Result<Self, SqlError> {
        if self.rest.first().is_none_or(|it| it.token != Token::LParen) {
            return Err(self.expected("`(`"));
        }
        let Some(close) = self.outer().nth(1) else {
            return Err(SqlError::at(
                self.start(),
                "this `(` is not closed".to_owned(),
            ));
        };
        let inside = self.part(&self.rest[1..close]);
        self.rest = &self.rest[close + 1..];
        Ok(inside)
    }

    pub fn name(&mut self) -> Result<ObjectName, SqlError> {
        let length = (self.rest.iter().skip(1).step_by(2))
            .take_while(|it| it.token == Token::Period)
            .count();
        let (name, rest) = self.rest.split_at(self.rest.len().min(2 * length + 1));
        let name = self
            .part(name)
            .parse(|parser| parser.parse_object_name(false));
        let name = name.map_err(|_| self.expected("a name"))?;
        self.rest = rest;
        Ok(name)
    }

    pub fn expected(&self, what: &str) -> SqlError {
        let found = match self.rest.first() {
            Some(token) => format!("`{token}`"),
            None => "nothing more".to_owned(),
        };
        SqlError::at(self.start(), format!("expected {what}, found {found}"))
    }

    /// Parses all of them.
    pub fn parse<T>(
        &self,
        read: impl Fn(&mut Parser) -> Result<T, ParserError>,
    ) -> Result<T, SqlError> {
        let attempt = |dialect: Dialect| {
            let parser = Parser::new(dialect.rules());
            let mut parser = parser.with_tokens_with_locations(self.rest.to_vec());
            let value = read(&mut parser).map_err(|error| self.locate(error))?;
            match parser.peek_token() {
                TokenWithSpan {
                    token: Token::EOF, ..
                } => Ok(value),
                extra => Err(SqlError::at(
                    extra.span.start,
                    format!("unexpected `{extra}`"),
                )),
            }
        };
        attempt(self.dialect).or_else(|error| {
            let others = [Dialect::Any, Dialect::PostgreSql, Dialect::MySql];
            let mut others = others.into_iter().filter(|it| *it != self.dialect);
            others.find_map(|it| attempt(it).ok()).ok_or(error)
        })
    }

    /// The parser has the position only in the text of its message.
    fn locate(&self, error: ParserError) -> SqlError {
        let (ParserError::ParserError(text) | ParserError::TokenizerError(text)) = error else {
            return SqlError::at(self.start(), "this is nested too deeply".to_owned());
        };
        let located = text
            .rsplit_once(" at Line: ")
            .and_then(|(message, position)| {
                let (line, column) = position.split_once(", Column: ")?;
                Some((
                    message,
                    Location::new(line.parse().ok()?, column.parse().ok()?),
                ))
            });
        let (message, location) = located.unwrap_or((&text, self.end));
        let message = message.replacen("Expected: ", "expected ", 1);
        let message = match message.rsplit_once(", found: ") {
            Some((expected, "EOF")) => format!("{expected}, found nothing more"),
            Some((expected, found)) => format!("{expected}, found `{found}`"),
            None => message,
        };
        SqlError::at(location, message)
    }
}
