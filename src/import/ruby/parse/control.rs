//! Sequences, conditions, loops, jumps and handlers.

use std::rc::Rc;

use ruby_prism::{self as prism, Node as Raw};

use super::Parser;
use crate::import::ruby::{
    Argument, Call, Kind, Line, Node, Param, ParamKind, Rescue, Routine, sym,
};

impl Parser {
    pub(super) fn control(&mut self, raw: &Raw<'_>, line: Line) -> Option<Kind> {
        let only = |node| Kind::Sequence(vec![node]);
        Some(match raw {
            Raw::ProgramNode { .. } => {
                Kind::Sequence(self.list(&raw.as_program_node()?.statements().body()))
            }
            Raw::StatementsNode { .. } => {
                Kind::Sequence(self.list(&raw.as_statements_node()?.body()))
            }
            Raw::ParenthesesNode { .. } => {
                only(self.optional(raw.as_parentheses_node()?.body(), line))
            }
            Raw::EmbeddedStatementsNode { .. } => {
                only(self.statements(raw.as_embedded_statements_node()?.statements(), line))
            }
            Raw::EmbeddedVariableNode { .. } => {
                only(self.node(&raw.as_embedded_variable_node()?.variable()))
            }
            Raw::ImplicitNode { .. } => only(self.node(&raw.as_implicit_node()?.value())),
            Raw::ShareableConstantNode { .. } => {
                only(self.node(&raw.as_shareable_constant_node()?.write()))
            }
            Raw::ElseNode { .. } => only(self.statements(raw.as_else_node()?.statements(), line)),
            Raw::IfNode { .. } => {
                let raw = raw.as_if_node()?;
                Kind::If(Box::new([
                    self.node(&raw.predicate()),
                    self.statements(raw.statements(), line),
                    self.optional(raw.subsequent(), line),
                ]))
            }
            Raw::UnlessNode { .. } => {
                let raw = raw.as_unless_node()?;
                Kind::If(Box::new([
                    self.node(&raw.predicate()),
                    self.optional(raw.else_clause().map(|it| it.as_node()), line),
                    self.statements(raw.statements(), line),
                ]))
            }
            Raw::CaseNode { .. } => {
                let raw = raw.as_case_node()?;
                let otherwise = self.optional(raw.else_clause().map(|it| it.as_node()), line);
                self.case(raw.predicate(), &raw.conditions(), otherwise)
            }
            Raw::CaseMatchNode { .. } => {
                let raw = raw.as_case_match_node()?;
                let otherwise = raw.else_clause().map(|it| self.node(&it.as_node()));
                self.case(
                    raw.predicate(),
                    &raw.conditions(),
                    otherwise.unwrap_or(unmatched(line)),
                )
            }
            Raw::MatchPredicateNode { .. } => {
                let raw = raw.as_match_predicate_node()?;
                let value = self.node(&raw.value());
                only(self.pattern(&raw.pattern(), value))
            }
            Raw::MatchRequiredNode { .. } => {
                let raw = raw.as_match_required_node()?;
                let value = self.node(&raw.value());
                Kind::Or(Box::new([
                    self.pattern(&raw.pattern(), value),
                    unmatched(line),
                ]))
            }
            Raw::MatchWriteNode { .. } => {
                let raw = raw.as_match_write_node()?;
                let groups = self.list(&raw.targets()).into_iter();
                let groups =
                    groups.map(|group| line.assign(group, line.node(Kind::Opaque(Vec::new()))));
                Kind::Sequence(groups.chain([self.node(&raw.call().as_node())]).collect())
            }
            Raw::AndNode { .. } => {
                let raw = raw.as_and_node()?;
                Kind::And(Box::new([self.node(&raw.left()), self.node(&raw.right())]))
            }
            Raw::OrNode { .. } => {
                let raw = raw.as_or_node()?;
                Kind::Or(Box::new([self.node(&raw.left()), self.node(&raw.right())]))
            }
            Raw::DefinedNode { .. } => {
                Kind::Defined(Box::new(self.node(&raw.as_defined_node()?.value())))
            }
            Raw::WhileNode { .. } => {
                let raw = raw.as_while_node()?;
                let (condition, body) = (
                    self.node(&raw.predicate()),
                    self.statements(raw.statements(), line),
                );
                repeat(condition, body, raw.is_begin_modifier())
            }
            Raw::UntilNode { .. } => {
                let raw = raw.as_until_node()?;
                let condition = line.call(Some(self.node(&raw.predicate())), "!", Vec::new());
                repeat(
                    condition,
                    self.statements(raw.statements(), line),
                    raw.is_begin_modifier(),
                )
            }
            Raw::ForNode { .. } => self.each(&raw.as_for_node()?, line),
            Raw::ReturnNode { .. } => {
                Kind::Return(self.result(raw.as_return_node()?.arguments(), line))
            }
            Raw::NextNode { .. } => Kind::Next(self.result(raw.as_next_node()?.arguments(), line)),
            Raw::BreakNode { .. } => {
                Kind::Break(self.result(raw.as_break_node()?.arguments(), line))
            }
            Raw::RetryNode { .. } => Kind::Retry,
            Raw::RedoNode { .. } => Kind::Unsupported("`redo`"),
            Raw::YieldNode { .. } => Kind::Yield(self.arguments(raw.as_yield_node()?.arguments())),
            Raw::SuperNode { .. } => {
                let raw = raw.as_super_node()?;
                let block = raw.block().map(|block| Box::new(self.node(&block)));
                Kind::Super(Some(self.arguments(raw.arguments())), block)
            }
            Raw::ForwardingSuperNode { .. } => {
                let block = raw.as_forwarding_super_node()?.block();
                Kind::Super(
                    None,
                    block.map(|block| Box::new(self.node(&block.as_node()))),
                )
            }
            Raw::BeginNode { .. } => only(self.begin(&raw.as_begin_node()?, line)),
            Raw::RescueModifierNode { .. } => {
                let raw = raw.as_rescue_modifier_node()?;
                let handler = Rescue {
                    classes: Vec::new(),
                    target: None,
                    body: self.node(&raw.rescue_expression()),
                };
                Kind::Rescue(Box::new(self.node(&raw.expression())), vec![handler], None)
            }
            _ => return None,
        })
    }

