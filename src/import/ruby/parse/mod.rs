//! From Ruby source to a [`Node`].

mod assignments;
mod control;
mod definitions;

use std::rc::Rc;

use ruby_prism::{self as prism, Node as Raw, Visit};

use super::{Call, Kind, Node, Place};
use crate::import::spec::Gap;

/// Everything that walks the tree recurses.
const MAX_DEPTH: usize = 200;
/// `case` and `||=` repeat a part, so that nesting them multiplies the tree.
const MAX_COPIED_NODES: usize = 200_000;

/// Prism recurses up to ten thousand levels before it gives up.
const PRISM_STACK_BYTES: usize = 256 << 20;

/// The tree of one file, or why it has none.
pub fn parse(file: &str, source: &[u8]) -> Result<Node, Gap> {
    // A tree can't leave its thread, so a first reading on a large stack only vets the file.
    let vet = || (convert(file, source).err()).map(|gap| (gap.place.line, gap.what));
    let fault = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(PRISM_STACK_BYTES);
        thread.spawn_scoped(scope, vet).ok()?.join().ok()?
    });
    match fault {
        Some((line, what)) => Err(Gap::new(
            &Place {
                file: file.into(),
                line,
            },
            what,
        )),
        None => convert(file, source),
    }
}

fn convert(file: &str, source: &[u8]) -> Result<Node, Gap> {
    let result = prism::parse(source);
    let mut parser = Parser {
        file: file.into(),
        depth: 0,
        copied: 0,
        too_deep: None,
    };
    if let Some(error) = result.errors().next() {
        return Err(Gap {
            place: parser.place(&error.location()),
            what: format!("a file with a syntax error: {}", text(error.message())),
        });
    }
    let tree = parser.node(&result.node());
    match parser.too_deep {
        Some(place) => Err(Gap::new(&place, "a file whose code is nested too deeply")),
        None => Ok(tree),
    }
}

struct Parser {
    file: Rc<str>,
    depth: usize,
    copied: usize,
    too_deep: Option<Place>,
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn name(id: &prism::ConstantId<'_>) -> String {
    text(id.as_slice())
}

impl Parser {
    fn place(&self, location: &prism::Location<'_>) -> Place {
        Place {
            file: self.file.clone(),
            line: u32::try_from(location.start_line()).unwrap_or(1),
        }
    }

    fn node(&mut self, raw: &Raw<'_>) -> Node {
        let place = self.place(&raw.location());
        if self.depth >= MAX_DEPTH {
            self.too_deep.get_or_insert_with(|| place.clone());
            return place.node(Kind::Nil);
        }
        self.depth += 1;
        let kind = (self.literal(raw))
            .or_else(|| self.call(raw))
            .or_else(|| self.control(raw, &place))
            .or_else(|| self.assignment(raw, &place))
            .or_else(|| self.definition(raw, &place))
            .unwrap_or_else(|| Kind::Other(self.children(raw)));
        self.depth -= 1;
        match kind {
            Kind::Sequence(mut parts) if parts.len() <= 1 => {
                parts.pop().unwrap_or_else(|| place.node(Kind::Nil))
            }
            kind => Node { place, kind },
        }
    }

    fn optional(&mut self, raw: Option<Raw<'_>>, place: &Place) -> Node {
        raw.map_or_else(|| place.node(Kind::Nil), |raw| self.node(&raw))
    }

    fn statements(&mut self, raw: Option<prism::StatementsNode<'_>>, place: &Place) -> Node {
        self.optional(raw.map(|raw| raw.as_node()), place)
    }

    fn list(&mut self, raw: &prism::NodeList<'_>) -> Vec<Node> {
        raw.iter().map(|each| self.node(&each)).collect()
    }

    fn arguments(&mut self, raw: Option<prism::ArgumentsNode<'_>>) -> Vec<Node> {
        raw.map_or_else(Vec::new, |raw| self.list(&raw.arguments()))
    }

    fn copy(&mut self, node: &Node) -> Node {
        if self.copied > MAX_COPIED_NODES {
            self.too_deep.get_or_insert_with(|| node.place.clone());
            return node.place.node(Kind::Nil);
        }
        self.copied += node.descendants().count();
        node.clone()
    }

