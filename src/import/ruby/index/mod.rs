//! Gathers the classes and modules of many files into a [`Program`].

mod body;
mod mixins;
mod substitute;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{Call, Class, Kind, Node, Place, Program, Routine};
use crate::import::spec::Gap;
use body::Context;

/// It is a class of the program if the application mixes something into it.
pub const RECORD_BASE: &str = "ActiveRecord::Base";

/// These stop macros and hooks that call themselves.
const MAX_NESTING: usize = 40;
const MAX_EXPANDED_NODES: usize = 5_000_000;

/// Of `initializers`, only what they mix into every model is read.
pub fn index(files: &[Node], initializers: &[Node], gaps: &mut Vec<Gap>) -> Program {
    let mut indexer = Indexer::default();
    for file in files {
        indexer.declare(file, "");
    }
    for node in initializers.iter().chain(files).flat_map(Node::descendants) {
        if let Kind::Call(call) = &node.kind {
            indexer.note_base_mixins(call, &node.place);
        }
    }
    indexer.link_superclasses();
    let names: Vec<String> = indexer.program.classes.keys().cloned().collect();
    for name in names {
        indexer.load(&name);
    }
    for (class, statement) in std::mem::take(&mut indexer.last_words) {
        indexer.statement(&statement, &mut Context::new(&class, &class));
    }
    gaps.append(&mut indexer.gaps);
    indexer.program
}

#[derive(Default)]
struct Indexer {
    program: Program,
    gaps: Vec<Gap>,
    /// Of the classes that are yet to be loaded.
    bodies: BTreeMap<String, Vec<Node>>,
    /// As written, with the scope that each is written in.
    superclasses: BTreeMap<String, (String, String)>,
    concerns: BTreeSet<String>,
    /// What a module runs in each class that includes it.
    hooks: BTreeMap<String, Vec<Rc<Routine>>>,
    /// Statements to read once every class is loaded, each with its class.
    last_words: Vec<(String, Node)>,
    nesting: usize,
    expanded: usize,
}

impl Indexer {
    fn declare(&mut self, node: &Node, scope: &str) {
        let (written, superclass, body) = match &node.kind {
            Kind::Class {
                name,
                superclass,
                body,
            } => (name, superclass.as_ref(), body),
            Kind::Module(name, body) => (name, None, body),
            Kind::Def(..) => return,
            _ => return (node.parts().into_iter()).for_each(|part| self.declare(part, scope)),
        };
        let name = match written.strip_prefix("::") {
            Some(absolute) => absolute.to_owned(),
            None if scope.is_empty() => written.clone(),
            None => format!("{scope}::{written}"),
        };
        let class = self.open(&name, &node.place, (**body).clone());
        class.is_module = matches!(node.kind, Kind::Module(..));
        if let Some(superclass) = superclass {
            class.place = node.place.clone();
            let written = (superclass.clone(), scope.to_owned());
            self.superclasses.insert(name.clone(), written);
        }
        self.declare(body, &name);
    }

    fn open(&mut self, name: &str, place: &Place, body: Node) -> &mut Class {
        self.bodies.entry(name.to_owned()).or_default().push(body);
        let class = self.program.classes.entry(name.to_owned());
        class.or_insert_with(|| Class {
            name: name.to_owned(),
            place: place.clone(),
            ..Class::default()
        })
    }

    /// `ActiveRecord::Base.include M`, and its other spellings.
    fn note_base_mixins(&mut self, call: &Call, place: &Place) {
        let on_base = call.receiver.as_ref().and_then(Node::constant) == Some(RECORD_BASE);
        let on_load = call.name == "on_load" && call.text_at(0) == Some("active_record");
        let calls: Vec<&Call> = match &call.block {
            Some(block) if on_load || on_base && call.name == "class_eval" => {
                let inside = block.descendants().filter_map(Node::as_call);
                inside.filter(|call| call.receiver.is_none()).collect()
            }
            _ if on_base => vec![call],
            _ => return,
        };
        for call in calls.into_iter().map(body::unsent) {
            let is_own = |module: &Node| {
                (module.constant()).is_some_and(|name| self.program.classes.contains_key(name))
            };
            if matches!(call.name.as_str(), "include" | "extend" | "prepend")
                && call.arguments.iter().any(is_own)
            {
                self.open(
                    RECORD_BASE,
                    place,
                    place.call(None, &call.name, call.arguments),
                );
            }
        }
    }

    fn link_superclasses(&mut self) {
        for (name, (written, scope)) in std::mem::take(&mut self.superclasses) {
            // `class User < User` inside a module means the outer one.
            let found = [scope.as_str(), ""].into_iter().find_map(|scope| {
                (self.program.resolve(&written, scope)).filter(|class| class.name != name)
            });
            let superclass = match found {
                Some(class) => class.name.clone(),
                None => written.trim_start_matches("::").to_owned(),
            };
            if !self
                .program
                .lineage(&superclass)
                .iter()
                .any(|each| each.name == name)
            {
                self.class(&name).superclass = Some(superclass);
            }
        }
    }

    fn class(&mut self, name: &str) -> &mut Class {
        self.program.classes.entry(name.to_owned()).or_default()
    }

    /// Reads a class's bodies, after those of its superclasses, unless that has begun already.
    fn load(&mut self, name: &str) {
        let lineage = self.program.lineage(name).into_iter().rev();
        let lineage: Vec<String> = lineage.map(|class| class.name.clone()).collect();
        for name in lineage {
            for body in self.bodies.remove(&name).unwrap_or_default() {
                self.expand(&body, &mut Context::new(&name, &name));
            }
        }
    }

    /// Reads a body that stands elsewhere, within the bounds.
    fn expand(&mut self, body: &Node, context: &mut Context) {
        if self.nesting >= MAX_NESTING || self.expanded > MAX_EXPANDED_NODES {
            let gap = Gap::new(&body.place, "declarations that expand without end");
            return self.gaps.push(gap);
        }
        if self.nesting > 0 {
            self.expanded += body.descendants().count();
        }
        self.nesting += 1;
        self.statement(body, context);
        self.nesting -= 1;
    }
}
