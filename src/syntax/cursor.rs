//! A position in the tokens of one scalar, and the errors for finding the wrong one there.

use super::ast::Name;
use super::lexer::{self, Token};
use super::names::{self, Role};
use super::reader::Dialect;
use super::scalar::{Cut, Scalar};
use super::yaml::COMMA_HELP;
use crate::source::{Problem, Span};

pub type Parse<T> = Result<T, Problem>;

pub struct Parser<'a> {
    /// Never empty, and `at` never passes the last.
    tokens: Vec<Token<'a>>,
    at: usize,
    cut: Option<Cut>,
    pub depth: usize,
    problems: &'a mut Vec<Problem>,
}

impl<'a> Parser<'a> {
    pub fn new(
        scalar: &'a Scalar,
        source: &str,
        dialect: Dialect,
        problems: &'a mut Vec<Problem>,
    ) -> Self {
        Self {
            tokens: lexer::tokens(scalar, source, dialect, problems),
            at: 0,
            cut: scalar.cut,
            depth: 0,
            problems,
        }
    }

    /// Parses all that is left, or reports why not.
    pub fn finish<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parse<T>) -> Option<T> {
        let parsed = parse(self).and_then(|parsed| match (self.peek(), self.cut) {
            ("", Some(Cut::Hash(hash))) => Err(lost_tail(hash)),
            ("", _) => Ok(parsed),
            _ => Err(self.expected("an operator or the end")),
        });
        parsed.map_err(|problem| self.report(problem)).ok()
    }

    pub fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    pub fn peek(&self) -> &'a str {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> &'a str {
        let token = self.tokens.get(self.at + ahead);
        token.map_or("", |token| token.text)
    }

    pub fn span(&self) -> Span {
        self.tokens[self.at].span
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    pub fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        if found {
            self.advance();
        }
        found
    }

    /// Takes a word that is special only before `(`, and the `(`.
    pub fn eat_call(&mut self, word: &str) -> bool {
        self.peek_at(1) == "(" && self.eat(word) && self.eat("(")
    }

    pub fn expect(&mut self, text: &str) -> Parse<()> {
        if self.eat(text) {
            return Ok(());
        }
        Err(self.expected(&format!("`{text}`")))
    }

    pub fn word(&mut self, what: &str) -> Parse<Name> {
        if !self.peek().starts_with(names::is_word_char) {
            return Err(self.expected(what));
        }
        let name = Name::new(self.peek(), self.span());
        self.advance();
        Ok(name)
    }

    /// The name of a new variable.
    pub fn variable(&mut self) -> Parse<Name> {
        let name = self.word("a variable's name")?;
        names::objection(&name, Role::Variable).map_or(Ok(name), Err)
    }

    pub fn expected(&self, what: &str) -> Problem {
        let found = self.peek();
        let message = match found {
            "" => format!("expected {what}, found nothing"),
            _ => format!("expected {what}, found `{found}`"),
        };
        let help = match (found, self.cut) {
            ("", Some(Cut::Comma)) => COMMA_HELP,
            ("", Some(Cut::Comment | Cut::Hash(_))) => {
                "YAML reads ` #` as the start of a comment; for a size, write `count(S)`"
            }
            ("#", _) => "a comment can't be inside quotes or a block; for a size, write `count(S)`",
            ("\"" | "'", _) => "there are no strings: use an enum value, or a `value` parameter",
            ("<" | "<=" | ">" | ">=", _) => "only a count is ordered, as in `count(S) >= 2`",
            ("[" | "{", _) => {
                "for an empty set, write `none(Post)` or `none(value)`; for several members, `a + b`"
            }
            ("*", _) => "for zero or more steps, write `S + S.^field`",
            ("(", _) => "the functions are `count`, `filter`, `none`, `stale`, `old` and `entry`",
            ("subset", _) => "`S in T` says that `S` is a subset of `T`",
            _ => {
                let operators = ["and", "or", "implies", "iff", "in"];
                let slip = names::is_word(found) && !operators.contains(&found);
                let help = names::did_you_mean(found, operators).filter(|_| slip);
                return Problem::new(self.span(), message).maybe_help(help);
            }
        };
        Problem::new(self.span(), message).help(help)
    }
}

pub fn lost_tail(hash: Span) -> Problem {
    Problem::new(hash, "YAML drops the text from this `#` on")
        .help("for a comment, put a space after the `#`; for text, put quotes round the whole")
}
