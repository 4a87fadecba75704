//! Takes YAML nodes as the shapes that a spec needs, and reports those that are something else.

use rustc_hash::FxHashSet;

use super::ast::{Claim, CodeLine, Expr, Name};
use super::cursor::{Parse, Parser, lost_tail};
use super::names::{self, Role};
use super::scalar::{Cut, Scalar};
use super::yaml::{NO_BREAK_HELP, NO_BREAK_SPACE, Node, Value};
use crate::source::{Problem, Span};

const CLAIM_KEYS: [&str; 2] = ["that", "at"];

/// What a file is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Spec,
    /// The rules of a Rails application: a spec with Ruby's names and a few settings, which may be empty.
    Application,
}

pub struct Reader<'a> {
    pub dialect: Dialect,
    pub source: &'a str,
    pub problems: &'a mut Vec<Problem>,
    /// The stretches of the file that have an `at`.
    pub origins: Vec<(Span, CodeLine)>,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a str, problems: &'a mut Vec<Problem>) -> Self {
        Self {
            dialect: Dialect::Spec,
            source,
            problems,
            origins: Vec::new(),
        }
    }
}

/// A key and its value.
pub struct Entry<'n> {
    pub key: Name,
    pub value: &'n Node,
}

impl Entry<'_> {
    pub fn span(&self) -> Span {
        self.key.span.to(self.value.span)
    }
}

/// A mapping whose keys the language fixes.
#[derive(Default)]
pub struct Record<'n> {
    entries: Vec<Entry<'n>>,
    /// Whether something was left out of it, with an error.
    pub incomplete: bool,
}

impl<'n> Record<'n> {
    pub fn entry(&self, key: &str) -> Option<&Entry<'n>> {
        self.entries.iter().find(|entry| entry.key.text == key)
    }

    pub fn get(&self, key: &str) -> Option<&'n Node> {
        self.entry(key).map(|entry| entry.value)
    }
}

