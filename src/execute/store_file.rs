//! Store files and saved counterexamples, as rows and values that know their place.

use std::path::Path;

use crate::source::{FileId, Problem, SourceMap, Span};
use crate::syntax::ast::Name;
use crate::syntax::yaml::{self, Node, Value};
use crate::syntax::{Entry, Reader, Style, normalized};

/// What an action is to start from, before any name is resolved.
#[derive(Clone, Debug, Default)]
pub struct WrittenStart {
    /// Where to report what is missing from it.
    pub span: Span,
    pub rows: Vec<WrittenRow>,
    /// The types that head a group of rows, even an empty one.
    pub headings: Vec<Name>,
    pub arguments: Vec<Cell>,
}

#[derive(Clone, Debug)]
pub struct WrittenRow {
    pub id: Name,
    pub entity: Name,
    pub fields: Vec<Cell>,
    pub stale: Vec<Name>,
}

/// A field or a parameter, with what is given for it.
#[derive(Clone, Debug)]
pub struct Cell {
    pub name: Name,
    pub members: Vec<Name>,
    /// Whether it is a `NAME=VALUE` argument, whose commas separate members if there can be many.
    pub unsplit: bool,
}

/// A counterexample from the JSON form of a report.
#[derive(Clone, Debug)]
pub struct Saved {
    /// The spec that it was found in, if it comes from a whole report.
    pub spec: Option<String>,
    pub action: Name,
    /// A counterexample taken out of its check has only the `claim`.
    pub property: Option<String>,
    pub claim: Option<String>,
    pub start: WrittenStart,
    /// What each of its `maybe`s and `pick`s took.
    pub choices: Vec<Vec<String>>,
}

/// Reads a store: a list of rows, a mapping of types to rows, or a counterexample's start.
pub fn store(sources: &SourceMap, file: FileId, problems: &mut Vec<Problem>) -> WrittenStart {
    let mut start = WrittenStart::default();
    start.span.file = file;
    let source = sources.contents(file);
    let Some(root) = root(file, source, problems) else {
        return start;
    };
    let mut reader = Reader::new(source, problems);
    if matches!(root.value, Value::List(_)) {
        start.rows = rows(&mut reader, Some(&root));
    } else if get(&root, "before").is_some() {
        start = saved_start(&mut reader, &root);
    } else {
        for entry in reader.entries(Some(&root), "types to rows") {
            match entry.key.text.as_str() {
                "arguments" => start.arguments = cells(&mut reader, Some(entry.value), "arguments"),
                "rows" => start.rows.extend(rows(&mut reader, Some(entry.value))),
                _ => {
                    start.rows.extend(group_of_rows(&mut reader, &entry));
                    start.headings.push(entry.key);
                }
            }
        }
    }
    start
}

/// Reads every counterexample of a report, of a check, or one by itself.
pub fn saved(sources: &SourceMap, file: FileId, problems: &mut Vec<Problem>) -> Vec<Saved> {
    let source = sources.contents(file);
    let Some(root) = root(file, source, problems) else {
        return Vec::new();
    };
    let mut reader = Reader::new(source, problems);
    if get(&root, "before").is_some() {
        return Vec::from_iter(counterexample(&mut reader, &root));
    }
    let mut all = Vec::from_iter(saved_check(&mut reader, &root, None));
    for spec in reader.list(get(&root, "specs"), "specs") {
        for check in reader.list(get(spec, "checks"), "checks") {
            all.extend(saved_check(&mut reader, check, text_at(spec, "path")));
        }
    }
    all
}

/// An argument given outside any file. It becomes a source of its own, for errors to quote.
pub fn argument(sources: &mut SourceMap, name: &str, value: &str) -> Cell {
    let file = sources.add(Path::new("--arg"), &format!("{name}={value}"));
    let part = |text: &str, start: usize| Name {
        text: normalized(text),
        span: Span {
            file,
            start: start as u32,
            end: (start + text.len()) as u32,
        },
    };
    Cell {
        name: part(name, 0),
        members: Vec::from_iter((!value.is_empty()).then(|| part(value, name.len() + 1))),
        unsplit: true,
    }
}

fn root(file: FileId, source: &str, problems: &mut Vec<Problem>) -> Option<Node> {
    yaml::parse(file, source, problems).unwrap_or_else(|problem| {
        problems.push(problem);
        None
    })
}

