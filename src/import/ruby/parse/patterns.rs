//! Pattern matching, as tests and assignments.

use ruby_prism::Node as Raw;

use super::Parser;
use crate::import::ruby::{Kind, Line, Node};

impl Parser {
    /// Whether `value` matches, binding the pattern's variables.
    pub(super) fn pattern(&mut self, raw: &Raw<'_>, value: Node) -> Node {
        let line = self.line(&raw.location());
        let mut steps = Vec::new();
        let value = self.temporary(value, &mut steps);
        let tests = self
            .tests(raw, &value, line)
            .unwrap_or_else(|| vec![line.call(Some(self.node(raw)), "===", vec![value])]);
        let always = line.node(Kind::Bool(true));
        steps.push(tests.into_iter().fold(always, |all, test| {
            line.node(Kind::And(Box::new([all, test])))
        }));
        line.node(Kind::Sequence(steps))
    }

    /// `None` for a pattern that is just a value.
    fn tests(&mut self, raw: &Raw<'_>, value: &Node, line: Line) -> Option<Vec<Node>> {
        let ask = |name, arguments| line.call(Some(value.clone()), name, arguments);
        // Whether it has the pattern's shape is left open.
        let has_shape = line.node(Kind::Opaque(Vec::new()));
        let mut parts: Vec<(Raw<'_>, Node)> = Vec::new();
        let mut tests = Vec::new();
        match raw {
            Raw::LocalVariableTargetNode { .. } => {
                let bind = line.assign(self.node(raw), value.clone());
                tests.push(line.node(Kind::Sequence(vec![bind, line.node(Kind::Bool(true))])));
            }
            Raw::ImplicitNode { .. } => {
                parts.push((raw.as_implicit_node()?.value(), value.clone()))
            }
            Raw::ParenthesesNode { .. } => {
                parts.push((raw.as_parentheses_node()?.body()?, value.clone()))
            }
            Raw::PinnedVariableNode { .. } => {
                let pinned = self.node(&raw.as_pinned_variable_node()?.variable());
                tests.push(line.call(Some(pinned), "===", vec![value.clone()]));
            }
            Raw::PinnedExpressionNode { .. } => {
                let pinned = self.node(&raw.as_pinned_expression_node()?.expression());
                tests.push(line.call(Some(pinned), "===", vec![value.clone()]));
            }
            Raw::CapturePatternNode { .. } => {
                let raw = raw.as_capture_pattern_node()?;
                parts.extend([raw.value(), raw.target().as_node()].map(|it| (it, value.clone())));
            }
            Raw::AlternationPatternNode { .. } => {
                let raw = raw.as_alternation_pattern_node()?;
                let sides =
                    [raw.left(), raw.right()].map(|side| self.pattern(&side, value.clone()));
                tests.push(line.node(Kind::Or(Box::new(sides))));
            }
            Raw::IfNode { .. } => {
                let raw = raw.as_if_node()?;
                tests.push(self.pattern(&raw.statements()?.body().iter().next()?, value.clone()));
                tests.push(self.node(&raw.predicate()));
            }
            Raw::UnlessNode { .. } => {
                let raw = raw.as_unless_node()?;
                tests.push(self.pattern(&raw.statements()?.body().iter().next()?, value.clone()));
                tests.push(line.call(Some(self.node(&raw.predicate())), "!", Vec::new()));
            }
            Raw::ArrayPatternNode { .. } => {
                let raw = raw.as_array_pattern_node()?;
                tests.push(has_shape);
                parts.extend(raw.constant().map(|class| (class, value.clone())));
                let posts = (-(raw.posts().len() as i64)..).zip(raw.posts().iter());
                for (index, part) in (0..).zip(raw.requireds().iter()).chain(posts) {
                    let items = ask("deconstruct", Vec::new());
                    parts.push((
                        part,
                        line.call(Some(items), "[]", vec![line.node(Kind::Int(index))]),
                    ));
                }
                let rest = raw
                    .rest()
                    .and_then(|rest| rest.as_splat_node()?.expression());
                parts.extend(rest.map(|rest| (rest, ask("__some_items", Vec::new()))));
            }
            Raw::HashPatternNode { .. } => {
                let raw = raw.as_hash_pattern_node()?;
                tests.push(has_shape);
                parts.extend(raw.constant().map(|class| (class, value.clone())));
                for pair in raw.elements().iter().filter_map(|it| it.as_assoc_node()) {
                    let pairs = ask("deconstruct_keys", vec![line.node(Kind::Nil)]);
                    parts.push((
                        pair.value(),
                        line.call(Some(pairs), "[]", vec![self.node(&pair.key())]),
                    ));
                }
                let rest = raw
                    .rest()
                    .and_then(|rest| rest.as_assoc_splat_node()?.value());
                parts.extend(rest.map(|rest| (rest, ask("__some_items", Vec::new()))));
            }
            Raw::FindPatternNode { .. } => {
                tests.push(line.node(Kind::Unsupported("a find pattern")))
            }
            _ => return None,
        }
        tests.extend(
            parts
                .into_iter()
                .map(|(part, value)| self.pattern(&part, value)),
        );
        Some(tests)
    }
}
