//! Classes, modules, methods and blocks.

use std::rc::Rc;

use ruby_prism::{self as prism, Node as Raw};

use super::{Parser, name, text};
use crate::import::ruby::{Kind, Param, ParamKind, Place, Routine};

/// `None` if a part of it is computed.
pub(super) fn constant_path(raw: &Raw<'_>) -> Option<String> {
    let written = text(raw.location().as_slice());
    let written: String = written.split_whitespace().collect();
    let mut parts = written.trim_start_matches("::").split("::");
    let is_constant = |part: &str| {
        part.starts_with(char::is_uppercase)
            && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    parts.all(is_constant).then_some(written)
}

impl Parser {
    pub(super) fn definition(&mut self, raw: &Raw<'_>, place: &Place) -> Option<Kind> {
        Some(match raw {
            Raw::ClassNode { .. } => {
                let raw = raw.as_class_node()?;
                Kind::Class {
                    name: constant_path(&raw.constant_path())?,
                    superclass: raw.superclass().map(|parent| {
                        constant_path(&parent).unwrap_or_else(|| text(parent.location().as_slice()))
                    }),
                    body: Box::new(self.optional(raw.body(), place)),
                }
            }
            Raw::ModuleNode { .. } => {
                let raw = raw.as_module_node()?;
                let name = constant_path(&raw.constant_path())?;
                Kind::Module(name, Box::new(self.optional(raw.body(), place)))
            }
            Raw::SingletonClassNode { .. } => {
                let raw = raw.as_singleton_class_node()?;
                raw.expression().as_self_node()?;
                Kind::Singleton(Box::new(self.optional(raw.body(), place)))
            }
            Raw::DefNode { .. } => {
                let raw = raw.as_def_node()?;
                let params = self.params(raw.parameters());
                let routine = self.routine(params, raw.body(), place);
                Kind::Def(name(&raw.name()), raw.receiver().is_some(), routine)
            }
            Raw::AliasMethodNode { .. } => {
                let raw = raw.as_alias_method_node()?;
                let (new, old) = (self.node(&raw.new_name()), self.node(&raw.old_name()));
                Kind::Alias(new.text()?.to_owned(), old.text()?.to_owned())
            }
            Raw::BlockNode { .. } => {
                let raw = raw.as_block_node()?;
                let params = self.block_params(raw.parameters());
                Kind::Lambda(self.routine(params, raw.body(), place))
            }
            Raw::LambdaNode { .. } => {
                let raw = raw.as_lambda_node()?;
                let params = self.block_params(raw.parameters());
                Kind::Lambda(self.routine(params, raw.body(), place))
            }
            Raw::BlockArgumentNode { .. } => {
                let passed = raw.as_block_argument_node()?.expression()?;
                Kind::Sequence(vec![self.node(&passed)])
            }
            _ => return None,
        })
    }

    fn routine(&mut self, params: Vec<Param>, body: Option<Raw<'_>>, at: &Place) -> Rc<Routine> {
        Rc::new(Routine {
            place: at.clone(),
            params,
            body: self.optional(body, at),
        })
    }

    fn block_params(&mut self, raw: Option<Raw<'_>>) -> Vec<Param> {
        let Some(raw) = raw else { return Vec::new() };
        if let Some(written) = raw.as_block_parameters_node() {
            return self.params(written.parameters());
        }
        let names = match raw.as_numbered_parameters_node() {
            Some(numbered) => (1..=numbered.maximum()).map(|n| format!("_{n}")).collect(),
            None => vec!["it".to_owned()],
        };
        let positional = |name| Param {
            name,
            kind: ParamKind::Positional,
            default: None,
        };
        names.into_iter().map(positional).collect()
    }

    fn params(&mut self, raw: Option<prism::ParametersNode<'_>>) -> Vec<Param> {
        let Some(raw) = raw else { return Vec::new() };
        let all = (raw.requireds().iter().chain(raw.optionals().iter()))
            .chain(raw.rest())
            .chain(raw.posts().iter())
            .chain(raw.keywords().iter())
            .chain(raw.keyword_rest())
            .chain(raw.block());
        all.filter_map(|each| self.param(&each)).collect()
    }

    fn param(&mut self, raw: &Raw<'_>) -> Option<Param> {
        use ParamKind::{Block, Keyword, KeywordRest, Positional, Rest};
        let (kind, id, default) = match raw {
            Raw::RequiredParameterNode { .. } => (
                Positional,
                Some(raw.as_required_parameter_node()?.name()),
                None,
            ),
            Raw::OptionalParameterNode { .. } => {
                let raw = raw.as_optional_parameter_node()?;
                (Positional, Some(raw.name()), Some(raw.value()))
            }
            Raw::RequiredKeywordParameterNode { .. } => (
                Keyword,
                Some(raw.as_required_keyword_parameter_node()?.name()),
                None,
            ),
            Raw::OptionalKeywordParameterNode { .. } => {
                let raw = raw.as_optional_keyword_parameter_node()?;
                (Keyword, Some(raw.name()), Some(raw.value()))
            }
            Raw::RestParameterNode { .. } => (Rest, raw.as_rest_parameter_node()?.name(), None),
            Raw::KeywordRestParameterNode { .. } => (
                KeywordRest,
                raw.as_keyword_rest_parameter_node()?.name(),
                None,
            ),
            Raw::BlockParameterNode { .. } => (Block, raw.as_block_parameter_node()?.name(), None),
            Raw::MultiTargetNode { .. } => (Positional, None, None),
            Raw::ForwardingParameterNode { .. } | Raw::ImplicitRestNode { .. } => {
                (Rest, None, None)
            }
            _ => return None,
        };
        Some(Param {
            name: id.as_ref().map(name).unwrap_or_default(),
            kind,
            default: default.map(|value| self.node(&value)),
        })
    }
}
