//! A tree of YAML nodes with spans, built from the events of `serde-saphyr`'s parser.
//!
//! Going through serde would turn `no` and `null` into values, and drop the tag that YAML makes
//! of an expression's leading `!`.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_saphyr::granit_parser::{self as events, Event, ScalarStyle, StructureStyle};

use super::merge;
use super::names::is_word;
use super::scalar::{Cut, Scalar, Style};
use crate::source::{FileId, Problem, Span};

const MAX_DEPTH: usize = 128;
/// How many nodes and bytes of text all the aliases of a file may stand for.
const MAX_ALIASED: usize = 2_000_000;

pub const COMMA_HELP: &str =
    "inside `{}` or `[]`, YAML ends unquoted text at a comma: put quotes round the whole of it";

pub const NO_BREAK_SPACE: char = '\u{a0}';
pub const NO_BREAK_HELP: &str =
    "there is a no-break space (U+00A0) here, which YAML takes for a letter: use a plain space";

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub span: Span,
    /// Both count through aliases.
    height: usize,
    weight: usize,
}

#[derive(Clone, Debug)]
pub enum Value {
    Scalar(Rc<Scalar>),
    List(Rc<[Node]>),
    Map(Rc<[(Node, Node)]>),
    /// Its error is reported already.
    Invalid,
}

