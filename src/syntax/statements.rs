//! Reads blocks of statements.

use super::ast::{Loop, Stmt, StmtKind};
use super::cursor::Parser;
use super::names::{self, Role};
use super::reader::{Entry, Reader, Record};
use super::yaml::{Node, Value};
use crate::source::Problem;

const USE_AFTER_DELETE: &str = "use_after_delete";
/// The keys that every statement takes.
const COMMON_KEYS: [&str; 2] = ["at", "approximates"];

type Read = fn(&mut Reader<'_>, &Entry<'_>, &Record<'_>) -> Option<StmtKind>;

/// The keys of each statement, its keyword first, and the way to read it.
const FORMS: [(&[&str], Read); 16] = [
    (&["create", "as", "with"], create),
    (&["delete"], |reader, head, _| {
        Some(StmtKind::Delete(reader.expression(head.value)))
    }),
    (&["set", "allow"], |reader, head, _| {
        reader.parsed(head.value, "`S.field = E`", Parser::assignment)
    }),
    (&["let"], |reader, head, _| {
        let (name, value) = reader.parser(head.value, "`x = E`")?.binding(&["="])?;
        Some(StmtKind::Let(name, value))
    }),
    (&["pick"], pick),
    (&["if", "then", "else"], branch),
    (&["maybe", "else"], |reader, head, record| {
        let first = reader.block(Some(head.value));
        Some(StmtKind::Maybe(first, reader.block(record.get("else"))))
    }),
    (&["for", "do", "name", "invariants", "allow"], for_loop),
    (&["require"], |reader, head, _| {
        Some(StmtKind::Require(reader.expression(head.value)))
    }),
    (&["assert", "name"], assert),
    (&["call", "as"], call),
    (&["return"], |reader, head, _| {
        let is_bare = head
            .value
            .scalar()
            .is_some_and(|value| value.text.is_empty() || value.text == "~");
        Some(StmtKind::Return(
            (!is_bare).then(|| reader.expression(head.value)),
        ))
    }),
    (&["lock"], |reader, head, _| {
        Some(StmtKind::Lock(reader.expression(head.value)))
    }),
    (&["raise"], |reader, head, _| {
        reader.label(head.value).map(StmtKind::Raise)
    }),
    (&["try", "rescue"], attempt),
    (&["transaction"], |reader, head, _| {
        Some(StmtKind::Transaction(reader.block(Some(head.value))))
    }),
];

fn keywords() -> impl Iterator<Item = &'static str> {
    FORMS.iter().map(|(keys, _)| keys[0])
}

/// What to write in place of a statement that other languages have.
fn instead_of(word: &str) -> Option<&'static str> {
    Some(match word {
        "continue" | "next" => "put the statements to be skipped under an `if`",
        "break" => "`raise` a name, and put the loop in a `try` that rescues it",
        "update" => "write `set: S.field = E`",
        "upsert" => "write an `if` with a `set` in one branch and a `create` in the other",
        "throw" => "write `raise: NAME`",
        "catch" | "except" => "write `rescue` under a `try`, with no `-` of its own",
        "rollback" => "`raise` a name, and put the `transaction` in a `try` that rescues it",
        _ => return None,
    })
}

