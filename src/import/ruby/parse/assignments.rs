//! Variables, and every form of assignment as a plain one.

use ruby_prism::{self as prism, Node as Raw};

use super::{Parser, name, word};
use crate::import::ruby::{Argument, Call, Kind, Line, Node, Sym, sym};

impl Parser {
    /// A variable or a constant, to read or as a target.
    pub(super) fn variable(&mut self, raw: &Raw<'_>) -> Option<Kind> {
        let written = || word(raw.location().as_slice());
        let line = self.line(&raw.location());
        Some(match raw {
            Raw::LocalVariableReadNode { .. } => {
                let raw = raw.as_local_variable_read_node()?;
                Kind::Local(name(&raw.name()), raw.depth())
            }
            Raw::LocalVariableTargetNode { .. } => {
                let raw = raw.as_local_variable_target_node()?;
                Kind::Local(name(&raw.name()), raw.depth())
            }
            Raw::ItLocalVariableReadNode { .. } | Raw::RequiredParameterNode { .. } => {
                Kind::Local(written(), 0)
            }
            Raw::InstanceVariableReadNode { .. } | Raw::InstanceVariableTargetNode { .. } => {
                Kind::Ivar(written())
            }
            Raw::ClassVariableReadNode { .. } | Raw::ClassVariableTargetNode { .. } => {
                Kind::ClassVariable(written())
            }
            Raw::GlobalVariableReadNode { .. } | Raw::GlobalVariableTargetNode { .. } => {
                Kind::Global(written())
            }
            Raw::ConstantReadNode { .. } | Raw::ConstantTargetNode { .. } => {
                Kind::Constant(None, written())
            }
            Raw::ConstantPathNode { .. } => {
                let raw = raw.as_constant_path_node()?;
                self.constant_in(raw.parent(), name(&raw.name()?), line)
            }
            Raw::ConstantPathTargetNode { .. } => {
                let raw = raw.as_constant_path_target_node()?;
                self.constant_in(raw.parent(), name(&raw.name()?), line)
            }
            Raw::CallTargetNode { .. } => {
                let raw = raw.as_call_target_node()?;
                let receiver = self.node(&raw.receiver());
                send(
                    receiver,
                    name(&raw.name()),
                    Vec::new(),
                    raw.is_safe_navigation(),
                )
            }
            Raw::IndexTargetNode { .. } => {
                let raw = raw.as_index_target_node()?;
                let receiver = self.node(&raw.receiver());
                send(receiver, sym("[]="), self.arguments(raw.arguments()), false)
            }
            Raw::MultiTargetNode { .. } => {
                let raw = raw.as_multi_target_node()?;
                self.targets(&raw.lefts(), raw.rest(), &raw.rights(), line)
            }
            _ => return None,
        })
    }

    fn constant_in(&mut self, outer: Option<Raw<'_>>, name: Sym, line: Line) -> Kind {
        let outer = outer.map_or(line.node(Kind::TopLevel), |outer| self.node(&outer));
        Kind::Constant(Some(Box::new(outer)), name)
    }

    fn targets(
        &mut self,
        lefts: &prism::NodeList<'_>,
        rest: Option<Raw<'_>>,
        rights: &prism::NodeList<'_>,
        line: Line,
    ) -> Kind {
        let mut targets: Vec<_> = self.list(lefts).into_iter().map(Argument::Plain).collect();
        if let Some(rest) = rest {
            let named = rest.as_splat_node().and_then(|splat| splat.expression());
            let unused = line.node(Kind::Local(sym("%"), 0));
            targets.push(Argument::Splat(named.map_or(unused, |it| self.node(&it))));
        }
        targets.extend(self.list(rights).into_iter().map(Argument::Plain));
        Kind::Array(targets)
    }