    fn result(&mut self, raw: Option<prism::ArgumentsNode<'_>>, line: Line) -> Box<Node> {
        let values = self.arguments(raw);
        Box::new(match &values[..] {
            [] => line.node(Kind::Nil),
            [Argument::Plain(value) | Argument::Keywords(value)] => value.clone(),
            _ => line.node(Kind::Array(values)),
        })
    }

    fn case(
        &mut self,
        subject: Option<Raw<'_>>,
        arms: &prism::NodeList<'_>,
        otherwise: Node,
    ) -> Kind {
        let mut steps = Vec::new();
        let subject = subject.map(|subject| self.node(&subject));
        let subject = subject.map(|subject| self.temporary(subject, &mut steps));
        let arms: Vec<_> = arms
            .iter()
            .filter_map(|arm| self.arm(&arm, subject.as_ref()))
            .collect();
        steps.push(arms.into_iter().rfold(otherwise, |rest, [test, body]| {
            test.line.node(Kind::If(Box::new([test, body, rest])))
        }));
        Kind::Sequence(steps)
    }

    /// The test and the body.
    fn arm(&mut self, raw: &Raw<'_>, subject: Option<&Node>) -> Option<[Node; 2]> {
        let line = self.line(&raw.location());
        if let Some(arm) = raw.as_in_node() {
            let test = self.pattern(&arm.pattern(), subject?.clone());
            return Some([test, self.statements(arm.statements(), line)]);
        }
        let arm = raw.as_when_node()?;
        let tests =
            self.items(&arm.conditions())
                .into_iter()
                .map(|pattern| match (subject, pattern) {
                    (Some(subject), spread @ Argument::Splat(_)) => {
                        let patterns = line.node(Kind::Array(vec![spread]));
                        line.call(Some(patterns), "__any_matches?", vec![subject.clone()])
                    }
                    (Some(subject), pattern) => {
                        line.call(Some(pattern.node().clone()), "===", vec![subject.clone()])
                    }
                    (None, pattern) => pattern.node().clone(),
                });
        let test = tests.reduce(|first, second| line.node(Kind::Or(Box::new([first, second]))))?;
        Some([test, self.statements(arm.statements(), line)])
    }

    /// `each`, with a block that has no variables of its own.
    fn each(&mut self, raw: &prism::ForNode<'_>, line: Line) -> Kind {
        let name = sym(Routine::SHARED_SCOPE);
        let bind = line.assign(self.node(&raw.index()), line.node(Kind::Local(name, 0)));
        let routine = Routine {
            name,
            line,
            params: vec![Param {
                name,
                kind: ParamKind::Positional,
                default: None,
            }],
            body: line.node(Kind::Sequence(vec![
                bind,
                self.statements(raw.statements(), line),
            ])),
        };
        Kind::Call(Box::new(Call {
            receiver: Some(self.node(&raw.collection())),
            name: sym("each"),
            arguments: Vec::new(),
            block: Some(line.node(Kind::Closure(Rc::new(routine), false))),
            is_safe: false,
        }))
    }

    fn begin(&mut self, raw: &prism::BeginNode<'_>, line: Line) -> Node {
        let mut body = self.statements(raw.statements(), line);
        let clauses = std::iter::successors(raw.rescue_clause(), |clause| clause.subsequent());
        let handlers = clauses.map(|clause| Rescue {
            classes: self.items(&clause.exceptions()),
            target: clause.reference().map(|target| self.node(&target)),
            body: self.statements(clause.statements(), self.line(&clause.location())),
        });
        let handlers: Vec<_> = handlers.collect();
        if !handlers.is_empty() {
            let otherwise = raw
                .else_clause()
                .map(|it| Box::new(self.node(&it.as_node())));
            body = line.node(Kind::Rescue(Box::new(body), handlers, otherwise));
        }
        match raw.ensure_clause() {
            Some(clause) => line.node(Kind::Ensure(Box::new([
                body,
                self.statements(clause.statements(), line),
            ]))),
            None => body,
        }
    }
}

impl Routine {
    /// The name of the body of a `for`.
    pub const SHARED_SCOPE: &str = "%for";
}

fn unmatched(line: Line) -> Node {
    let error = line.node(Kind::Constant(None, sym("NoMatchingPatternError")));
    line.call(None, "raise", vec![error])
}

fn repeat(condition: Node, body: Node, tests_last: bool) -> Kind {
    if !tests_last {
        return Kind::While(Box::new([condition, body]));
    }
    let line = condition.line;
    let leave = line.node(Kind::Break(Box::new(line.node(Kind::Nil))));
    let body = Kind::Sequence(vec![
        body,
        line.node(Kind::Or(Box::new([condition, leave]))),
    ]);
    Kind::While(Box::new([line.node(Kind::Bool(true)), line.node(body)]))
}
