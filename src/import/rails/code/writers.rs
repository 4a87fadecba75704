//! Which code may write, judged by the names of its calls alone. It tells what can't be skipped.

use std::collections::BTreeSet;

use super::plain::ITERATORS;
use crate::import::rails::app::App;
use crate::import::ruby::{Kind, Node};

/// Methods of Rails that write, each also with `!`.
const PROVIDED: [&str; 34] = [
    "save",
    "update",
    "update_attribute",
    "update_attributes",
    "update_column",
    "update_columns",
    "update_all",
    "update_counters",
    "increment_counter",
    "decrement_counter",
    "touch",
    "touch_all",
    "create",
    "insert_all",
    "upsert",
    "upsert_all",
    "find_or_create_by",
    "create_or_find_by",
    "first_or_create",
    "destroy",
    "destroy_all",
    "destroy_by",
    "delete_all",
    "delete_by",
    "execute",
    "exec_query",
    "exec_update",
    "exec_delete",
    "exec_insert",
    "increment!",
    "decrement!",
    "toggle!",
    "insert!",
    "perform_now",
];

/// Methods with `!` that only read.
const HARMLESS: [&str; 13] = [
    "and!",
    "find_by!",
    "first!",
    "last!",
    "take!",
    "lock!",
    "validate!",
    "readonly!",
    "sort!",
    "sort_by!",
    "uniq!",
    "compact!",
    "flatten!",
];

pub struct Writers {
    /// Those that can be called on an object of unknown class.
    public: BTreeSet<String>,
    /// With those of controllers, which only call their own.
    all: BTreeSet<String>,
    associations: BTreeSet<String>,
    /// The methods that enums and state machines define, and that save.
    events: BTreeSet<String>,
}

impl Writers {
    pub fn of(app: &App) -> Self {
        let mut writers = Self {
            public: BTreeSet::new(),
            all: BTreeSet::new(),
            associations: (app.models.iter().flat_map(|model| &model.associations))
                .map(|each| each.name.clone())
                .collect(),
            events: events(app),
        };
        loop {
            let known = writers.all.len() + writers.public.len();
            for class in app.program.classes.values() {
                for (name, method) in class.methods.iter().chain(&class.class_methods) {
                    if writers.may_write(&method.routine.body) {
                        writers.add(
                            name,
                            method.is_public && !class.name.ends_with("Controller"),
                        );
                    }
                }
            }
            for association in app.models.iter().flat_map(|model| &model.associations) {
                writers.add(&format!("create_{}", association.name), true);
                for (name, routine) in &association.extensions {
                    if writers.may_write(&routine.body) {
                        writers.add(name, true);
                    }
                }
            }
            if writers.all.len() + writers.public.len() == known {
                return writers;
            }
        }
    }

    fn add(&mut self, name: &str, is_public: bool) {
        self.all.insert(name.to_owned());
        // An operator or a conversion on something unknown is far likelier to be Ruby's own.
        if is_public
            && name.starts_with(char::is_alphabetic)
            && !name.starts_with("to_")
            && !matches!(name, "delete" | "call")
            && !ITERATORS.contains(&name)
        {
            self.public.insert(name.to_owned());
        }
    }

    pub fn is_provided_writer(&self, name: &str) -> bool {
        PROVIDED.contains(&name)
            || PROVIDED.contains(&name.trim_end_matches('!'))
            || name.starts_with("find_or_create_by_")
    }

    /// Whether a method of this name may write, whatever it is called on.
    pub fn is_writer(&self, name: &str) -> bool {
        self.is_provided_writer(name) || self.public.contains(name) || self.events.contains(name)
    }

    /// Whether a method that a gem gives to a model may write.
    pub fn is_suspect(&self, name: &str) -> bool {
        self.is_writer(name) || name.ends_with('!') && !HARMLESS.contains(&name)
    }

    pub fn may_write(&self, node: &Node) -> bool {
        let itself = match &node.kind {
            Kind::Call(call) => {
                let on_association = matches!(call.receiver.as_ref().map(|node| &node.kind), Some(Kind::Call(inner)) if self.associations.contains(&inner.name));
                let by_name = match call.name.as_str() {
                    "<<" | "clear" => on_association,
                    "delete" => on_association || call.arguments.is_empty(),
                    name if call.receiver.is_none() => {
                        self.is_suspect(name) || self.all.contains(name)
                    }
                    name => self.is_writer(name),
                };
                let symbol = call.block.as_ref().and_then(Node::text);
                by_name || symbol.is_some_and(|name| name == "delete" || self.is_suspect(name))
            }
            _ => false,
        };
        itself || node.parts().into_iter().any(|part| self.may_write(part))
    }
}

fn events(app: &App) -> BTreeSet<String> {
    let macros = app.program.classes.values().flat_map(|class| &class.macros);
    let machines = macros
        .filter(|each| each.call.name == "aasm")
        .filter_map(|each| each.call.block.as_ref());
    let calls = machines
        .flat_map(Node::descendants)
        .filter_map(Node::as_call);
    let events = calls
        .filter(|call| call.name == "event")
        .flat_map(|call| call.names());
    let columns = app.models.iter().flat_map(|model| &model.columns);
    let labels = columns
        .flat_map(|column| column.enum_values())
        .map(|value| value.method.as_str());
    events
        .chain(labels)
        .map(|name| format!("{name}!"))
        .collect()
}
