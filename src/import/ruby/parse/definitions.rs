//! Classes, modules, methods and blocks.

use std::mem;
use std::rc::Rc;

use ruby_prism::{self as prism, Node as Raw};

use super::{Parser, name};
use crate::import::ruby::{Kind, Line, Node, Param, ParamKind, Routine, Sym, sym};

/// The parameters, and the steps that take apart those written as `(a, b)`.
#[derive(Default)]
struct Signature(Vec<Param>, Vec<Node>);

impl Signature {
    fn add(&mut self, name: Sym, kind: ParamKind, default: Option<Node>) {
        self.0.push(Param {
            name,
            kind,
            default,
        });
    }
}

impl Parser {
    pub(super) fn definition(&mut self, raw: &Raw<'_>, line: Line) -> Option<Kind> {
        Some(match raw {
            Raw::ClassNode { .. } => {
                let raw = raw.as_class_node()?;
                Kind::Class(
                    Box::new(self.node(&raw.constant_path())),
                    raw.superclass().map(|parent| Box::new(self.node(&parent))),
                    Box::new(self.optional(raw.body(), line)),
                )
            }
            Raw::ModuleNode { .. } => {
                let raw = raw.as_module_node()?;
                Kind::Module(Box::new([
                    self.node(&raw.constant_path()),
                    self.optional(raw.body(), line),
                ]))
            }
            Raw::SingletonClassNode { .. } => {
                let raw = raw.as_singleton_class_node()?;
                Kind::Singleton(Box::new([
                    self.node(&raw.expression()),
                    self.optional(raw.body(), line),
                ]))
            }
            Raw::DefNode { .. } => {
                let raw = raw.as_def_node()?;
                let object = raw.receiver().map(|object| Box::new(self.node(&object)));
                let blocks = mem::take(&mut self.blocks);
                let signature = self.params(raw.parameters(), line);
                let routine = self.routine(name(&raw.name()), signature, raw.body(), line);
                self.blocks = blocks;
                Kind::Def(object, routine)
            }
            Raw::AliasMethodNode { .. } => {
                let raw = raw.as_alias_method_node()?;
                Kind::Alias(Box::new([
                    self.node(&raw.new_name()),
                    self.node(&raw.old_name()),
                ]))
            }
            Raw::BlockNode { .. } => {
                let raw = raw.as_block_node()?;
                Kind::Closure(self.block(raw.parameters(), raw.body(), line), false)
            }
            Raw::LambdaNode { .. } => {
                let raw = raw.as_lambda_node()?;
                Kind::Closure(self.block(raw.parameters(), raw.body(), line), true)
            }
            Raw::BlockArgumentNode { .. } => {
                let passed = raw.as_block_argument_node()?.expression();
                Kind::Sequence(vec![
                    passed.map_or(self.anonymous("&", line), |it| self.node(&it)),
                ])
            }
            _ => return None,
        })
    }

    fn routine(
        &mut self,
        name: Sym,
        signature: Signature,
        body: Option<Raw<'_>>,
        line: Line,
    ) -> Rc<Routine> {
        let Signature(params, mut steps) = signature;
        let mut body = self.optional(body, line);
        if !steps.is_empty() {
            steps.push(body);
            body = line.node(Kind::Sequence(steps));
        }
        Rc::new(Routine {
            name,
            line,
            params,
            body,
        })
    }

    fn block(&mut self, params: Option<Raw<'_>>, body: Option<Raw<'_>>, line: Line) -> Rc<Routine> {
        self.blocks += 1;
        let mut signature = Signature::default();
        if let Some(params) = params {
            if let Some(written) = params.as_block_parameters_node() {
                signature = self.params(written.parameters(), line);
            } else if let Some(numbered) = params.as_numbered_parameters_node() {
                for number in 1..=numbered.maximum() {
                    signature.add(sym(&format!("_{number}")), ParamKind::Positional, None);
                }
            } else {
                signature.add(sym("it"), ParamKind::Positional, None);
            }
        }
        let routine = self.routine(sym("block"), signature, body, line);
        self.blocks -= 1;
        routine
    }

    fn params(&mut self, raw: Option<prism::ParametersNode<'_>>, line: Line) -> Signature {
        let mut signature = Signature::default();
        let Some(raw) = raw else { return signature };
        let all = (raw.requireds().iter().chain(raw.optionals().iter()))
            .chain(raw.rest())
            .chain(raw.posts().iter())
            .chain(raw.keywords().iter())
            .chain(raw.keyword_rest())
            .chain(raw.block());
        for each in all {
            self.param(&each, &mut signature, line);
        }
        signature
    }

    fn param(&mut self, raw: &Raw<'_>, signature: &mut Signature, line: Line) -> Option<()> {
        use ParamKind::{Block, Keyword, KeywordRest, Positional, Rest};
        let named =
            |id: Option<prism::ConstantId<'_>>, otherwise| id.as_ref().map_or(sym(otherwise), name);
        match raw {
            Raw::RequiredParameterNode { .. } => {
                signature.add(
                    name(&raw.as_required_parameter_node()?.name()),
                    Positional,
                    None,
                );
            }
            Raw::OptionalParameterNode { .. } => {
                let raw = raw.as_optional_parameter_node()?;
                signature.add(name(&raw.name()), Positional, Some(self.node(&raw.value())));
            }
            Raw::RequiredKeywordParameterNode { .. } => {
                signature.add(
                    name(&raw.as_required_keyword_parameter_node()?.name()),
                    Keyword,
                    None,
                );
            }
            Raw::OptionalKeywordParameterNode { .. } => {
                let raw = raw.as_optional_keyword_parameter_node()?;
                signature.add(name(&raw.name()), Keyword, Some(self.node(&raw.value())));
            }
            Raw::RestParameterNode { .. } => {
                signature.add(named(raw.as_rest_parameter_node()?.name(), "*"), Rest, None);
            }
            Raw::KeywordRestParameterNode { .. } => {
                signature.add(
                    named(raw.as_keyword_rest_parameter_node()?.name(), "**"),
                    KeywordRest,
                    None,
                );
            }
            Raw::BlockParameterNode { .. } => {
                signature.add(
                    named(raw.as_block_parameter_node()?.name(), "&"),
                    Block,
                    None,
                );
            }
            Raw::MultiTargetNode { .. } => {
                let whole = sym(&format!("%param{}", signature.0.len()));
                signature.add(whole, Positional, None);
                signature
                    .1
                    .push(line.assign(self.node(raw), line.node(Kind::Local(whole, 0))));
            }
            Raw::ImplicitRestNode { .. } => signature.add(sym("*"), Rest, None),
            Raw::ForwardingParameterNode { .. } => {
                for (name, kind) in [("*", Rest), ("**", KeywordRest), ("&", Block)] {
                    signature.add(sym(name), kind, None);
                }
            }
            _ => {}
        }
        Some(())
    }
}
