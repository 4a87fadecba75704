//! Tells specs, even broken ones, from the other YAML and JSON files that a folder holds.

use std::path::{Path, PathBuf};

use super::definitions::SECTIONS;
use super::names::is_word_char;
use super::text;
use super::yaml::{self, Node, Value};
use crate::source::FileId;

/// Keys of a spec that too many other formats have for them to mark one.
const COMMON_KEYS: [&str; 2] = ["version", "include"];
/// How much is looked at of a file that is too large to load.
const SAMPLE_BYTES: usize = 1 << 20;

/// The paths in a file's `include`, or `None` if the file is plainly not a spec.
pub fn survey(path: &Path) -> Option<Vec<PathBuf>> {
    let own = outline(path);
    let mut named = own.includes.iter().chain(&own.misspelt_includes);
    let is_spec = own.is_spec || named.any(|path| path.is_file() && outline(path).is_spec);
    is_spec.then_some(own.includes)
}

#[derive(Default)]
struct Outline {
    is_spec: bool,
    includes: Vec<PathBuf>,
    misspelt_includes: Vec<PathBuf>,
}

fn outline(path: &Path) -> Outline {
    let bare = |is_spec| Outline {
        is_spec,
        ..Outline::default()
    };
    let Ok(decoded) = text::read_whole(path) else {
        // What can't be read at all may be a spec, and loading it says what is wrong.
        let start = text::read_start(path, SAMPLE_BYTES).ok();
        return bare(start.is_none_or(|start| mentions_a_section(&text::decode(&start).text)));
    };
    let source = decoded.text.trim_start_matches('\u{feff}');
    let root = yaml::parse(FileId::default(), source, &mut Vec::new());
    let pairs = match root.ok().flatten().map(|root| root.value) {
        Some(Value::Map(pairs)) => pairs,
        Some(Value::List(_)) => return bare(false),
        _ => return bare(mentions_a_section(source)),
    };
    let entries: Vec<_> = (pairs.iter())
        .filter_map(|(key, value)| Some((key.scalar()?.text.as_str(), value)))
        .collect();
    let folder = path.parent().unwrap_or(Path::new(""));
    let paths_at = |wanted: fn(&str) -> bool| -> Vec<PathBuf> {
        let lists = entries.iter().filter(|(key, _)| wanted(key));
        let names = lists.flat_map(|(_, paths)| paths.one_or_many());
        names
            .filter_map(|name| Some(folder.join(&name.scalar()?.text)))
            .collect()
    };
    let includes = paths_at(|key| key == "include");
    let only_includes =
        !includes.is_empty() && entries.iter().all(|(key, _)| COMMON_KEYS.contains(key));
    Outline {
        is_spec: only_includes || has_sections(&entries),
        includes,
        misspelt_includes: paths_at(|key| {
            key != "include" && is_slip(&key.to_lowercase(), "include")
        }),
    }
}

/// Whether a section has a section's shape, or sections are at least half of the telling keys.
fn has_sections(entries: &[(&str, &Node)]) -> bool {
    let (sections, others): (Vec<&(&str, &Node)>, Vec<_>) = (entries.iter())
        .filter(|(key, _)| !COMMON_KEYS.contains(key))
        .partition(|(key, _)| resembles_a_section(key));
    let well_shaped = sections.iter().any(|(key, node)| match &node.value {
        Value::Map(_) => true,
        // What belongs under it may have lost its indentation.
        Value::Scalar(scalar) => scalar.is_null() && SECTIONS.contains(key),
        Value::List(_) | Value::Invalid => false,
    });
    well_shaped || sections.len() >= others.len().clamp(1, 2)
}

/// For text that isn't a YAML mapping: whether a section starts a line, or is a JSON key.
fn mentions_a_section(text: &str) -> bool {
    let starts_a_line = text.split(['\n', '\r']).any(|line| {
        let unindented = line.trim_start_matches(['\u{feff}', '\t', '{', '\'', '"']);
        let word = unindented.split(|c| !is_word_char(c)).next();
        word.is_some_and(resembles_a_section) || line.trim() == "entities:"
    });
    starts_a_line || marks().any(|section| text.contains(&format!("\"{section}\":")))
}

/// Stricter than a suggestion is, since `options` and `functions` are no slips for `actions`.
fn resembles_a_section(key: &str) -> bool {
    if key.starts_with(char::is_uppercase) {
        // A store's keys are types, and `Action` may well be one.
        let key = key.to_lowercase();
        return marks()
            .any(|section| section == key || key.ends_with('s') && is_slip(&key, section));
    }
    key == "entity" || marks().any(|section| is_slip(key, section))
}

fn is_slip(key: &str, section: &str) -> bool {
    let tolerance = 1 + usize::from(key.get(..2) == section.get(..2));
    key.len().abs_diff(section.len()) <= tolerance
        && strsim::osa_distance(key, section) <= tolerance
}

fn marks() -> impl Iterator<Item = &'static str> {
    let sections = SECTIONS.into_iter();
    sections.filter(|section| !COMMON_KEYS.contains(section))
}
