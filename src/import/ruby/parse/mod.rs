//! From Ruby source to a [`Node`], through Prism.

mod assignments;
mod control;
mod definitions;
mod patterns;

use ruby_prism::{self as prism, Node as Raw};

use super::{Argument, Call, FileId, Kind, Line, Node, Sym, sym};

/// Everything that walks the tree recurses.
const MAX_DEPTH: usize = 1_000;

pub struct SyntaxError {
    /// In bytes.
    pub offset: usize,
    pub message: String,
}

/// Prism recurses up to ten thousand levels, so this needs a deep stack.
pub fn parse(start: Line, source: &[u8]) -> Result<Node, SyntaxError> {
    // A template may `yield` or `return` outside any method.
    let options = prism::Options::default().partial_script(true).build();
    let result = prism::parse_with_options(source, &options);
    // Released Rubies take some expressions that Prism calls void, and the tree is whole anyway.
    if let Some(error) = result
        .errors()
        .find(|it| !text(it.message()).contains("void value"))
    {
        return Err(SyntaxError {
            offset: error.location().start() as usize,
            message: text(error.message()),
        });
    }
    let mut parser = Parser {
        file: start.file,
        lines_before: start.number - 1,
        depth: 0,
        too_deep: None,
        temporaries: 0,
        blocks: 0,
    };
    let tree = parser.node(&result.node());
    match parser.too_deep {
        Some(offset) => Err(SyntaxError {
            offset,
            message: "this code is nested too deeply".to_owned(),
        }),
        None => Ok(tree),
    }
}

struct Parser {
    file: FileId,
    lines_before: u32,
    depth: usize,
    too_deep: Option<usize>,
    temporaries: usize,
    /// How many blocks lie between here and the enclosing method.
    blocks: u32,
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn word(bytes: &[u8]) -> Sym {
    sym(&String::from_utf8_lossy(bytes))
}

fn name(id: &prism::ConstantId<'_>) -> Sym {
    word(id.as_slice())
}

impl Parser {
    fn line(&self, location: &prism::Location<'_>) -> Line {
        Line {
            file: self.file,
            number: self.lines_before + u32::try_from(location.start_line()).unwrap_or(1),
        }
    }

    fn node(&mut self, raw: &Raw<'_>) -> Node {
        let line = self.line(&raw.location());
        if self.depth >= MAX_DEPTH {
            self.too_deep.get_or_insert(raw.location().start() as usize);
            return line.node(Kind::Nil);
        }
        self.depth += 1;
        if let Some(call) = raw.as_call_node() {
            let node = self.call(&call);
            self.depth -= 1;
            return node;
        }
        let kind = (self.literal(raw, line))
            .or_else(|| self.variable(raw))
            .or_else(|| self.control(raw, line))
            .or_else(|| self.definition(raw, line))
            .or_else(|| self.assignment(raw, line))
            .unwrap_or(Kind::Unsupported("this syntax"));
        self.depth -= 1;
        match kind {
            Kind::Sequence(mut parts) if parts.len() <= 1 => {
                parts.pop().unwrap_or(line.node(Kind::Nil))
            }
            kind => line.node(kind),
        }
    }

    fn optional(&mut self, raw: Option<Raw<'_>>, line: Line) -> Node {
        raw.map_or(line.node(Kind::Nil), |raw| self.node(&raw))
    }

    fn statements(&mut self, raw: Option<prism::StatementsNode<'_>>, line: Line) -> Node {
        self.optional(raw.map(|raw| raw.as_node()), line)
    }

    fn list(&mut self, raw: &prism::NodeList<'_>) -> Vec<Node> {
        raw.iter().map(|each| self.node(&each)).collect()
    }

    /// A local that Ruby can't name, and the step that gives it a value.
    fn temporary(&mut self, value: Node, steps: &mut Vec<Node>) -> Node {
        self.temporaries += 1;
        let line = value.line;
        let local = line.node(Kind::Local(sym(&format!("%{}", self.temporaries)), 0));
        steps.push(line.assign(local.clone(), value));
        local
    }

    /// What a bare `*`, `**` or `&` passes on.
    fn anonymous(&self, name: &str, line: Line) -> Node {
        line.node(Kind::Local(sym(name), self.blocks))
    }

    fn arguments(&mut self, raw: Option<prism::ArgumentsNode<'_>>) -> Vec<Argument> {
        raw.map_or_else(Vec::new, |raw| self.items(&raw.arguments()))
    }

    fn items(&mut self, raw: &prism::NodeList<'_>) -> Vec<Argument> {
        let mut items = Vec::new();
        for each in raw {
            let line = self.line(&each.location());
            match &each {
                Raw::SplatNode { .. } => {
                    let spread = each.as_splat_node().and_then(|it| it.expression());
                    let spread = spread.map(|spread| self.node(&spread));
                    items.push(Argument::Splat(spread.unwrap_or(self.anonymous("*", line))));
                }
                Raw::ForwardingArgumentsNode { .. } => {
                    let keywords = Kind::Hash(vec![(None, self.anonymous("**", line))]);
                    items.push(Argument::Splat(self.anonymous("*", line)));
                    items.push(Argument::Keywords(line.node(keywords)));
                }
                Raw::KeywordHashNode { .. } => items.push(Argument::Keywords(self.node(&each))),
                _ => items.push(Argument::Plain(self.node(&each))),
            }
        }
        items
    }

