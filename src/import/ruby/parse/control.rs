//! Sequences, conditions, loops, jumps and handlers.

use ruby_prism::{self as prism, Node as Raw};

use super::{MAX_DEPTH, Parser};
use crate::import::ruby::{Call, Kind, Node, Param, ParamKind, Place, Routine};

impl Parser {
    pub(super) fn control(&mut self, raw: &Raw<'_>, place: &Place) -> Option<Kind> {
        let only = |node| Kind::Sequence(vec![node]);
        Some(match raw {
            Raw::ProgramNode { .. } => {
                Kind::Sequence(self.list(&raw.as_program_node()?.statements().body()))
            }
            Raw::StatementsNode { .. } => {
                Kind::Sequence(self.list(&raw.as_statements_node()?.body()))
            }
            Raw::ParenthesesNode { .. } => {
                only(self.optional(raw.as_parentheses_node()?.body(), place))
            }
            Raw::EmbeddedStatementsNode { .. } => {
                only(self.statements(raw.as_embedded_statements_node()?.statements(), place))
            }
            Raw::EmbeddedVariableNode { .. } => {
                only(self.node(&raw.as_embedded_variable_node()?.variable()))
            }
            Raw::ImplicitNode { .. } => only(self.node(&raw.as_implicit_node()?.value())),
            Raw::ShareableConstantNode { .. } => {
                only(self.node(&raw.as_shareable_constant_node()?.write()))
            }
            Raw::ElseNode { .. } => only(self.statements(raw.as_else_node()?.statements(), place)),
            Raw::IfNode { .. } => {
                let raw = raw.as_if_node()?;
                Kind::If(Box::new([
                    self.node(&raw.predicate()),
                    self.statements(raw.statements(), place),
                    self.optional(raw.subsequent(), place),
                ]))
            }
            Raw::UnlessNode { .. } => {
                let raw = raw.as_unless_node()?;
                Kind::If(Box::new([
                    self.node(&raw.predicate()),
                    self.otherwise(raw.else_clause(), place),
                    self.statements(raw.statements(), place),
                ]))
            }
            Raw::CaseNode { .. } => {
                let raw = raw.as_case_node()?;
                only(self.case(raw.predicate(), &raw.conditions(), raw.else_clause(), place))
            }
            Raw::CaseMatchNode { .. } => {
                let raw = raw.as_case_match_node()?;
                only(self.case(raw.predicate(), &raw.conditions(), raw.else_clause(), place))
            }
            Raw::AndNode { .. } => {
                let raw = raw.as_and_node()?;
                Kind::And(Box::new([self.node(&raw.left()), self.node(&raw.right())]))
            }
            Raw::OrNode { .. } => {
                let raw = raw.as_or_node()?;
                Kind::Or(Box::new([self.node(&raw.left()), self.node(&raw.right())]))
            }
            Raw::WhileNode { .. } => {
                let raw = raw.as_while_node()?;
                let condition = self.node(&raw.predicate());
                Kind::Repeat(Box::new([
                    condition,
                    self.statements(raw.statements(), place),
                ]))
            }
            Raw::UntilNode { .. } => {
                let raw = raw.as_until_node()?;
                let condition = place.call(Some(self.node(&raw.predicate())), "!", Vec::new());
                Kind::Repeat(Box::new([
                    condition,
                    self.statements(raw.statements(), place),
                ]))
            }
            Raw::ForNode { .. } => self.each(&raw.as_for_node()?, place),
            Raw::ReturnNode { .. } => Kind::Return(Box::new(
                self.result(raw.as_return_node()?.arguments(), place),
            )),
            Raw::NextNode { .. } => Kind::Next(Box::new(
                self.result(raw.as_next_node()?.arguments(), place),
            )),
            Raw::BreakNode { .. } => {
                let mut steps = self.arguments(raw.as_break_node()?.arguments());
                steps.push(place.node(Kind::Break));
                Kind::Sequence(steps)
            }
            Raw::YieldNode { .. } => Kind::Yield(self.arguments(raw.as_yield_node()?.arguments())),
            Raw::SuperNode { .. } => {
                let raw = raw.as_super_node()?;
                let arguments = self.arguments(raw.arguments());
                self.call_super(Some(arguments), raw.block(), place)
            }
            Raw::ForwardingSuperNode { .. } => {
                let block = raw.as_forwarding_super_node()?.block();
                self.call_super(None, block.map(|block| block.as_node()), place)
            }
            Raw::BeginNode { .. } => self.begin(&raw.as_begin_node()?, place),
            Raw::RescueModifierNode { .. } => {
                let raw = raw.as_rescue_modifier_node()?;
                let body = Box::new(self.node(&raw.expression()));
                Kind::Rescue(body, vec![self.node(&raw.rescue_expression())])
            }
            _ => return None,
        })
    }