fn get<'n>(node: &'n Node, key: &str) -> Option<&'n Node> {
    let Value::Map(pairs) = &node.value else {
        return None;
    };
    let is_key = |node: &Node| node.scalar().is_some_and(|scalar| scalar.text == key);
    let pair = pairs.iter().find(|(name, _)| is_key(name));
    pair.map(|(_, value)| value)
}

fn text_at(node: &Node, key: &str) -> Option<String> {
    Some(get(node, key)?.scalar()?.text.clone())
}

fn saved_check(reader: &mut Reader, check: &Node, spec: Option<String>) -> Option<Saved> {
    Some(Saved {
        spec,
        property: text_at(check, "property"),
        ..counterexample(reader, get(check, "counterexample")?)?
    })
}

fn counterexample(reader: &mut Reader, node: &Node) -> Option<Saved> {
    let (Some(action), Some(_)) = (get(node, "action"), get(node, "before")) else {
        let message = "a counterexample needs `action` and `before`";
        reader.report(Problem::new(node.span, message));
        return None;
    };
    Some(Saved {
        spec: None,
        action: reader.text(action, "an action's name")?,
        property: None,
        claim: text_at(node, "claim"),
        start: saved_start(reader, node),
        choices: choices(node),
    })
}

/// They are only advice, so nothing about them is an error.
fn choices(counterexample: &Node) -> Vec<Vec<String>> {
    let steps = get(counterexample, "steps")
        .into_iter()
        .flat_map(Node::one_or_many);
    let decisions =
        steps.filter(|step| matches!(text_at(step, "kind").as_deref(), Some("maybe" | "pick")));
    let names = |step| {
        let members = get(step, "choice").into_iter().flat_map(Node::one_or_many);
        Vec::from_iter(members.filter_map(|member| Some(member.scalar()?.text.clone())))
    };
    decisions.map(names).collect()
}

fn saved_start(reader: &mut Reader, node: &Node) -> WrittenStart {
    WrittenStart {
        span: get(node, "action").unwrap_or(node).span,
        rows: rows(reader, get(node, "before")),
        headings: Vec::new(),
        arguments: cells(reader, get(node, "arguments"), "arguments"),
    }
}

fn rows(reader: &mut Reader, node: Option<&Node>) -> Vec<WrittenRow> {
    let items = reader.list(node, "rows").iter();
    items.filter_map(|row| full_row(reader, row)).collect()
}

fn full_row(reader: &mut Reader, node: &Node) -> Option<WrittenRow> {
    let record = reader.record(node, "a row", &["id", "type", "fields", "stale"]);
    let fields = cells(reader, record.get("fields"), "fields");
    let stale = reader.list(record.get("stale"), "fields").iter();
    let stale = stale.filter_map(|name| reader.text(name, "a field's name"));
    let stale = stale.collect();
    let (Some(id), Some(entity)) = (record.get("id"), record.get("type")) else {
        if !record.incomplete {
            reader.report(Problem::new(node.span, "a row needs `id` and `type`"));
        }
        return None;
    };
    Some(WrittenRow {
        id: reader.text(id, "an id")?,
        entity: reader.text(entity, "a type")?,
        fields,
        stale,
    })
}

/// The rows under a type's name: a list of ids, or a mapping of ids to fields.
fn group_of_rows(reader: &mut Reader, group: &Entry<'_>) -> Vec<WrittenRow> {
    let row = |id, fields| WrittenRow {
        id,
        entity: group.key.clone(),
        fields,
        stale: Vec::new(),
    };
    if let Value::List(ids) = &group.value.value {
        let ids = ids.iter().filter_map(|id| reader.text(id, "an id"));
        return ids.map(|id| row(id, Vec::new())).collect();
    }
    let entries = reader
        .entries(Some(group.value), "ids to fields")
        .into_iter();
    entries
        .map(|entry| row(entry.key, cells(reader, Some(entry.value), "fields")))
        .collect()
}

fn cells(reader: &mut Reader, node: Option<&Node>, what: &str) -> Vec<Cell> {
    let entries = reader.entries(node, what).into_iter();
    entries.map(|entry| cell(reader, entry)).collect()
}

fn cell(reader: &mut Reader, entry: Entry<'_>) -> Cell {
    let nodes = entry.value.one_or_many();
    let members = nodes.iter().filter_map(|node| {
        let scalar = reader.scalar(node, "an id or a value")?;
        let is_none = scalar.style == Style::Plain && scalar.text == "none";
        (!is_none && !scalar.is_null()).then(|| Name::new(&scalar.text, scalar.span))
    });
    Cell {
        members: members.collect(),
        name: entry.key,
        unsplit: false,
    }
}
