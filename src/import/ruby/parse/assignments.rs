//! Every form of assignment, as a plain one or a call of a writer.

use ruby_prism::Node as Raw;

use super::definitions::constant_path;
use super::{Parser, name};
use crate::import::ruby::{Call, Kind, Node, Place};

impl Parser {
    pub(super) fn assignment(&mut self, raw: &Raw<'_>, place: &Place) -> Option<Kind> {
        // Prism has a type for each pair of a target and an operator, and no trait over them.
        macro_rules! compound {
            ($or:ident $and:ident $operator:ident, |$node:ident| $target:expr) => {
                if let Some($node) = raw.$or() {
                    let target = $target;
                    return Some(self.compound(target, "||", &$node.value(), place));
                }
                if let Some($node) = raw.$and() {
                    let target = $target;
                    return Some(self.compound(target, "&&", &$node.value(), place));
                }
                if let Some($node) = raw.$operator() {
                    let (target, operator) = ($target, name(&$node.binary_operator()));
                    return Some(self.compound(target, &operator, &$node.value(), place));
                }
            };
        }
        macro_rules! variable {
            ($kind:ident: $plain:ident $or:ident $and:ident $operator:ident) => {
                if let Some(node) = raw.$plain() {
                    let target = place.node(Kind::$kind(name(&node.name())));
                    return Some(assign(target, self.node(&node.value())));
                }
                compound!($or $and $operator, |node| Kind::$kind(name(&node.name())));
            };
        }
        variable!(Local: as_local_variable_write_node as_local_variable_or_write_node
            as_local_variable_and_write_node as_local_variable_operator_write_node);
        variable!(Ivar: as_instance_variable_write_node as_instance_variable_or_write_node
            as_instance_variable_and_write_node as_instance_variable_operator_write_node);
        variable!(Ivar: as_class_variable_write_node as_class_variable_or_write_node
            as_class_variable_and_write_node as_class_variable_operator_write_node);
        variable!(Ivar: as_global_variable_write_node as_global_variable_or_write_node
            as_global_variable_and_write_node as_global_variable_operator_write_node);
        variable!(Constant: as_constant_write_node as_constant_or_write_node
            as_constant_and_write_node as_constant_operator_write_node);
        compound!(as_call_or_write_node as_call_and_write_node as_call_operator_write_node,
            |node| self.reader(
                node.receiver(), name(&node.read_name()), Vec::new(), node.is_safe_navigation()));
        compound!(as_index_or_write_node as_index_and_write_node as_index_operator_write_node,
        |node| {
            let keys = self.arguments(node.arguments());
            self.reader(node.receiver(), "[]".to_owned(), keys, false)
        });
        if let Some(node) = raw.as_constant_path_write_node() {
            let target = Kind::Constant(constant_path(&node.target().as_node())?);
            return Some(assign(place.node(target), self.node(&node.value())));
        }
        if let Some(node) = raw.as_multi_target_node() {
            let targets = node.lefts().iter().chain(node.rest());
            let targets = targets.chain(node.rights().iter());
            return Some(Kind::Array(targets.map(|each| self.node(&each)).collect()));
        }
        let node = raw.as_multi_write_node()?;
        let targets = node.lefts().iter().chain(node.rest());
        let targets = targets.chain(node.rights().iter()).collect();
        Some(self.multiple(targets, &node.value(), place))
    }

    fn reader(&mut self, of: Option<Raw<'_>>, name: String, keys: Vec<Node>, safe: bool) -> Kind {
        Kind::Call(Box::new(Call {
            receiver: of.map(|receiver| self.node(&receiver)),
            name,
            arguments: keys,
            block: None,
            is_safe: safe,
        }))
    }

    fn compound(&mut self, target: Kind, operator: &str, value: &Raw<'_>, place: &Place) -> Kind {
        let (target, value) = (place.node(target), self.node(value));
        let old = self.copy(&target);
        match operator {
            "||" => Kind::Or(Box::new([old, place.node(assign(target, value))])),
            "&&" => Kind::And(Box::new([old, place.node(assign(target, value))])),
            _ => assign(target, place.call(Some(old), operator, vec![value])),
        }
    }

    /// An attribute among the targets is written afterwards, from a local that Ruby can't name.
    fn multiple(&mut self, targets: Vec<Raw<'_>>, value: &Raw<'_>, place: &Place) -> Kind {
        let (mut variables, mut writes) = (Vec::new(), Vec::new());
        for (position, raw) in targets.iter().enumerate() {
            let attribute = raw.as_call_target_node().map(|call| {
                let reader = name(&call.name()).trim_end_matches('=').to_owned();
                self.reader(
                    Some(call.receiver()),
                    reader,
                    Vec::new(),
                    call.is_safe_navigation(),
                )
            });
            let element = raw.as_index_target_node().map(|call| {
                let keys = self.arguments(call.arguments());
                self.reader(Some(call.receiver()), "[]".to_owned(), keys, false)
            });
            let Some(target) = attribute.or(element) else {
                variables.push(self.node(raw));
                continue;
            };
            let local = place.node(Kind::Local(format!("{position}_assigned")));
            writes.push(place.node(assign(place.node(target), local.clone())));
            variables.push(local);
        }
        let first = assign(place.node(Kind::Array(variables)), self.node(value));
        Kind::Sequence([place.node(first)].into_iter().chain(writes).collect())
    }
}

fn assign(target: Node, value: Node) -> Kind {
    match target.kind {
        Kind::Call(mut call) => {
            call.name.push('=');
            call.arguments.push(value);
            Kind::Call(call)
        }
        _ => Kind::Assign(Box::new(target), Box::new(value)),
    }
}
