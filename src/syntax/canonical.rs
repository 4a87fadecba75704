//! A definition's text without its layout, comments or `at`, so that two versions can be compared.

use super::lexer;
use super::names::normalized;
use super::reader::Dialect;
use super::yaml::{Node, Value};

/// The keys under which the user chooses the names, so that `at` is a name like any other.
const HOLDS_NAMES: [&str; 3] = ["params", "with", "invariants"];

pub fn text(node: &Node, source: &str) -> String {
    under("", node, source)
}

fn under(parent: &str, node: &Node, source: &str) -> String {
    match &node.value {
        Value::Scalar(scalar) => {
            let tokens = lexer::tokens(scalar, source, Dialect::Spec, &mut Vec::new());
            let words: Vec<_> = tokens.iter().map(|token| token.text).collect();
            format!("{:?}", normalized(words.join(" ").trim_end()))
        }
        Value::List(items) => {
            let items: Vec<_> = items.iter().map(|item| text(item, source)).collect();
            format!("[{}]", items.join(","))
        }
        Value::Map(pairs) => {
            let entries = pairs.iter().filter_map(|(key, value)| {
                let key = key.scalar()?.text.as_str();
                let counts = key != "at" || HOLDS_NAMES.contains(&parent);
                counts.then(|| format!("{key:?}:{}", under(key, value, source)))
            });
            let mut entries: Vec<_> = entries.collect();
            if parent != "params" {
                entries.sort();
            }
            format!("{{{}}}", entries.join(","))
        }
        Value::Invalid => String::new(),
    }
}
