//! The tree. Sugar is gone from it: `case`, `unless`, `+=` and their like are written out.

use std::rc::Rc;

use super::Sym;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line {
    pub file: FileId,
    pub number: u32,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub line: Line,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Nil,
    Bool(bool),
    This,
    Int(i64),
    /// A number that is not a small integer, as written.
    Decimal(Sym),
    Str(Sym),
    Sym(Sym),
    /// A string with `#{}` in it.
    Interpolated(Vec<Node>),
    /// A value of plain data that can't be computed, after the code inside it has run.
    Opaque(Vec<Node>),
    Array(Vec<Argument>),
    /// A pair with no key is `**other`.
    Hash(Vec<(Option<Node>, Node)>),
    /// In the given module, or else by lexical scope.
    Constant(Option<Box<Node>>, Sym),
    /// The `::` of `::User`.
    TopLevel,
    /// So many blocks out from the current one.
    Local(Sym, u32),
    Ivar(Sym),
    ClassVariable(Sym),
    Global(Sym),
    /// The target is a variable, a constant, a call of a writer that lacks its last argument, or
    /// an array of targets.
    Assign(Box<[Node; 2]>),
    Call(Box<Call>),
    /// A block, or with `true` a lambda.
    Closure(Rc<Routine>, bool),
    If(Box<[Node; 3]>),
    And(Box<[Node; 2]>),
    Or(Box<[Node; 2]>),
    Sequence(Vec<Node>),
    /// The condition and the body.
    While(Box<[Node; 2]>),
    Return(Box<Node>),
    Next(Box<Node>),
    Break(Box<Node>),
    Retry,
    Yield(Vec<Argument>),
    /// Without arguments it passes on the method's own.
    Super(Option<Vec<Argument>>, Option<Box<Node>>),
    /// The body, its handlers, and its `else`.
    Rescue(Box<Node>, Vec<Rescue>, Option<Box<Node>>),
    Ensure(Box<[Node; 2]>),
    Defined(Box<Node>),
    /// With the object of `def object.name`.
    Def(Option<Box<Node>>, Rc<Routine>),
    /// The constant, the superclass and the body.
    Class(Box<Node>, Option<Box<Node>>, Box<Node>),
    Module(Box<[Node; 2]>),
    /// `class << object`, and the body.
    Singleton(Box<[Node; 2]>),
    /// The new name, and the old.
    Alias(Box<[Node; 2]>),
    /// Syntax that has no meaning here, by its name.
    Unsupported(&'static str),
}

#[derive(Clone, Debug)]
pub enum Argument {
    Plain(Node),
    Splat(Node),
    /// A hash with no braces.
    Keywords(Node),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub receiver: Option<Node>,
    pub name: Sym,
    pub arguments: Vec<Argument>,
    /// A [`Kind::Closure`], or else what follows `&`.
    pub block: Option<Node>,
    /// `&.`
    pub is_safe: bool,
}

#[derive(Clone, Debug)]
pub struct Rescue {
    pub classes: Vec<Argument>,
    pub target: Option<Node>,
    pub body: Node,
}

/// A method, a block or a lambda.
#[derive(Debug)]
pub struct Routine {
    pub name: Sym,
    pub line: Line,
    pub params: Vec<Param>,
    pub body: Node,
}

#[derive(Debug)]
pub struct Param {
    pub name: Sym,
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

impl Argument {
    pub fn node(&self) -> &Node {
        let (Self::Plain(node) | Self::Splat(node) | Self::Keywords(node)) = self;
        node
    }
}

impl Node {
    /// Shows it, and then all the code inside it, to `see`.
    pub fn walk<'a>(&'a self, see: &mut dyn FnMut(&'a Node)) {
        see(self);
        let mut visit = |node: &'a Node| node.walk(see);
        match &self.kind {
            Kind::Interpolated(parts) | Kind::Opaque(parts) | Kind::Sequence(parts) => {
                parts.iter().for_each(visit);
            }
            Kind::Array(items) | Kind::Yield(items) => {
                items.iter().map(Argument::node).for_each(visit);
            }
            Kind::Hash(pairs) => {
                let parts = pairs.iter();
                parts
                    .flat_map(|(key, value)| key.iter().chain([value]))
                    .for_each(visit);
            }
            Kind::Constant(outer, _) => outer.iter().for_each(|outer| visit(outer)),
            Kind::Assign(parts)
            | Kind::And(parts)
            | Kind::Or(parts)
            | Kind::While(parts)
            | Kind::Ensure(parts)
            | Kind::Module(parts)
            | Kind::Singleton(parts)
            | Kind::Alias(parts) => parts.iter().for_each(visit),
            Kind::If(parts) => parts.iter().for_each(visit),
            Kind::Call(call) => {
                let arguments = call.arguments.iter().map(Argument::node);
                (call.receiver.iter().chain(arguments).chain(&call.block)).for_each(visit);
            }
            Kind::Closure(routine, _) | Kind::Def(_, routine) => {
                let defaults = routine.params.iter().flat_map(|param| &param.default);
                defaults.chain([&routine.body]).for_each(visit);
            }
            Kind::Return(part) | Kind::Next(part) | Kind::Break(part) | Kind::Defined(part) => {
                visit(part);
            }
            Kind::Super(arguments, block) => {
                let arguments = arguments.iter().flatten().map(Argument::node);
                arguments.chain(block.as_deref()).for_each(visit);
            }
            Kind::Rescue(body, handlers, otherwise) => {
                visit(body);
                for handler in handlers {
                    handler
                        .classes
                        .iter()
                        .map(Argument::node)
                        .for_each(&mut visit);
                    visit(&handler.body);
                }
                otherwise.iter().for_each(|otherwise| visit(otherwise));
            }
            Kind::Class(name, parent, body) => {
                [Some(name), parent.as_ref(), Some(body)]
                    .into_iter()
                    .flatten()
                    .for_each(|it| visit(it));
            }
            Kind::Nil
            | Kind::Bool(_)
            | Kind::This
            | Kind::Int(_)
            | Kind::Decimal(_)
            | Kind::Str(_)
            | Kind::Sym(_)
            | Kind::TopLevel
            | Kind::Local(..)
            | Kind::Ivar(_)
            | Kind::ClassVariable(_)
            | Kind::Global(_)
            | Kind::Retry
            | Kind::Unsupported(_) => {}
        }
    }
}

impl Line {
    pub fn node(self, kind: Kind) -> Node {
        Node { line: self, kind }
    }

    pub fn call(self, receiver: Option<Node>, name: &str, arguments: Vec<Node>) -> Node {
        self.node(Kind::Call(Box::new(Call {
            receiver,
            name: super::sym(name),
            arguments: arguments.into_iter().map(Argument::Plain).collect(),
            block: None,
            is_safe: false,
        })))
    }

    pub fn assign(self, target: Node, value: Node) -> Node {
        self.node(Kind::Assign(Box::new([target, value])))
    }
}
