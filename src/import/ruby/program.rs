//! An application's classes and modules, and how a name is looked up in them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Call, Kind, Node, Place, Routine};

#[derive(Debug, Default)]
pub struct Program {
    /// By full name, such as `Admin::User`. One that is opened twice is here once.
    pub classes: BTreeMap<String, Class>,
}

#[derive(Debug, Default)]
pub struct Class {
    pub name: String,
    pub place: Place,
    pub is_module: bool,
    /// The full name if the application defines it, else as written.
    pub superclass: Option<String>,
    /// The full names of the application's own modules that it includes, in order.
    pub includes: Vec<String>,
    /// With aliases, and with what `included do` and `self.included` hooks define.
    pub methods: BTreeMap<String, Method>,
    /// With those of modules that it extends, of concerns' `ClassMethods`, and module functions.
    pub class_methods: BTreeMap<String, Method>,
    pub constants: BTreeMap<String, Node>,
    /// The other calls in its body, in order. Concerns' hooks are expanded where they are included.
    pub macros: Vec<Macro>,
}

#[derive(Clone, Debug)]
pub struct Method {
    pub routine: Rc<Routine>,
    /// The class or module in which its constants are looked up.
    pub scope: String,
    pub is_public: bool,
}

#[derive(Clone, Debug)]
pub struct Macro {
    pub place: Place,
    pub call: Call,
    pub scope: String,
}

impl Program {
    /// The class or module that `name` means inside `scope`.
    pub fn resolve(&self, name: &str, scope: &str) -> Option<&Class> {
        if let Some(absolute) = name.strip_prefix("::") {
            return self.classes.get(absolute);
        }
        let nested =
            enclosing(scope).find_map(|outer| self.classes.get(&format!("{outer}::{name}")));
        nested.or_else(|| self.classes.get(name))
    }

    /// The value of a constant that is no class, and the class that defines it.
    pub fn constant(&self, name: &str, scope: &str) -> Option<(&Node, &Class)> {
        let (owners, name): (Vec<&Class>, _) = match name.rsplit_once("::") {
            Some((owner, name)) => (self.resolve(owner, scope).into_iter().collect(), name),
            None => (
                enclosing(scope)
                    .filter_map(|outer| self.classes.get(outer))
                    .collect(),
                name,
            ),
        };
        let mut all = owners
            .into_iter()
            .flat_map(|owner| self.ancestors(&owner.name));
        all.find_map(|class| Some((class.constants.get(name)?, class)))
    }

    /// What an expression stands for, seen through constants and `freeze`.
    pub fn literal(&self, node: &Node, scope: &str) -> Node {
        const MOST_STEPS: usize = 16;
        let steps = std::iter::successors(Some((node, scope)), |&(node, scope)| match &node.kind {
            Kind::Constant(name) => {
                (self.constant(name, scope)).map(|(value, class)| (value, class.name.as_str()))
            }
            Kind::Call(call) if call.name == "freeze" => Some((call.receiver.as_ref()?, scope)),
            _ => None,
        });
        let last = steps.take(MOST_STEPS).last();
        last.map_or(node, |(node, _)| node).clone()
    }

    /// A class and its superclasses, nearest first, as far as the application defines them.
    pub fn lineage(&self, name: &str) -> Vec<&Class> {
        let parent = |class: &&Class| self.classes.get(class.superclass.as_ref()?);
        let line = std::iter::successors(self.classes.get(name), parent);
        line.take(self.classes.len()).collect()
    }

    /// Where methods are looked for, in order.
    pub fn ancestors(&self, name: &str) -> Vec<&Class> {
        let mut found: Vec<&Class> = Vec::new();
        let mut pending = self.lineage(name);
        pending.reverse();
        while let Some(class) = pending.pop() {
            if found.iter().all(|seen| seen.name != class.name) {
                found.push(class);
                pending.extend(
                    class
                        .includes
                        .iter()
                        .filter_map(|name| self.classes.get(name)),
                );
            }
        }
        found
    }

    /// Each definition of a method, in the order that `super` goes through them.
    pub fn methods(&self, class: &str, name: &str) -> Vec<&Method> {
        let ancestors = self.ancestors(class).into_iter();
        ancestors
            .filter_map(|class| class.methods.get(name))
            .collect()
    }

    pub fn class_methods(&self, class: &str, name: &str) -> Vec<&Method> {
        let lineage = self.lineage(class).into_iter();
        lineage
            .filter_map(|class| class.class_methods.get(name))
            .collect()
    }

    /// Those of its superclasses first.
    pub fn macros(&self, class: &str) -> impl Iterator<Item = &Macro> {
        self.lineage(class)
            .into_iter()
            .rev()
            .flat_map(|class| &class.macros)
    }
}

/// `A::B::C`, `A::B` and `A`.
fn enclosing(scope: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(scope), |name| Some(name.rsplit_once("::")?.0))
}
