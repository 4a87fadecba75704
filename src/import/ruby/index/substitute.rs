//! Puts the arguments of a macro in the place of its parameters.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::MAX_EXPANDED_NODES;
use crate::import::ruby::{Call, Kind, Node, Param, ParamKind, Routine};

pub type Bindings = BTreeMap<String, Node>;

/// A larger value stays a local, or else `a = [a, a]` would grow without bound.
const MAX_VALUE_NODES: usize = 200;

pub fn bind(routine: &Routine, arguments: &[Node], block: Option<&Node>) -> Bindings {
    let node = |kind| routine.place.node(kind);
    let is_keyword = |param: &&Param| param.kind == ParamKind::Keyword;
    let takes_keywords = (routine.params.iter())
        .any(|param| matches!(param.kind, ParamKind::Keyword | ParamKind::KeywordRest));
    let (mut positional, mut keywords) = (arguments.iter(), Vec::new());
    if let (true, Some(Kind::Hash(pairs))) = (takes_keywords, arguments.last().map(|it| &it.kind)) {
        keywords.clone_from(pairs);
        positional.next_back();
    }
    let given = node(Kind::Hash(keywords.clone()));
    for param in routine.params.iter().filter(is_keyword) {
        keywords.retain(|(key, _)| key.text() != Some(&param.name));
    }
    let value = |param: &Param| {
        let value = match param.kind {
            ParamKind::Positional => positional.next().or(param.default.as_ref())?.clone(),
            ParamKind::Rest => node(Kind::Array(positional.by_ref().cloned().collect())),
            ParamKind::Keyword => given.get(&param.name).or(param.default.as_ref())?.clone(),
            ParamKind::KeywordRest => node(Kind::Hash(keywords.clone())),
            ParamKind::Block => block.cloned().unwrap_or_else(|| node(Kind::Nil)),
        };
        Some((param.name.clone(), value))
    };
    routine.params.iter().filter_map(value).collect()
}

/// Adds the number of nodes that it copies to `spent`.
pub fn substitute(node: &Node, bindings: &Bindings, spent: &mut usize) -> Node {
    if bindings.is_empty() || *spent > MAX_EXPANDED_NODES {
        return node.clone();
    }
    if let Kind::Local(name) = &node.kind
        && let Some(value) = bindings.get(name)
        && let size @ ..MAX_VALUE_NODES = value.descendants().take(MAX_VALUE_NODES).count()
    {
        *spent += size;
        return value.clone();
    }
    if let Kind::Lambda(routine) = &node.kind {
        return node
            .place
            .node(Kind::Lambda(closure(routine, bindings, spent)));
    }
    let mut one = |part: &Node| substitute(part, bindings, spent);
    let kind = match &node.kind {
        Kind::Interpolated(parts) => Kind::joined(parts.iter().map(one).collect()),
        Kind::Array(parts) => Kind::Array(spread(parts.iter().map(one))),
        Kind::Sequence(parts) => Kind::Sequence(parts.iter().map(one).collect()),
        Kind::Other(parts) => Kind::Other(parts.iter().map(one).collect()),
        Kind::Hash(pairs) => {
            let pairs = pairs.iter().map(|(key, value)| (one(key), one(value)));
            Kind::Hash(pairs.flat_map(spread_pair).collect())
        }
        Kind::Splat(part) => Kind::Splat(Box::new(one(part))),
        Kind::Return(part) => Kind::Return(Box::new(one(part))),
        Kind::Next(part) => Kind::Next(Box::new(one(part))),
        Kind::Assign(target, value) => Kind::Assign(target.clone(), Box::new(one(value))),
        Kind::If(parts) => Kind::If(Box::new(parts.each_ref().map(one))),
        Kind::And(parts) => Kind::And(Box::new(parts.each_ref().map(one))),
        Kind::Or(parts) => Kind::Or(Box::new(parts.each_ref().map(one))),
        Kind::Repeat(parts) => Kind::Repeat(Box::new(parts.each_ref().map(one))),
        Kind::Rescue(body, handlers) => {
            Kind::Rescue(Box::new(one(body)), handlers.iter().map(one).collect())
        }
        Kind::Call(call) => {
            let call = Call {
                receiver: call.receiver.as_ref().map(&mut one),
                name: call.name.clone(),
                arguments: spread(call.arguments.iter().map(&mut one)),
                block: (call.block.as_ref().map(one)).filter(|it| !matches!(it.kind, Kind::Nil)),
                is_safe: call.is_safe,
            };
            evaluate(&call).unwrap_or_else(|| Kind::Call(Box::new(call)))
        }
        other => other.clone(),
    };
    node.place.node(kind)
}

fn closure(routine: &Routine, bindings: &Bindings, spent: &mut usize) -> Rc<Routine> {
    let mut outer = bindings.clone();
    for param in &routine.params {
        outer.remove(&param.name);
    }
    for node in routine.body.descendants() {
        if let Kind::Assign(target, _) = &node.kind
            && let Kind::Local(name) = &target.kind
        {
            outer.remove(name);
        }
    }
    let copy = |param: &Param| Param {
        name: param.name.clone(),
        kind: param.kind,
        default: param.default.clone(),
    };
    Rc::new(Routine {
        place: routine.place.clone(),
        params: routine.params.iter().map(copy).collect(),
        body: substitute(&routine.body, &outer, spent),
    })
}

fn spread(items: impl Iterator<Item = Node>) -> Vec<Node> {
    let flat = |item: Node| match &item.kind {
        Kind::Splat(inner) if matches!(inner.kind, Kind::Array(_)) => {
            inner.parts().into_iter().cloned().collect()
        }
        _ => vec![item],
    };
    items.flat_map(flat).collect()
}

fn spread_pair(pair: (Node, Node)) -> Vec<(Node, Node)> {
    if let Kind::Splat(inner) = &pair.0.kind
        && let Kind::Hash(pairs) = &inner.kind
    {
        return pairs.clone();
    }
    vec![pair]
}

/// The few operations on literals that macros use to build names and options.
fn evaluate(call: &Call) -> Option<Kind> {
    let receiver = call.receiver.as_ref()?;
    let argument = call.arguments.first().map(|first| &first.kind);
    match (&receiver.kind, call.name.as_str(), argument) {
        (Kind::Text(_), "to_s" | "to_sym", None) => Some(receiver.kind.clone()),
        (_, "!", None) => Some(Kind::Bool(!receiver.literal_truth()?)),
        (Kind::Hash(pairs), "[]", Some(Kind::Text(key)))
            if pairs.iter().all(|(key, _)| key.text().is_some()) =>
        {
            Some(
                receiver
                    .get(key)
                    .map_or(Kind::Nil, |value| value.kind.clone()),
            )
        }
        (Kind::Hash(pairs), "merge", Some(Kind::Hash(more))) => {
            Some(Kind::Hash([&pairs[..], more].concat()))
        }
        _ => None,
    }
}