impl Reader<'_> {
    pub fn block(&mut self, node: Option<&Node>) -> Vec<Stmt> {
        let mut block = Vec::new();
        let mut after_error = false;
        for item in self.list(node, "statements, each after a `-`") {
            // In `[call: f(a, b)]`, `b)` is the rest of a statement that has had its error.
            if after_error && item.scalar().is_some() && self.follows_comma(item) {
                continue;
            }
            let errors = self.problems.len();
            block.push(self.statement(item).unwrap_or(Stmt {
                kind: StmtKind::Invalid { may_bind: true },
                allows_use_after_delete: false,
                approximates: None,
                span: item.span,
            }));
            after_error = self.problems.len() > errors;
        }
        block
    }

    fn follows_comma(&self, node: &Node) -> bool {
        let before = self.source.get(..node.span.start as usize);
        before.is_some_and(|before| before.trim_end().ends_with(','))
    }

    fn statement(&mut self, node: &Node) -> Option<Stmt> {
        if node.scalar().is_some_and(|word| word.text == "return") {
            return Some(Stmt {
                kind: StmtKind::Return(None),
                allows_use_after_delete: false,
                approximates: None,
                span: node.span,
            });
        }
        if let Some(word) = node.scalar()
            && let Some(help) = instead_of(&word.text)
        {
            let message = format!("unknown statement `{}`", word.text);
            self.report(Problem::new(node.span, message).help(help));
            return None;
        }
        if !matches!(&node.value, Value::Map(pairs) if !pairs.is_empty()) {
            self.mismatch(node, "a statement, such as `delete: post`");
            return None;
        }
        let entries = self.entries(Some(node), "keys");
        let (keys, read) = self.form(&entries)?;
        let keyword = keys[0];
        let is_second = |entry: &Entry<'_>| {
            entry.key.text != keyword && keywords().any(|other| other == entry.key.text)
        };
        let (others, mut own): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_second);
        if let Some(second) = others.first() {
            let message = format!("`{keyword}` and `{}` are two statements", second.key.text);
            self.report(Problem::new(second.key.span, message).help("start each with a `-`"));
            return None;
        }
        if !keys.contains(&"allow")
            && let Some(at) = own.iter().position(|entry| entry.key.text == "allow")
        {
            let message = format!("`{keyword}` has no warning to `allow`");
            let help = "put `allow` on the `set` or the `for` that the warning points at";
            self.report(Problem::new(own.remove(at).key.span, message).help(help));
        }
        let record = self.known_keys(own, "this statement", &[keys, &COMMON_KEYS].concat());
        self.origin(&record, node.span);
        let head = record.entry(keyword)?;
        let may_bind = matches!(keyword, "let" | "pick" | "create") || record.get("as").is_some();
        Some(Stmt {
            kind: read(self, head, &record).unwrap_or(StmtKind::Invalid { may_bind }),
            allows_use_after_delete: record.get("allow").is_some_and(|node| self.allowance(node)),
            approximates: record
                .get("approximates")
                .and_then(|node| self.remark(node)),
            span: match keyword {
                "maybe" | "try" | "transaction" => head.key.span,
                _ => head.span(),
            },
        })
    }

    /// Reads one warning's name or a list of them. Returns whether use after delete is among them.
    fn allowance(&mut self, node: &Node) -> bool {
        let items = match &node.value {
            Value::List(items) => &items[..],
            _ => std::slice::from_ref(node),
        };
        let mut allowed = false;
        for item in items {
            match self.text(item, "a warning's name") {
                Some(name) if name.text == USE_AFTER_DELETE => allowed = true,
                Some(name) => {
                    let message = format!("`{}` is not a warning that can be allowed", name.text);
                    let help = format!("the only one is `{USE_AFTER_DELETE}`");
                    self.report(Problem::new(name.span, message).help(help));
                }
                None => {}
            }
        }
        allowed
    }

    /// The statement whose keyword is among the keys, or else is nearly the first of them.
    fn form(&mut self, entries: &[Entry<'_>]) -> Option<(&'static [&'static str], Read)> {
        let named = |word: &str| FORMS.iter().copied().find(|(keys, _)| keys[0] == word);
        let first = &entries.first()?.key;
        let is_habit = instead_of(&first.text).is_some();
        let misspelt = || names::nearest(&first.text, keywords()).filter(|_| !is_habit);
        let form = (entries.iter().find_map(|entry| named(&entry.key.text)))
            .or_else(|| named(misspelt()?));
        if form.is_none() {
            let owner = FORMS.iter().find(|(keys, _)| keys.contains(&&*first.text));
            let help = match owner {
                Some((keys, _)) => {
                    format!("it belongs under `{}`, with no `-` of its own", keys[0])
                }
                None if COMMON_KEYS.contains(&&*first.text) => {
                    "it belongs under a statement, with no `-` of its own".to_owned()
                }
                None => match instead_of(&first.text) {
                    Some(help) => help.to_owned(),
                    None => format!("the statements are {}", names::listed(keywords())),
                },
            };
            let message = format!("unknown statement `{}`", first.text);
            self.report(Problem::new(first.span, message).help(help));
        }
        form
    }
}

fn create(reader: &mut Reader<'_>, head: &Entry<'_>, record: &Record<'_>) -> Option<StmtKind> {
    let with = reader.entries(record.get("with"), "fields to expressions");
    let with = with
        .into_iter()
        .map(|entry| (entry.key, reader.expression(entry.value)));
    let with = with.collect();
    let binds = match record.get("as") {
        Some(name) => Some(reader.new_name(name, Role::Variable)?),
        None => None,
    };
    Some(StmtKind::Create {
        entity: reader.text(head.value, "an entity's name"),
        binds,
        with,
    })
}

fn call(reader: &mut Reader<'_>, head: &Entry<'_>, record: &Record<'_>) -> Option<StmtKind> {
    let mut call = reader.parsed(head.value, "`procedure(arguments)`", Parser::call)?;
    match (&mut call, record.entry("as")) {
        (_, None) => {}
        (StmtKind::Invoke(call), Some(name)) => {
            call.binds = Some(reader.new_name(name.value, Role::Variable)?);
        }
        (_, Some(name)) => {
            let problem = Problem::new(name.key.span, "a procedure has no result to bind");
            reader.report(problem.help("only a method with `returns` has one"));
            return None;
        }
    }
    Some(call)
}

fn pick(reader: &mut Reader<'_>, head: &Entry<'_>, _: &Record<'_>) -> Option<StmtKind> {
    let mut parser = reader.parser(head.value, "`x in S` or `xs subset S`")?;
    let kind = match parser.peek_at(1) {
        "subset" => StmtKind::PickSubset,
        _ => StmtKind::PickOne,
    };
    let (name, domain) = parser.binding(&["in", "subset"])?;
    Some(kind(name, domain))
}

fn branch(reader: &mut Reader<'_>, head: &Entry<'_>, record: &Record<'_>) -> Option<StmtKind> {
    let then = reader.needed(record, "then", &head.key);
    Some(StmtKind::If(
        reader.expression(head.value),
        reader.block(then),
        reader.block(record.get("else")),
    ))
}

fn for_loop(reader: &mut Reader<'_>, head: &Entry<'_>, record: &Record<'_>) -> Option<StmtKind> {
    let body = reader.needed(record, "do", &head.key);
    let parser = reader.parser(head.value, "`x in S`");
    Some(StmtKind::For(Box::new(Loop {
        head: parser.and_then(|mut parser| parser.binding(&["in"])),
        name: record.get("name").and_then(|name| reader.label(name)),
        body: reader.block(body),
        hints: reader.claims(record.get("invariants")),
    })))
}

fn attempt(reader: &mut Reader<'_>, head: &Entry<'_>, record: &Record<'_>) -> Option<StmtKind> {
    let body = reader.block(Some(head.value));
    let handlers = reader.entries(record.get("rescue"), "names to statements");
    let handlers = handlers
        .into_iter()
        .map(|entry| (entry.key, reader.block(Some(entry.value))));
    Some(StmtKind::Try(body, handlers.collect()))
}

fn assert(reader: &mut Reader<'_>, head: &Entry<'_>, record: &Record<'_>) -> Option<StmtKind> {
    let name = reader.needed(record, "name", &head.key);
    let name = name.and_then(|name| reader.label(name));
    Some(StmtKind::Assert(name, reader.expression(head.value)))
}
