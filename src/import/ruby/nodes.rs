//! Making nodes, and asking them simple questions.

use std::rc::Rc;

use super::{Call, Kind, Node, Place, Routine};
use crate::import::spec::Gap;

impl Gap {
    pub fn new(place: &Place, what: impl Into<String>) -> Self {
        Self {
            place: place.clone(),
            what: what.into(),
        }
    }
}

impl Place {
    /// For a fact about a whole file.
    pub fn top_of(file: &str) -> Self {
        Self {
            file: file.into(),
            line: 1,
        }
    }

    pub fn node(&self, kind: Kind) -> Node {
        Node {
            place: self.clone(),
            kind,
        }
    }

    pub fn call(&self, receiver: Option<Node>, name: &str, arguments: Vec<Node>) -> Node {
        self.node(Kind::Call(Box::new(Call {
            receiver,
            name: name.to_owned(),
            arguments,
            block: None,
            is_safe: false,
        })))
    }
}

impl Kind {
    /// The parts of a string, as plain text if they all are.
    pub(super) fn joined(parts: Vec<Node>) -> Self {
        let whole: Option<String> = parts.iter().map(Node::text).collect();
        whole.map_or(Self::Interpolated(parts), Self::Text)
    }
}

impl Node {
    /// A constant's name, with no leading `::`.
    pub fn constant(&self) -> Option<&str> {
        match &self.kind {
            Kind::Constant(name) => Some(name.trim_start_matches("::")),
            _ => None,
        }
    }

    pub fn as_call(&self) -> Option<&Call> {
        match &self.kind {
            Kind::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn as_lambda(&self) -> Option<&Rc<Routine>> {
        match &self.kind {
            Kind::Lambda(routine) => Some(routine),
            _ => None,
        }
    }

    /// The body of a lambda with no parameters.
    pub fn into_routine(self) -> Rc<Routine> {
        Rc::new(Routine {
            place: self.place.clone(),
            params: Vec::new(),
            body: self,
        })
    }

    /// Whether a condition takes it for true, if it is a literal.
    pub fn literal_truth(&self) -> Option<bool> {
        match &self.kind {
            Kind::Nil | Kind::Bool(false) => Some(false),
            Kind::Bool(true) | Kind::Int(_) | Kind::Text(_) | Kind::Array(_) | Kind::Hash(_) => {
                Some(true)
            }
            _ => None,
        }
    }

    /// Itself and all that is inside it, in the order of the source.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.parts().into_iter().rev());
            Some(node)
        })
    }
}

impl Call {
    pub fn literal_block(&self) -> Option<&Rc<Routine>> {
        self.block.as_ref()?.as_lambda()
    }

    /// The name or the string at a position among its arguments.
    pub fn text_at(&self, position: usize) -> Option<&str> {
        self.arguments.get(position)?.text()
    }

    pub fn text_option(&self, key: &str) -> Option<&str> {
        self.option(key)?.text()
    }

    /// `None` if the option is absent or computed.
    pub fn flag(&self, key: &str) -> Option<bool> {
        self.option(key)?.literal_truth()
    }
}
