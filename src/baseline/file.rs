//! A baseline's entries, from and to YAML.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Entry, Key, parse};
use crate::findings::Topic;
use crate::source::{Diagnostic, Diagnostics, Problem, SourceMap};
use crate::syntax::read_file;

const HEADER: &str = "\
# Findings that don't fail `coexec check --baseline`. Give any entry a `reason`:
# `--write-baseline` keeps reasons, but not comments.
";

pub fn read(path: &Path) -> Result<BTreeMap<Key, Entry>, Diagnostics> {
    let text = read_file(path).map_err(|reason| {
        let message = format!("can't read the baseline `{}`: {reason}", path.display());
        Diagnostic::in_file(path, message)
    })?;
    let mut sources = SourceMap::default();
    let file = sources.add(path, &text);
    let (mut entries, mut problems) = (BTreeMap::new(), Vec::new());
    for written in parse::entries(file, sources.contents(file), &mut problems) {
        let key = Key {
            spec: written.spec.trim_start_matches("./").to_owned(),
            action: written.action,
            topic: written.topic,
            namesake: written.namesake,
        };
        let entry = Entry {
            is_unknown: written.is_unknown,
            id: written.id,
            reason: written.reason,
            location: sources.location(written.span),
        };
        if let Some(first) = entries.insert(key, entry) {
            let message = format!("this repeats the entry on line {}", first.location.line);
            problems.push(Problem::new(written.span, message));
        }
    }
    match problems.is_empty() {
        true => Ok(entries),
        false => Err(Diagnostics::locate(&sources, problems)),
    }
}

pub fn render(entries: &BTreeMap<Key, Entry>) -> String {
    let list = if entries.is_empty() { " []" } else { "" };
    let mut text = format!("{HEADER}version: {}\nbaseline:{list}\n", parse::VERSION);
    for (key, entry) in entries {
        let verdict = match key.topic {
            Topic::Unread(_) => None,
            _ if entry.is_unknown => Some("unknown"),
            Topic::Property(_) => Some("violated"),
            Topic::Loop(_) => Some("interfering"),
        };
        text += &format!("  - spec: {}\n", scalar(&key.spec));
        let action = verdict.map(|_| ("action", &*key.action));
        let kind = key.namesake.map(|namesake| ("kind", namesake.word()));
        let verdict = verdict.map(|word| ("verdict", word));
        for (key, value) in [action, Some(key.topic.parts()), kind, verdict]
            .into_iter()
            .flatten()
        {
            text += &format!("    {key}: {}\n", scalar(value));
        }
        if let Some(id) = &entry.id {
            text += &format!("    id: {}\n", quoted(id));
        }
        if let Some(reason) = &entry.reason {
            text += &format!("    reason: {}\n", scalar(reason));
        }
    }
    text
}

/// Without quotes only where every YAML reader takes it for the same text.
fn scalar(text: &str) -> String {
    const VALUES: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_plain = (text.starts_with(char::is_alphabetic) || text.starts_with("../"))
        && !text.ends_with(' ')
        && (text.chars()).all(|c| c.is_alphanumeric() || " _-./,;()".contains(c))
        && !VALUES.contains(&text.to_lowercase().as_str());
    match is_plain {
        true => text.to_owned(),
        false => quoted(text),
    }
}

fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        '\0'..='\u{1f}'
        | '\u{7f}'..='\u{9f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2066}'..='\u{2069}'
        | '\u{feff}'
        | '\u{fffe}'
        | '\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
