//! A baseline file, as entries that know their place.

use super::ast::Name;
use super::reader::Reader;
use super::yaml::{self, Node};
use crate::source::{FileId, Problem, Span};

pub const VERSION: u32 = 1;

const ENTRY_KEYS: [&str; 7] = [
    "spec", "action", "property", "loop", "verdict", "id", "reason",
];

pub struct WrittenEntry {
    pub span: Span,
    pub spec: String,
    pub action: String,
    /// Whether `name` is a loop's, rather than a property's.
    pub is_loop: bool,
    pub name: String,
    pub is_unknown: bool,
    pub id: Option<String>,
    pub reason: Option<String>,
}

pub fn entries(file: FileId, source: &str, problems: &mut Vec<Problem>) -> Vec<WrittenEntry> {
    if source.trim().is_empty() {
        return Vec::new();
    }
    let found = yaml::parse(file, source, problems).and_then(|root| {
        let start = Span {
            file,
            ..Span::default()
        };
        let root = root.ok_or_else(|| no_baseline(start))?;
        Reader::new(source, problems).baseline(&root)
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

impl Reader<'_> {
    fn baseline(&mut self, root: &Node) -> Result<Vec<WrittenEntry>, Problem> {
        let top = self.entries(Some(root), "`version` and `baseline`");
        let find = |key| top.iter().find(|entry| entry.key.text == key);
        let list = find("baseline").ok_or_else(|| no_baseline(root.span))?;
        let missing = || Problem::new(list.key.span, "a baseline needs `version: 1`");
        // A newer version's keys would only confuse, so this comes first.
        check_version(find("version").ok_or_else(missing)?.value)?;
        let list = list.value;
        self.known_keys(top, "a baseline", &["version", "baseline"]);
        let items = self.list(Some(list), "entries").iter();
        Ok(items.filter_map(|item| self.baseline_entry(item)).collect())
    }

    fn baseline_entry(&mut self, node: &Node) -> Option<WrittenEntry> {
        let record = self.record(node, "an entry", &ENTRY_KEYS);
        let span = node.span;
        let is_loop = record.get("loop").is_some();
        if is_loop && record.get("property").is_some() {
            let message = "an entry has `property` or `loop`, not both";
            self.report(Problem::new(span, message));
        }
        let (topic, fault) = match is_loop {
            true => ("loop", "interfering"),
            false => ("property", "violated"),
        };
        let text = "baseline".to_owned();
        let owner = Name { text, span };
        let [spec, action, name, verdict] = ["spec", "action", topic, "verdict"].map(|key| {
            let node = self.needed(&record, key, &owner)?;
            match key {
                "spec" => self.verbatim(node, "a path"),
                _ => self.text(node, "some text"),
            }
        });
        // As labels, since YAML would cut a reason such as `see #12` short.
        let [id, reason] = ["id", "reason"].map(|key| {
            let node = record.get(key)?;
            let is_empty = node.scalar().is_some_and(|scalar| scalar.text.is_empty());
            (!is_empty).then(|| self.label(node))?.map(|name| name.text)
        });
        let verdict = verdict?;
        if verdict.text != fault && verdict.text != "unknown" {
            let message = format!("expected `{fault}` or `unknown`, found `{}`", verdict.text);
            self.report(Problem::new(verdict.span, message));
        }
        Some(WrittenEntry {
            span,
            spec: spec?.text,
            action: action?.text,
            is_loop,
            name: name?.text,
            is_unknown: verdict.text == "unknown",
            id,
            reason,
        })
    }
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
