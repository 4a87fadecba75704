//! The part of Ruby's syntax that the importer tells apart, as an owned tree.

use std::fmt;
use std::rc::Rc;

/// A line of one of the application's files.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// From the application's folder, with `/`.
    pub file: Rc<str>,
    pub line: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub place: Place,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// Also what an absent branch or body is.
    Nil,
    Bool(bool),
    SelfRef,
    Int(i64),
    /// A string or a symbol.
    Text(String),
    /// A string or a symbol with `#{}` in it.
    Interpolated(Vec<Node>),
    Array(Vec<Node>),
    /// Keyword arguments too. `**other` is a pair whose key is a [`Kind::Splat`], with a nil value.
    Hash(Vec<(Node, Node)>),
    Splat(Box<Node>),
    /// As written, such as `Admin::User` or `::User`.
    Constant(String),
    /// `it` and `_1` are locals of those names.
    Local(String),
    /// With its `@`, `@@` or `$`.
    Ivar(String),
    /// The target is a local, an ivar, a constant, or an array of targets. `a ||= b` is
    /// `a || a = b`, `a += b` is `a = a + b`, and `a.b = c` is a call of `b=`.
    Assign(Box<Node>, Box<Node>),
    /// Operators too, `!` among them. `for x in a` is `a.each`.
    Call(Box<Call>),
    /// `-> {}`, `lambda {}`, `proc {}` and `Proc.new {}`.
    Lambda(Rc<Routine>),
    /// `unless`, `?:` and `case` too: `when a, b` is `a === subject || b === subject`.
    If(Box<[Node; 3]>),
    And(Box<[Node; 2]>),
    Or(Box<[Node; 2]>),
    Sequence(Vec<Node>),
    /// `while` and `until`: the condition and the body.
    Repeat(Box<[Node; 2]>),
    Return(Box<Node>),
    Next(Box<Node>),
    Break,
    Yield(Vec<Node>),
    /// `None` passes the method's own arguments on.
    Super(Option<Vec<Node>>),
    /// The body of an alias: what this name meant before the class gave it a method of its own.
    Original(String),
    /// A body with its `else` appended, and its handlers. An `ensure` follows in a sequence.
    Rescue(Box<Node>, Vec<Node>),
    /// A method; whether it is defined on `self`.
    Def(String, bool, Rc<Routine>),
    Class {
        name: String,
        superclass: Option<String>,
        body: Box<Node>,
    },
    Module(String, Box<Node>),
    /// `class << self`
    Singleton(Box<Node>),
    /// The new name, and the old.
    Alias(String, String),
    /// Anything else, with the code inside it.
    Other(Vec<Node>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub receiver: Option<Node>,
    pub name: String,
    pub arguments: Vec<Node>,
    /// A [`Kind::Lambda`] for a literal block, or else what follows `&`.
    pub block: Option<Node>,
    /// `&.`
    pub is_safe: bool,
}

/// A method, a block or a lambda.
#[derive(Debug)]
pub struct Routine {
    pub place: Place,
    pub params: Vec<Param>,
    pub body: Node,
}

#[derive(Debug)]
pub struct Param {
    /// Empty if it has none, or is taken apart.
    pub name: String,
    pub kind: ParamKind,
    pub default: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    Positional,
    Rest,
    Keyword,
    KeywordRest,
    Block,
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text(text) => Some(text),
            _ => None,
        }
    }

    /// One name, or an array of names.
    pub fn texts(&self) -> Vec<&str> {
        match &self.kind {
            Kind::Array(items) => items.iter().flat_map(Node::texts).collect(),
            _ => self.text().into_iter().collect(),
        }
    }

    /// In a hash, the value under a key.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Kind::Hash(pairs) = &self.kind else {
            return None;
        };
        let pair = pairs.iter().rfind(|(name, _)| name.text() == Some(key));
        pair.map(|(_, value)| value)
    }

    /// Its direct parts, the bodies of blocks and definitions included.
    pub fn parts(&self) -> Vec<&Node> {
        match &self.kind {
            Kind::Interpolated(parts)
            | Kind::Array(parts)
            | Kind::Sequence(parts)
            | Kind::Yield(parts)
            | Kind::Super(Some(parts))
            | Kind::Other(parts) => parts.iter().collect(),
            Kind::Hash(pairs) => pairs.iter().flat_map(|(key, value)| [key, value]).collect(),
            Kind::Splat(part)
            | Kind::Return(part)
            | Kind::Next(part)
            | Kind::Class { body: part, .. }
            | Kind::Module(_, part)
            | Kind::Singleton(part) => vec![part],
            Kind::Assign(target, value) => vec![target, value],
            Kind::Call(call) => (call.receiver.iter().chain(&call.arguments))
                .chain(&call.block)
                .collect(),
            Kind::Lambda(routine) | Kind::Def(_, _, routine) => vec![&routine.body],
            Kind::If(parts) => parts.iter().collect(),
            Kind::And(parts) | Kind::Or(parts) | Kind::Repeat(parts) => parts.iter().collect(),
            Kind::Rescue(body, handlers) => [&**body].into_iter().chain(handlers).collect(),
            Kind::Nil
            | Kind::Bool(_)
            | Kind::SelfRef
            | Kind::Int(_)
            | Kind::Text(_)
            | Kind::Constant(_)
            | Kind::Local(_)
            | Kind::Ivar(_)
            | Kind::Break
            | Kind::Original(_)
            | Kind::Super(None)
            | Kind::Alias(..) => Vec::new(),
        }
    }
}

impl Call {
    /// A keyword argument.
    pub fn option(&self, key: &str) -> Option<&Node> {
        self.arguments.last()?.get(key)
    }

    /// The names among its arguments.
    pub fn names(&self) -> Vec<&str> {
        self.arguments.iter().flat_map(Node::texts).collect()
    }
}
