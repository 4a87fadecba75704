//! What a scan takes from the text of the code, before any of it is evaluated.

use std::collections::BTreeSet;

use crate::import::eval::Sources;
use crate::import::ruby::{Argument, Call, Kind, Line, Node};

const BY_ATTRIBUTES: [&str; 3] = [
    "find_or_create_by",
    "find_or_initialize_by",
    "create_or_find_by",
];
const OF_A_QUERY: [&str; 2] = ["first_or_create", "first_or_initialize"];

pub struct Clues {
    /// The team's words, and the calls in the tests that those name. Such a column is kept.
    pub columns: BTreeSet<String>,
    pub lookups: Vec<Lookup>,
}

/// A call that makes a row only if it finds none with the same attributes.
pub struct Lookup {
    pub among: Among,
    pub names: Vec<String>,
    pub line: Line,
}

pub enum Among {
    /// By the last part of its name.
    Model(String),
    Association(String),
    /// The model in whose file the call is.
    Own,
}

impl Clues {
    pub fn find(sources: &Sources, words: &BTreeSet<String>) -> Self {
        let (mut tests, mut lookups) = (Vec::new(), Vec::new());
        let files = sources.ids().map(|id| &sources[id]);
        let own = files.filter(|it| it.is_loaded && !it.is_prelude);
        for tree in own.filter_map(|it| it.tree.as_ref()) {
            tree.walk(&mut |node| match &node.kind {
                Kind::Def(None, routine) if routine.name.text().ends_with('?') => {
                    tests.push(routine)
                }
                Kind::Call(call) => lookups.extend(lookup(call, node.line)),
                _ => {}
            });
        }
        let (mut named, mut pending) = (BTreeSet::new(), Vec::from_iter(words.iter().cloned()));
        while let Some(word) = pending.pop() {
            if named.insert(word.clone()) {
                for test in tests.iter().filter(|it| it.name.is(&word)) {
                    test.body.walk(&mut |node| {
                        pending.extend(call_of(node).map(|it| it.name.to_string()))
                    });
                }
            }
        }
        let columns = named.iter().map(|it| it.trim_end_matches('?').to_owned());
        Self {
            columns: columns.collect(),
            lookups,
        }
    }
}

fn call_of(node: &Node) -> Option<&Call> {
    match &node.kind {
        Kind::Call(call) => Some(call),
        _ => None,
    }
}

fn lookup(call: &Call, line: Line) -> Option<Lookup> {
    let name = call.name.text();
    let query = match name.trim_end_matches('!') {
        name if BY_ATTRIBUTES.contains(&name) => call,
        name if OF_A_QUERY.contains(&name) => {
            call_of(call.receiver.as_ref()?).filter(|it| it.name.is("where"))?
        }
        _ => return None,
    };
    let [Argument::Plain(hash) | Argument::Keywords(hash)] = &query.arguments[..] else {
        return None;
    };
    let Kind::Hash(pairs) = &hash.kind else {
        return None;
    };
    let names = pairs.iter().map(|(key, _)| match key.as_ref()?.kind {
        Kind::Sym(name) | Kind::Str(name) => Some(name.to_string()),
        _ => None,
    });
    let among = match query.receiver.as_ref().map(|it| &it.kind) {
        None | Some(Kind::This) => Among::Own,
        Some(Kind::Constant(_, name)) => Among::Model(name.to_string()),
        Some(Kind::Call(inner)) => Among::Association(inner.name.to_string()),
        Some(_) => return None,
    };
    let names = names.collect::<Option<_>>()?;
    Some(Lookup { among, names, line })
}