    fn otherwise(&mut self, raw: Option<prism::ElseNode<'_>>, place: &Place) -> Node {
        self.statements(raw.and_then(|raw| raw.statements()), place)
    }

    fn result(&mut self, raw: Option<prism::ArgumentsNode<'_>>, place: &Place) -> Node {
        let mut values = self.arguments(raw);
        match values.len() {
            0 | 1 => values.pop().unwrap_or_else(|| place.node(Kind::Nil)),
            _ => place.node(Kind::Array(values)),
        }
    }

    fn call_super(&mut self, with: Option<Vec<Node>>, block: Option<Raw<'_>>, at: &Place) -> Kind {
        match block {
            Some(block) => Kind::Other(vec![at.node(Kind::Super(with)), self.node(&block)]),
            None => Kind::Super(with),
        }
    }

    fn case(
        &mut self,
        subject: Option<Raw<'_>>,
        arms: &prism::NodeList<'_>,
        otherwise: Option<prism::ElseNode<'_>>,
        place: &Place,
    ) -> Node {
        // Each arm nests one level deeper, so a very long table stays flat instead.
        let is_flat = arms.len() > MAX_DEPTH / 2;
        let levels = if is_flat { 0 } else { arms.len() };
        self.depth += levels;
        let subject = subject.map(|subject| self.node(&subject));
        let arms = arms.iter();
        let arms: Vec<_> = arms
            .filter_map(|arm| self.arm(&arm, subject.as_ref()))
            .collect();
        let otherwise = self.otherwise(otherwise, place);
        self.depth -= levels;
        if is_flat {
            let parts = arms.into_iter().flatten().chain([otherwise]);
            return place.node(Kind::Other(parts.collect()));
        }
        arms.into_iter().rfold(otherwise, |rest, [test, body]| {
            (test.place.clone()).node(Kind::If(Box::new([test, body, rest])))
        })
    }

    /// The test and the body.
    fn arm(&mut self, raw: &Raw<'_>, subject: Option<&Node>) -> Option<[Node; 2]> {
        let place = self.place(&raw.location());
        if let Some(arm) = raw.as_in_node() {
            let parts = vec![self.copy(subject?), self.node(&arm.pattern())];
            let test = place.node(Kind::Other(parts));
            return Some([test, self.statements(arm.statements(), &place)]);
        }
        let arm = raw.as_when_node()?;
        let patterns = self.list(&arm.conditions()).into_iter();
        let tests = patterns.map(|pattern| match subject {
            Some(subject) => place.call(Some(pattern), "===", vec![self.copy(subject)]),
            None => pattern,
        });
        let test = any_of(tests.collect(), &place);
        Some([test, self.statements(arm.statements(), &place)])
    }

    fn each(&mut self, raw: &prism::ForNode<'_>, place: &Place) -> Kind {
        let name = match self.node(&raw.index()).kind {
            Kind::Local(name) => name,
            _ => String::new(),
        };
        let routine = Routine {
            place: place.clone(),
            params: vec![Param {
                name,
                kind: ParamKind::Positional,
                default: None,
            }],
            body: self.statements(raw.statements(), place),
        };
        Kind::Call(Box::new(Call {
            receiver: Some(self.node(&raw.collection())),
            name: "each".to_owned(),
            arguments: Vec::new(),
            block: Some(place.node(Kind::Lambda(routine.into()))),
            is_safe: false,
        }))
    }

    fn begin(&mut self, raw: &prism::BeginNode<'_>, place: &Place) -> Kind {
        let mut body = self.statements(raw.statements(), place);
        if let Some(clause) = raw.else_clause() {
            body = place.node(Kind::Sequence(vec![body, self.node(&clause.as_node())]));
        }
        let clauses = std::iter::successors(raw.rescue_clause(), |clause| clause.subsequent());
        let handlers: Vec<_> = clauses
            .map(|clause| self.statements(clause.statements(), &self.place(&clause.location())))
            .collect();
        if !handlers.is_empty() {
            body = place.node(Kind::Rescue(Box::new(body), handlers));
        }
        let ensure = raw.ensure_clause();
        let ensure = ensure.map(|clause| self.statements(clause.statements(), place));
        Kind::Sequence([body].into_iter().chain(ensure).collect())
    }
}

/// Balanced, so that a long list is not deep.
fn any_of(mut tests: Vec<Node>, place: &Place) -> Node {
    if tests.len() <= 1 {
        return tests.pop().unwrap_or_else(|| place.node(Kind::Bool(false)));
    }
    let later = tests.split_off(tests.len() / 2);
    place.node(Kind::Or(Box::new([
        any_of(tests, place),
        any_of(later, place),
    ])))
}