impl Node {
    pub fn scalar(&self) -> Option<&Scalar> {
        match &self.value {
            Value::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    /// The items of a list, or else the node itself.
    pub fn one_or_many(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    fn leaf(scalar: Scalar) -> Self {
        Self {
            span: scalar.span,
            height: 0,
            weight: 1 + scalar.text.len(),
            value: Value::Scalar(Rc::new(scalar)),
        }
    }
}

/// A list or a mapping whose end hasn't come yet.
struct Open {
    span: Span,
    flow: bool,
    anchor: usize,
    children: Vec<Node>,
}

struct Builder<'a> {
    file: FileId,
    text: &'a str,
    open: Vec<Open>,
    anchors: FxHashMap<usize, Node>,
    aliased: usize,
    root: Option<Node>,
    problems: &'a mut Vec<Problem>,
}

/// The one document of a file, if it has one. `Err` is an error that ends the reading.
pub fn parse(
    file: FileId,
    text: &str,
    problems: &mut Vec<Problem>,
) -> Result<Option<Node>, Problem> {
    let mut builder = Builder {
        file,
        text,
        open: Vec::new(),
        anchors: FxHashMap::default(),
        aliased: 0,
        root: None,
        problems,
    };
    // The parser takes a NUL for the end of the file.
    if let Some(at) = text.find('\0') {
        let message = "invalid YAML: a NUL character";
        return Err(Problem::new(builder.span(at, at + 1), message));
    }
    let options = events::options! { emit_comments: false };
    for event in events::Parser::new_from_str_with_options(text, options) {
        let (event, place) = event.map_err(|error| builder.syntax_error(&error))?;
        builder.take(event, place)?;
    }
    Ok(builder.root)
}

impl Builder<'_> {
    fn take(&mut self, event: Event<'_>, place: events::Span) -> Result<(), Problem> {
        let span = self.place(place);
        let anchor = event.anchor_id().unwrap_or(0);
        let tagged = event
            .tag()
            .is_some_and(|tag| !tag.is_yaml_core_schema_tag("str"));
        if tagged {
            let tag = place.tag_span().map_or(span, |tag| self.place(tag));
            let message = "YAML reads a leading `!` as a tag, and tags are not allowed";
            let help = "in a formula, write `not` for `!`; put quotes round other text";
            self.problems.push(Problem::new(tag, message).help(help));
        }
        match event {
            Event::Scalar { value, style, .. } => {
                let mut node = Node::leaf(self.scalar(value.into_owned(), style, span));
                if tagged {
                    node.value = Value::Invalid;
                }
                self.add(node, anchor)
            }
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                self.open.push(Open {
                    span,
                    flow: style == StructureStyle::Flow,
                    anchor,
                    children: Vec::new(),
                });
                self.check_depth(0, span)
            }
            Event::SequenceEnd { .. } => self.close(false, span),
            Event::MappingEnd { .. } => self.close(true, span),
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span),
            _ => Ok(()),
        }
    }

    fn scalar(&self, text: String, style: ScalarStyle, span: Span) -> Scalar {
        let (text, style) = match style {
            ScalarStyle::Plain { implicit: true, .. } => (String::new(), Style::Plain),
            ScalarStyle::Plain { .. } => (text, Style::Plain),
            ScalarStyle::SingleQuoted { .. } => (text, Style::SingleQuoted),
            ScalarStyle::DoubleQuoted { .. } => (text, Style::DoubleQuoted),
            _ => (text, Style::Block),
        };
        let rest = self.text.get(span.end as usize..).unwrap_or("");
        // An omitted value is placed at its key's colon.
        let rest = rest
            .strip_prefix(':')
            .filter(|_| text.is_empty())
            .unwrap_or(rest);
        let rest = rest.trim_start_matches([' ', '\t']);
        let at = self.text.len() - rest.len();
        let mut next = rest.chars();
        let cut = match (style, next.next(), next.next()) {
            (Style::Plain, Some(','), _) => Some(Cut::Comma),
            (Style::Plain, Some('#'), Some(c)) if !c.is_whitespace() && c != '#' => {
                Some(Cut::Hash(self.span(at, at + 1)))
            }
            (Style::Plain, Some('#'), _) => Some(Cut::Comment),
            _ => None,
        };
        Scalar {
            text,
            span,
            style,
            cut,
        }
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), Problem> {
        let Some(node) = self.anchors.get(&anchor).cloned() else {
            return Err(Problem::new(span, "an alias can't be inside what it names"));
        };
        self.aliased += node.weight;
        if self.aliased > MAX_ALIASED {
            let problem = Problem::new(span, "the aliases in this file expand to too much");
            return Err(problem.help(format!("the limit is {MAX_ALIASED} nodes and bytes")));
        }
        self.check_depth(node.height, span)?;
        self.add(Node { span, ..node }, 0)
    }

    fn check_depth(&self, height: usize, span: Span) -> Result<(), Problem> {
        if self.open.len() + height > MAX_DEPTH {
            return Err(too_deep(span));
        }
        Ok(())
    }

    fn close(&mut self, is_map: bool, end: Span) -> Result<(), Problem> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        let children = &open.children;
        let last = children.last().filter(|_| !open.flow);
        let node = Node {
            span: open.span.to(last.map_or(end, |last| last.span)),
            height: 1 + children.iter().map(|node| node.height).max().unwrap_or(0),
            weight: 1 + children.iter().map(|node| node.weight).sum::<usize>(),
            value: if is_map {
                let entries = self.entries(open.children);
                Value::Map(merge::expand(entries, self.problems).into())
            } else {
                Value::List(open.children.into())
            },
        };
        self.add(node, open.anchor)
    }

    /// Pairs keys with values, reporting text that a comma has split into a value and keys.
    fn entries(&mut self, children: Vec<Node>) -> Vec<(Node, Node)> {
        let mut entries: Vec<(Node, Node)> = Vec::new();
        let mut children = children.into_iter();
        let mut in_split_text = false;
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            let bare_key = key
                .scalar()
                .filter(|_| value.scalar().is_some_and(|value| value.text.is_empty()));
            let (Some(piece), Some((_, previous))) = (bare_key, entries.last_mut()) else {
                in_split_text = false;
                entries.push((key, value));
                continue;
            };
            let rest = self.text.get(piece.span.end as usize..).unwrap_or("");
            let has_colon = rest.starts_with(':');
            let splits = previous.scalar().is_some_and(|head| {
                head.cut == Some(Cut::Comma)
                    && !head.is_null()
                    && (!is_word(&piece.text) || head.text.contains('('))
            });
            in_split_text = !has_colon && (splits || in_split_text);
            if !in_split_text {
                entries.push((key, value));
            } else if splits {
                let span = previous.span.to(piece.span);
                let problem = Problem::new(span, "a comma splits this text in two");
                self.problems.push(problem.help(COMMA_HELP));
                previous.value = Value::Invalid;
            }
        }
        entries
    }

    fn add(&mut self, node: Node, anchor: usize) -> Result<(), Problem> {
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None if node.scalar().is_some_and(Scalar::is_null) => {}
            None if self.root.is_none() => self.root = Some(node),
            None => {
                let problem = Problem::new(node.span, "a second YAML document starts here");
                return Err(
                    problem.help("a file holds one document: remove the `---` or `...` above")
                );
            }
        }
        Ok(())
    }

    fn syntax_error(&self, error: &events::ScanError) -> Problem {
        let at = error.marker().byte_offset().unwrap_or(0);
        // The parser looks ahead through brackets, and so may meet its own, higher limit first.
        if matches!(error.kind(), events::ErrorKind::RecursionLimitExceeded) {
            return too_deep(self.span(at, at));
        }
        let (before, after) = self.text.split_at_checked(at).unwrap_or((self.text, ""));
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let line = self.text[line_start..].lines().next().unwrap_or("");
        let help = if line.contains(": !") || line.trim_start().starts_with('!') {
            Some("YAML reads a leading `!` as a tag: write `not` for `!`")
        } else if line.trim_start_matches(' ').starts_with('\t') {
            Some("YAML is indented with spaces, not tabs")
        } else if line.contains(NO_BREAK_SPACE) {
            Some(NO_BREAK_HELP)
        } else if line.starts_with("```") {
            Some("remove the Markdown fences round the text")
        } else if line.contains(": set [") || line.contains(": optional [") {
            Some("`set`, `optional` and `list` take an entity type or `value`, not an enum")
        } else if line.contains(": \"") || line.contains(": '") {
            Some("quotes go round the whole of an expression, or none of it")
        } else {
            None
        };
        let length = after.chars().next().map_or(0, char::len_utf8);
        let message = format!("invalid YAML: {}", error.info());
        Problem::new(self.span(at, at + length), message).maybe_help(help.map(str::to_owned))
    }

    fn place(&self, place: events::Span) -> Span {
        let range = place.byte_range().unwrap_or(0..0);
        self.span(range.start, range.end)
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span {
            file: self.file,
            start: start as u32,
            end: end as u32,
        }
    }
}

fn too_deep(span: Span) -> Problem {
    Problem::new(
        span,
        format!("this is nested more than {MAX_DEPTH} levels deep"),
    )
}