    pub(super) fn assignment(&mut self, raw: &Raw<'_>, line: Line) -> Option<Kind> {
        // Prism has a type for each pair of a target and an operator, and no trait over them.
        macro_rules! compound {
            ($or:ident $and:ident $operator:ident, |$node:ident, $steps:ident| $ends:expr) => {
                compound!(@one $or, sym("||"), |$node, $steps| $ends);
                compound!(@one $and, sym("&&"), |$node, $steps| $ends);
                compound!(@one $operator, name(&$node.binary_operator()), |$node, $steps| $ends);
            };
            (@one $cast:ident, $operator:expr, |$node:ident, $steps:ident| $ends:expr) => {
                if let Some($node) = raw.$cast() {
                    let mut steps = Vec::new();
                    let $steps = &mut steps;
                    let ends: [Kind; 2] = $ends;
                    let value = self.node(&$node.value());
                    $steps.push(compound(ends.map(|end| line.node(end)), $operator, value));
                    return Some(Kind::Sequence(steps));
                }
            };
        }
        macro_rules! variable {
            ($plain:ident $or:ident $and:ident $operator:ident, |$node:ident| $target:expr) => {
                if let Some($node) = raw.$plain() {
                    return Some(line.assign(line.node($target), self.node(&$node.value())).kind);
                }
                compound!($or $and $operator, |$node, steps| [$target, $target]);
            };
        }
        variable!(as_local_variable_write_node as_local_variable_or_write_node
            as_local_variable_and_write_node as_local_variable_operator_write_node,
            |node| Kind::Local(name(&node.name()), node.depth()));
        variable!(as_instance_variable_write_node as_instance_variable_or_write_node
            as_instance_variable_and_write_node as_instance_variable_operator_write_node,
            |node| Kind::Ivar(name(&node.name())));
        variable!(as_class_variable_write_node as_class_variable_or_write_node
            as_class_variable_and_write_node as_class_variable_operator_write_node,
            |node| Kind::ClassVariable(name(&node.name())));
        variable!(as_global_variable_write_node as_global_variable_or_write_node
            as_global_variable_and_write_node as_global_variable_operator_write_node,
            |node| Kind::Global(name(&node.name())));
        variable!(as_constant_write_node as_constant_or_write_node
            as_constant_and_write_node as_constant_operator_write_node,
            |node| Kind::Constant(None, name(&node.name())));
        variable!(as_constant_path_write_node as_constant_path_or_write_node
            as_constant_path_and_write_node as_constant_path_operator_write_node,
            |node| self.variable(&node.target().as_node())?);
        compound!(as_call_or_write_node as_call_and_write_node as_call_operator_write_node,
        |node, steps| {
            let receiver = self.optional(node.receiver(), line);
            let receiver = self.temporary(receiver, steps);
            [node.read_name(), node.write_name()]
                .map(|id| send(receiver.clone(), name(&id), Vec::new(), node.is_safe_navigation()))
        });
        compound!(as_index_or_write_node as_index_and_write_node as_index_operator_write_node,
        |node, steps| {
            let receiver = self.optional(node.receiver(), line);
            let receiver = self.temporary(receiver, steps);
            let keys = self.arguments(node.arguments()).into_iter();
            let keys = keys.map(|key| Argument::Plain(self.temporary(key.node().clone(), steps)));
            let keys: Vec<_> = keys.collect();
            ["[]", "[]="].map(|name| send(receiver.clone(), sym(name), keys.clone(), false))
        });
        let node = raw.as_multi_write_node()?;
        let targets = self.targets(&node.lefts(), node.rest(), &node.rights(), line);
        Some(
            line.assign(line.node(targets), self.node(&node.value()))
                .kind,
        )
    }
}

fn send(receiver: Node, name: Sym, arguments: Vec<Argument>, is_safe: bool) -> Kind {
    Kind::Call(Box::new(Call {
        receiver: Some(receiver),
        name,
        arguments,
        block: None,
        is_safe,
    }))
}

fn compound([read, write]: [Node; 2], operator: Sym, value: Node) -> Node {
    let line = read.line;
    match &*operator.text() {
        "||" if matches!(read.kind, Kind::Constant(..)) => {
            let defined = line.node(Kind::Defined(Box::new(read.clone())));
            line.node(Kind::If(Box::new([
                defined,
                read,
                line.assign(write, value),
            ])))
        }
        "||" => line.node(Kind::Or(Box::new([read, line.assign(write, value)]))),
        "&&" => line.node(Kind::And(Box::new([read, line.assign(write, value)]))),
        operator => line.assign(write, line.call(Some(read), operator, vec![value])),
    }
}