    fn literal(&mut self, raw: &Raw<'_>) -> Option<Kind> {
        Some(match raw {
            Raw::NilNode { .. } => Kind::Nil,
            Raw::TrueNode { .. } => Kind::Bool(true),
            Raw::FalseNode { .. } => Kind::Bool(false),
            Raw::SelfNode { .. } => Kind::SelfRef,
            Raw::IntegerNode { .. } => {
                let value: i32 = raw.as_integer_node()?.value().try_into().ok()?;
                Kind::Int(value.into())
            }
            Raw::StringNode { .. } => Kind::Text(text(raw.as_string_node()?.unescaped())),
            Raw::SymbolNode { .. } => Kind::Text(text(raw.as_symbol_node()?.unescaped())),
            Raw::InterpolatedStringNode { .. } => {
                Kind::joined(self.list(&raw.as_interpolated_string_node()?.parts()))
            }
            Raw::InterpolatedSymbolNode { .. } => {
                Kind::joined(self.list(&raw.as_interpolated_symbol_node()?.parts()))
            }
            Raw::ArrayNode { .. } => Kind::Array(self.list(&raw.as_array_node()?.elements())),
            Raw::HashNode { .. } => self.hash(&raw.as_hash_node()?.elements()),
            Raw::KeywordHashNode { .. } => self.hash(&raw.as_keyword_hash_node()?.elements()),
            Raw::SplatNode { .. } => self.splat(raw.as_splat_node()?.expression(), raw),
            Raw::AssocSplatNode { .. } => self.splat(raw.as_assoc_splat_node()?.value(), raw),
            Raw::ForwardingArgumentsNode { .. } => self.splat(None, raw),
            Raw::ConstantReadNode { .. }
            | Raw::ConstantPathNode { .. }
            | Raw::ConstantTargetNode { .. } => Kind::Constant(definitions::constant_path(raw)?),
            Raw::LocalVariableReadNode { .. } => {
                Kind::Local(name(&raw.as_local_variable_read_node()?.name()))
            }
            Raw::LocalVariableTargetNode { .. } | Raw::ItLocalVariableReadNode { .. } => {
                Kind::Local(text(raw.location().as_slice()))
            }
            Raw::InstanceVariableReadNode { .. }
            | Raw::InstanceVariableTargetNode { .. }
            | Raw::ClassVariableReadNode { .. }
            | Raw::ClassVariableTargetNode { .. }
            | Raw::GlobalVariableReadNode { .. }
            | Raw::GlobalVariableTargetNode { .. } => Kind::Ivar(text(raw.location().as_slice())),
            _ => return None,
        })
    }

    /// A bare `*`, `**` or `...` spreads something unknown.
    fn splat(&mut self, spread: Option<Raw<'_>>, raw: &Raw<'_>) -> Kind {
        Kind::Splat(Box::new(match spread {
            Some(spread) => self.node(&spread),
            None => self.place(&raw.location()).node(Kind::Other(Vec::new())),
        }))
    }

    fn hash(&mut self, elements: &prism::NodeList<'_>) -> Kind {
        let pair = |element: Raw<'_>| match element.as_assoc_node() {
            Some(pair) => (self.node(&pair.key()), self.node(&pair.value())),
            None => {
                let splat = self.node(&element);
                let nil = splat.place.node(Kind::Nil);
                (splat, nil)
            }
        };
        Kind::Hash(elements.iter().map(pair).collect())
    }

    fn call(&mut self, raw: &Raw<'_>) -> Option<Kind> {
        let raw = raw.as_call_node()?;
        let call = Call {
            receiver: raw.receiver().map(|receiver| self.node(&receiver)),
            name: name(&raw.name()),
            arguments: self.arguments(raw.arguments()),
            block: raw.block().map(|block| self.node(&block)),
            is_safe: raw.is_safe_navigation(),
        };
        let makes_lambda = match &call.receiver {
            None => matches!(call.name.as_str(), "lambda" | "proc"),
            Some(receiver) => call.name == "new" && receiver.constant() == Some("Proc"),
        };
        Some(match call.block.as_ref().map(|block| &block.kind) {
            Some(lambda @ Kind::Lambda(_)) if makes_lambda => lambda.clone(),
            _ => Kind::Call(Box::new(call)),
        })
    }

    /// The code inside a node that has no [`Kind`] of its own.
    fn children(&mut self, raw: &Raw<'_>) -> Vec<Node> {
        let mut children = Children(self, Vec::new());
        macro_rules! descend {
            ($($cast:ident $visit:ident)*) => {$(
                if let Some(node) = raw.$cast() {
                    children.$visit(&node);
                }
            )*};
        }
        descend! {
            as_alternation_pattern_node visit_alternation_pattern_node
            as_array_pattern_node visit_array_pattern_node
            as_assoc_node visit_assoc_node
            as_call_target_node visit_call_target_node
            as_capture_pattern_node visit_capture_pattern_node
            as_constant_path_and_write_node visit_constant_path_and_write_node
            as_constant_path_node visit_constant_path_node
            as_constant_path_operator_write_node visit_constant_path_operator_write_node
            as_constant_path_or_write_node visit_constant_path_or_write_node
            as_constant_path_write_node visit_constant_path_write_node
            as_class_node visit_class_node
            as_def_node visit_def_node
            as_find_pattern_node visit_find_pattern_node
            as_flip_flop_node visit_flip_flop_node
            as_hash_pattern_node visit_hash_pattern_node
            as_index_target_node visit_index_target_node
            as_interpolated_match_last_line_node visit_interpolated_match_last_line_node
            as_interpolated_regular_expression_node visit_interpolated_regular_expression_node
            as_interpolated_x_string_node visit_interpolated_x_string_node
            as_match_predicate_node visit_match_predicate_node
            as_match_required_node visit_match_required_node
            as_match_write_node visit_match_write_node
            as_module_node visit_module_node
            as_pinned_expression_node visit_pinned_expression_node
            as_post_execution_node visit_post_execution_node
            as_pre_execution_node visit_pre_execution_node
            as_range_node visit_range_node
            as_singleton_class_node visit_singleton_class_node
        }
        children.1
    }
}

struct Children<'a>(&'a mut Parser, Vec<Node>);

impl<'pr> Visit<'pr> for Children<'_> {
    fn visit(&mut self, raw: &Raw<'pr>) {
        self.1.push(self.0.node(raw));
    }
}
