//! YAML's merge key: `<<` stands for the entries of a mapping, or of a list of mappings.

use rustc_hash::FxHashSet;

use super::names::normalized;
use super::scalar::Style;
use super::yaml::{Node, Value};
use crate::source::Problem;

type Pair = (Node, Node);

/// Puts the merged entries where the `<<` is. A key of the mapping's own wins, and then the first.
pub fn expand(mut pairs: Vec<Pair>, problems: &mut Vec<Problem>) -> Vec<Pair> {
    let Some(at) = pairs.iter().position(is_merge) else {
        return pairs;
    };
    let (_, sources) = pairs.remove(at);
    for (key, _) in pairs.extract_if(.., |pair| is_merge(pair)) {
        let problem = Problem::new(key.span, "`<<` is given twice");
        problems.push(problem.help("merge several mappings with `<<: [*first, *second]`"));
    }
    let mut taken: FxHashSet<_> = pairs.iter().filter_map(key).collect();
    let mut merged = Vec::new();
    for source in sources.one_or_many() {
        match &source.value {
            Value::Map(entries) => {
                // A key that one source has twice stays twice, for the reader to report.
                let is_new = |pair: &&Pair| key(pair).is_none_or(|key| !taken.contains(&key));
                merged.extend(entries.iter().filter(is_new).cloned());
                taken.extend(entries.iter().filter_map(key));
            }
            Value::Invalid => {}
            Value::Scalar(_) | Value::List(_) => {
                let message = "`<<` takes a mapping or a list of mappings";
                let help = "mark a mapping with `&name`, and merge it with `<<: *name`";
                problems.push(Problem::new(source.span, message).help(help));
            }
        }
    }
    pairs.splice(at..at, merged);
    pairs
}

fn is_merge((key, _): &Pair) -> bool {
    key.scalar()
        .is_some_and(|key| key.style == Style::Plain && key.text == "<<")
}

fn key((key, _): &Pair) -> Option<String> {
    key.scalar().map(|key| normalized(&key.text))
}