impl Reader<'_> {
    pub fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    pub fn mismatch(&mut self, node: &Node, expected: &str) {
        let found = match &node.value {
            Value::Scalar(scalar) if scalar.text.is_empty() => "nothing".to_owned(),
            Value::Scalar(scalar) => format!("`{}`", scalar.text.lines().next().unwrap_or("")),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a mapping".to_owned(),
            Value::Invalid => return,
        };
        let message = format!("expected {expected}, found {found}");
        let pasted = node
            .scalar()
            .filter(|scalar| scalar.text.contains(NO_BREAK_SPACE));
        let help = pasted.map(|_| NO_BREAK_HELP.to_owned());
        self.report(Problem::new(node.span, message).maybe_help(help));
    }

    /// The items of a list. A missing or empty node has none.
    pub fn list<'n>(&mut self, node: Option<&'n Node>, what: &str) -> &'n [Node] {
        let Some(node) = node else { return &[] };
        match &node.value {
            Value::List(items) => return items,
            Value::Scalar(scalar) if scalar.is_null() => {}
            _ => self.mismatch(node, &format!("a list of {what}")),
        }
        &[]
    }

    /// The entries of a mapping. A missing or empty node has none.
    pub fn entries<'n>(&mut self, node: Option<&'n Node>, what: &str) -> Vec<Entry<'n>> {
        let Some(node) = node else { return Vec::new() };
        let Value::Map(pairs) = &node.value else {
            if !holds_entries(Some(node)) {
                self.mismatch(node, &format!("a mapping of {what}"));
            }
            return Vec::new();
        };
        let mut seen = FxHashSet::default();
        let mut entries = Vec::new();
        for (key, value) in pairs.iter() {
            let Some(key) = self.text(key, "a name") else {
                continue;
            };
            if seen.insert(key.text.clone()) {
                entries.push(Entry { key, value });
            } else {
                let message = format!("`{}` is given twice", key.text);
                self.report(Problem::new(key.span, message));
            }
        }
        entries
    }

    pub fn record<'n>(&mut self, node: &'n Node, what: &str, keys: &[&str]) -> Record<'n> {
        let entries = self.entries(Some(node), &names::listed(keys.iter().copied()));
        let mut record = self.known_keys(entries, what, keys);
        record.incomplete |= !holds_entries(Some(node));
        record
    }

    /// Reports each unknown key, and reads a misspelt one as the key that it is near.
    pub fn known_keys<'n>(&mut self, all: Vec<Entry<'n>>, what: &str, keys: &[&str]) -> Record<'n> {
        let known = |entry: &Entry<'_>| keys.contains(&entry.key.text.as_str());
        let (entries, unknown): (Vec<_>, Vec<_>) = all.into_iter().partition(known);
        let mut record = Record {
            entries,
            incomplete: false,
        };
        for mut entry in unknown {
            let message = format!("unknown key `{}` in {what}", entry.key.text);
            let problem = Problem::new(entry.key.span, message);
            let absent = keys.iter().copied().filter(|key| record.get(key).is_none());
            if let Some(near) = names::nearest(&entry.key.text, absent) {
                self.report(problem.help(format!("did you mean `{near}`?")));
                entry.key.text = near.to_owned();
                record.entries.push(entry);
            } else {
                let keys = names::listed(keys.iter().copied());
                self.report(problem.help(format!("it takes {keys}")));
                record.incomplete = true;
            }
        }
        record
    }

    /// A key that must be there. Its absence is no news if an unknown key may have been meant as it.
    pub fn needed<'n>(&mut self, record: &Record<'n>, key: &str, owner: &Name) -> Option<&'n Node> {
        let node = record.get(key);
        if node.is_none() && !record.incomplete {
            let message = format!("`{}` needs `{key}`", owner.text);
            self.report(Problem::new(owner.span, message));
        }
        node
    }

    pub fn scalar<'n>(&mut self, node: &'n Node, what: &str) -> Option<&'n Scalar> {
        let scalar = node.scalar();
        if scalar.is_none() {
            self.mismatch(node, what);
        }
        scalar
    }

    /// Any text but the empty one, as a name.
    pub fn text(&mut self, node: &Node, what: &str) -> Option<Name> {
        let written = self.verbatim(node, what)?;
        Some(Name::new(&written.text, written.span))
    }

    /// Any text but the empty one, with its accents encoded as they are, as a path needs.
    pub fn verbatim(&mut self, node: &Node, what: &str) -> Option<Name> {
        let Some(scalar) = node.scalar().filter(|scalar| !scalar.text.is_empty()) else {
            self.mismatch(node, what);
            return None;
        };
        Some(Name {
            text: scalar.text.clone(),
            span: scalar.span,
        })
    }

    /// The name of a property or a loop, in which a `#` could be meant.
    pub fn label(&mut self, node: &Node) -> Option<Name> {
        if let Some(Cut::Hash(hash)) = node.scalar().and_then(|scalar| scalar.cut) {
            self.report(lost_tail(hash));
            return None;
        }
        self.text(node, "a name")
    }

    pub fn declared(&mut self, name: Name, role: Role) -> Name {
        self.problems.extend(names::objection(&name, role));
        name
    }

    pub fn new_name(&mut self, node: &Node, role: Role) -> Option<Name> {
        let name = self.text(node, "a name")?;
        Some(self.declared(name, role))
    }

    /// Where an option is, if it is there and true.
    pub fn flag(&mut self, record: &Record<'_>, key: &str) -> Option<Span> {
        let span = record.entry(key)?.span();
        self.truth(record, key)?.then_some(span)
    }

    /// The value of an option, if it is there.
    pub fn truth(&mut self, record: &Record<'_>, key: &str) -> Option<bool> {
        let node = record.get(key)?;
        match node.scalar().map(|scalar| scalar.text.as_str()) {
            Some("true" | "True" | "TRUE") => Some(true),
            Some("false" | "False" | "FALSE") => Some(false),
            _ => {
                self.mismatch(node, "`true` or `false`");
                None
            }
        }
    }

    pub fn parser<'p>(&'p mut self, node: &'p Node, what: &str) -> Option<Parser<'p>> {
        let scalar = self.scalar(node, what)?;
        Some(Parser::new(
            scalar,
            self.source,
            self.dialect,
            self.problems,
        ))
    }

    pub fn parsed<'p, T>(
        &'p mut self,
        node: &'p Node,
        what: &str,
        parse: fn(&mut Parser<'p>) -> Parse<T>,
    ) -> Option<T> {
        self.parser(node, what)?.finish(parse)
    }

    pub fn expression(&mut self, node: &Node) -> Expr {
        self.parsed(node, "an expression", Parser::expression)
            .unwrap_or_else(|| Expr::invalid(node.span))
    }

    pub fn claims(&mut self, node: Option<&Node>) -> Vec<Claim> {
        let entries = self.entries(node, "names to formulas");
        entries.into_iter().map(|entry| self.claim(entry)).collect()
    }

    /// `name: F`, or `name: {that: F, at: PATH:LINE}`.
    fn claim(&mut self, entry: Entry<'_>) -> Claim {
        let is_key = |key: &Node| {
            key.scalar()
                .is_some_and(|key| CLAIM_KEYS.contains(&&*key.text))
        };
        let formula = match &entry.value.value {
            Value::Map(pairs) if pairs.iter().any(|(key, _)| is_key(key)) => {
                let record = self.record(entry.value, "a claim", &CLAIM_KEYS);
                self.origin(&record, entry.span());
                self.needed(&record, "that", &entry.key)
            }
            _ => Some(entry.value),
        };
        Claim {
            span: entry.span(),
            formula: formula.map_or(Expr::invalid(entry.value.span), |node| {
                self.expression(node)
            }),
            name: entry.key,
        }
    }
}

/// Whether [`Reader::entries`] accepts the shape of a node.
pub fn holds_entries(node: Option<&Node>) -> bool {
    node.is_none_or(|node| match &node.value {
        Value::Map(_) => true,
        Value::Scalar(scalar) => scalar.is_null(),
        Value::List(_) | Value::Invalid => false,
    })
}