    fn literal(&mut self, raw: &Raw<'_>, line: Line) -> Option<Kind> {
        let written = || word(raw.location().as_slice());
        Some(match raw {
            Raw::NilNode { .. } | Raw::UndefNode { .. } => Kind::Nil,
            Raw::TrueNode { .. } => Kind::Bool(true),
            Raw::FalseNode { .. } => Kind::Bool(false),
            Raw::SelfNode { .. } => Kind::This,
            Raw::IntegerNode { .. } => {
                let value: Result<i32, _> = raw.as_integer_node()?.value().try_into();
                value.map_or_else(|_| Kind::Decimal(written()), |it| Kind::Int(it.into()))
            }
            Raw::FloatNode { .. } | Raw::RationalNode { .. } | Raw::ImaginaryNode { .. } => {
                Kind::Decimal(written())
            }
            Raw::StringNode { .. } => Kind::Str(word(raw.as_string_node()?.unescaped())),
            Raw::SymbolNode { .. } => Kind::Sym(word(raw.as_symbol_node()?.unescaped())),
            Raw::InterpolatedStringNode { .. } => {
                Kind::Interpolated(self.list(&raw.as_interpolated_string_node()?.parts()))
            }
            Raw::InterpolatedSymbolNode { .. } => {
                let parts = self.list(&raw.as_interpolated_symbol_node()?.parts());
                line.call(
                    Some(line.node(Kind::Interpolated(parts))),
                    "to_sym",
                    Vec::new(),
                )
                .kind
            }
            Raw::RegularExpressionNode { .. } => {
                let raw = raw.as_regular_expression_node()?;
                let flags = [
                    (raw.is_ignore_case(), "(?i)"),
                    (raw.is_extended(), "(?x)"),
                    (raw.is_multi_line(), "(?s)"),
                ];
                let flags: String = flags.iter().filter(|it| it.0).map(|it| it.1).collect();
                let source = Kind::Str(sym(&(flags + &text(raw.unescaped()))));
                builtin("Regexp", vec![line.node(source)], line)
            }
            Raw::InterpolatedRegularExpressionNode { .. } => {
                let parts = self.list(&raw.as_interpolated_regular_expression_node()?.parts());
                builtin("Regexp", vec![line.node(Kind::Opaque(parts))], line)
            }
            Raw::InterpolatedXStringNode { .. } => {
                Kind::Opaque(self.list(&raw.as_interpolated_x_string_node()?.parts()))
            }
            Raw::XStringNode { .. }
            | Raw::BackReferenceReadNode { .. }
            | Raw::NumberedReferenceReadNode { .. }
            | Raw::SourceFileNode { .. }
            | Raw::SourceLineNode { .. }
            | Raw::SourceEncodingNode { .. } => Kind::Opaque(Vec::new()),
            Raw::RangeNode { .. } => {
                let raw = raw.as_range_node()?;
                let ends = [raw.left(), raw.right()].map(|end| self.optional(end, line));
                let excludes = line.node(Kind::Bool(raw.is_exclude_end()));
                builtin("Range", ends.into_iter().chain([excludes]).collect(), line)
            }
            Raw::ArrayNode { .. } => Kind::Array(self.items(&raw.as_array_node()?.elements())),
            Raw::SplatNode { .. } => {
                let spread = self.optional(raw.as_splat_node()?.expression(), line);
                Kind::Array(vec![Argument::Splat(spread)])
            }
            Raw::HashNode { .. } => self.hash(&raw.as_hash_node()?.elements(), line),
            Raw::KeywordHashNode { .. } => self.hash(&raw.as_keyword_hash_node()?.elements(), line),
            _ => return None,
        })
    }

    fn hash(&mut self, elements: &prism::NodeList<'_>, line: Line) -> Kind {
        let pair = |element: Raw<'_>| match element.as_assoc_node() {
            Some(pair) => (Some(self.node(&pair.key())), self.node(&pair.value())),
            None => match element.as_assoc_splat_node().and_then(|it| it.value()) {
                Some(other) => (None, self.node(&other)),
                None => (None, self.anonymous("**", line)),
            },
        };
        Kind::Hash(elements.iter().map(pair).collect())
    }

    fn call(&mut self, raw: &prism::CallNode<'_>) -> Node {
        // In a chain over several lines, a call is where its name is.
        let line = self.line(&raw.message_loc().unwrap_or(raw.location()));
        let forwards = (raw.arguments().iter()).any(|all| {
            all.arguments()
                .iter()
                .any(|it| it.as_forwarding_arguments_node().is_some())
        });
        let block = raw.block().map(|block| self.node(&block));
        let mut call = Call {
            receiver: raw.receiver().map(|receiver| self.node(&receiver)),
            name: name(&raw.name()),
            arguments: self.arguments(raw.arguments()),
            block: block.or(forwards.then(|| self.anonymous("&", line))),
            is_safe: raw.is_safe_navigation(),
        };
        if raw.is_attribute_write()
            && let Some(value) = call.arguments.pop()
        {
            return line.assign(line.node(Kind::Call(Box::new(call))), value.node().clone());
        }
        match call.block.as_ref().map(|block| &block.kind) {
            Some(Kind::Closure(routine, _))
                if call.receiver.is_none() && call.name.is("lambda") =>
            {
                line.node(Kind::Closure(routine.clone(), true))
            }
            _ => line.node(Kind::Call(Box::new(call))),
        }
    }
}

/// `::Class.new(arguments)`
fn builtin(class: &str, arguments: Vec<Node>, line: Line) -> Kind {
    let top = Some(Box::new(line.node(Kind::TopLevel)));
    let class = line.node(Kind::Constant(top, sym(class)));
    line.call(Some(class), "new", arguments).kind
}
