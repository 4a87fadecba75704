//! A baseline file, as entries that know their place.

use super::Namesake;
use crate::findings::Topic;
use crate::source::{FileId, Problem, Span};
use crate::syntax::ast::Name;
use crate::syntax::yaml::{self, Node, Value};
use crate::syntax::{Reader, Record};

pub const VERSION: u32 = 1;

const ENTRY_KEYS: [&str; 8] = [
    "spec", "action", "property", "kind", "loop", "verdict", "id", "reason",
];

pub(super) struct WrittenEntry {
    pub span: Span,
    pub spec: String,
    pub action: String,
    pub topic: Topic,
    pub namesake: Option<Namesake>,
    pub is_unknown: bool,
    pub id: Option<String>,
    pub reason: Option<String>,
}

pub(super) fn entries(
    file: FileId,
    source: &str,
    problems: &mut Vec<Problem>,
) -> Vec<WrittenEntry> {
    if source.trim().is_empty() {
        return Vec::new();
    }
    let found = yaml::parse(file, source, problems).and_then(|root| {
        let start = Span {
            file,
            ..Span::default()
        };
        let root = root.ok_or_else(|| no_baseline(start))?;
        baseline(&mut Reader::new(source, problems), &root)
    });
    found.unwrap_or_else(|problem| {
        problems.push(problem);
        Vec::new()
    })
}

fn no_baseline(span: Span) -> Problem {
    Problem::new(
        span,
        "this file is no baseline: it lacks the key `baseline`",
    )
    .help("give `--write-baseline` a new file's name to make one")
}

fn baseline(reader: &mut Reader, root: &Node) -> Result<Vec<WrittenEntry>, Problem> {
    let top = reader.entries(Some(root), "`version` and `baseline`");
    let find = |key| top.iter().find(|entry| entry.key.text == key);
    let list = find("baseline").ok_or_else(|| no_baseline(root.span))?;
    let missing = || Problem::new(list.key.span, "a baseline needs `version: 1`");
    // A newer version's keys would only confuse, so this comes first.
    check_version(find("version").ok_or_else(missing)?.value)?;
    let list = list.value;
    reader.known_keys(top, "a baseline", &["version", "baseline"]);
    let items = reader.list(Some(list), "entries").iter();
    Ok(items
        .filter_map(|item| baseline_entry(reader, item))
        .collect())
}

fn baseline_entry(reader: &mut Reader, node: &Node) -> Option<WrittenEntry> {
    let is_unread = |key: &Node| key.scalar().is_some_and(|key| key.text == "unread");
    if matches!(&node.value, Value::Map(pairs) if pairs.iter().any(|(key, _)| is_unread(key))) {
        return unread_entry(reader, node);
    }
    let record = reader.record(node, "an entry", &ENTRY_KEYS);
    let span = node.span;
    let is_loop = record.get("loop").is_some();
    if is_loop && record.get("property").is_some() {
        let message = "an entry has `property` or `loop`, not both";
        reader.report(Problem::new(span, message));
    }
    let (topic, fault) = match is_loop {
        true => ("loop", "interfering"),
        false => ("property", "violated"),
    };
    let text = "baseline".to_owned();
    let owner = Name { text, span };
    let [spec, action, name, verdict] = ["spec", "action", topic, "verdict"].map(|key| {
        let node = reader.needed(&record, key, &owner)?;
        match key {
            "spec" => reader.verbatim(node, "a path"),
            _ => reader.text(node, "some text"),
        }
    });
    let [id, reason] = remarks(reader, &record);
    let kind = (record.get("kind")).and_then(|node| reader.text(node, "`rule` or `assert`"));
    let namesake = kind.and_then(|kind| {
        let mut all = [Namesake::Rule, Namesake::Assert].into_iter();
        let found = all.find(|each| each.word() == kind.text);
        if found.is_none() {
            let message = format!("expected `rule` or `assert`, found `{}`", kind.text);
            reader.report(Problem::new(kind.span, message));
        }
        found
    });
    let verdict = verdict?;
    if verdict.text != fault && verdict.text != "unknown" {
        let message = format!("expected `{fault}` or `unknown`, found `{}`", verdict.text);
        reader.report(Problem::new(verdict.span, message));
    }
    Some(WrittenEntry {
        span,
        spec: spec?.text,
        action: action?.text,
        topic: match is_loop {
            true => Topic::Loop(name?.text),
            false => Topic::Property(name?.text),
        },
        namesake,
        is_unknown: verdict.text == "unknown",
        id,
        reason,
    })
}

fn unread_entry(reader: &mut Reader, node: &Node) -> Option<WrittenEntry> {
    let record = reader.record(
        node,
        "an entry for unread code",
        &["spec", "unread", "id", "reason"],
    );
    let (text, span) = ("baseline".to_owned(), node.span);
    let spec = reader.needed(&record, "spec", &Name { text, span });
    let spec = spec.and_then(|node| reader.verbatim(node, "a path"));
    let code = reader.label(record.get("unread")?);
    let [id, reason] = remarks(reader, &record);
    Some(WrittenEntry {
        span,
        spec: spec?.text,
        action: String::new(),
        topic: Topic::Unread(code?.text),
        namesake: None,
        is_unknown: false,
        id,
        reason,
    })
}

/// The id and the reason. They are labels, since YAML would cut a reason such as `see #12` short.
fn remarks(reader: &mut Reader, record: &Record) -> [Option<String>; 2] {
    ["id", "reason"].map(|key| {
        let node = record.get(key)?;
        let is_empty = node.scalar().is_some_and(|scalar| scalar.text.is_empty());
        (!is_empty)
            .then(|| reader.label(node))?
            .map(|name| name.text)
    })
}

fn check_version(node: &Node) -> Result<(), Problem> {
    match node.scalar().and_then(|scalar| scalar.text.parse().ok()) {
        Some(VERSION) => Ok(()),
        Some(newer) if newer > VERSION => {
            let message =
                format!("this baseline has version {newer}, and this coexec reads {VERSION}");
            Err(Problem::new(node.span, message).help("upgrade coexec"))
        }
        _ => Err(Problem::new(node.span, "a baseline needs `version: 1`")),
    }
}
