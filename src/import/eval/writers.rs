//! Which names may write, for calls on values of which nothing else is known.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::call_graph::{Reaching, has_call};
use super::{ClassId, Machine, Origin, Value};
use crate::import::ruby::{Argument, Call, Kind, Line, Node, Routine, Sym, sym};

#[derive(Default)]
pub struct Writers {
    /// Until then, only the store's own methods are known to write.
    pub is_surveyed: bool,
    /// The methods of the store's own objects that write, and that Ruby's own objects lack.
    pub primitive: FxHashSet<Sym>,
    /// Those that arrays and hashes have too.
    pub ambiguous: FxHashSet<Sym>,
    /// The names by which an ambiguous one writes: of models, associations that hold many, the
    /// connection, and the variables that are given any of those.
    pub collections: FxHashSet<Sym>,
    /// The methods by which a gem's own rows give the application's.
    pub leading_back: FxHashSet<Sym>,
    /// The methods of a gem's own rows that run callbacks of the application's.
    pub on_apart: FxHashSet<Sym>,
    /// The names of all columns, and of those that a query makes with `AS`.
    pub columns: FxHashSet<Sym>,
    /// The prelude's variables that each copy of an object keeps for itself, as a transaction lists copies.
    pub per_copy: FxHashSet<Sym>,
    /// The names of the application's methods.
    pub defined: FxHashSet<Sym>,
    /// For a method that the application defines, the prelude's methods that call it.
    pub callers: FxHashMap<Sym, Vec<Sym>>,
    /// The application's blocks of which the prelude makes methods, by the names of those.
    pub blocks: Vec<(Sym, Rc<Routine>)>,
    reaching: Reaching,
    /// What `remove_instance_variable` is given. `None` stands for a name that is computed.
    removed: FxHashSet<Option<Sym>>,
    /// The calls of primitive and ambiguous names that some run has got to.
    reached: FxHashSet<Line>,
}

impl Writers {
    pub fn reach(&mut self, line: Line, name: Sym) {
        if self.primitive.contains(&name) || self.ambiguous.contains(&name) {
            self.reached.insert(line);
        }
    }

    pub fn may_write(&self, name: Sym) -> bool {
        self.primitive.contains(&name) || self.reaching.names.contains(&name)
    }

    /// The same, for a name that is known to be of one of the application's methods.
    pub fn may_write_as_its_own(&self, name: Sym) -> bool {
        self.may_write(name) || self.reaching.common.contains(&name)
    }

    pub fn is_removable(&self, variable: Sym) -> bool {
        self.removed.contains(&Some(variable))
            || self.removed.contains(&None) && !variable.text().starts_with("@__")
    }

    fn is_stored(&self, node: &Node) -> bool {
        match &node.kind {
            Kind::This => true,
            Kind::Call(call) => self.collections.contains(&call.name),
            Kind::Constant(_, name) | Kind::Local(name, _) | Kind::Ivar(name) => {
                self.collections.contains(name)
            }
            _ => false,
        }
    }

    pub(super) fn is_on_a_service(&self, call: &Call) -> bool {
        let is_service = |it: &Node| matches!(it.kind, Kind::Constant(..)) && !self.is_stored(it);
        call.receiver.as_ref().is_some_and(is_service)
    }

    fn survey_variables(&mut self, tree: &Node) {
        tree.walk(&mut |node| {
            if let Kind::Call(call) = &node.kind
                && call.name.is("remove_instance_variable")
            {
                self.removed.insert(match &call.arguments[..] {
                    [
                        Argument::Plain(Node {
                            kind: Kind::Sym(name),
                            ..
                        }),
                    ] => Some(*name),
                    _ => None,
                });
            }
            if let Kind::Assign(parts) = &node.kind
                && let Kind::Local(name, _) | Kind::Ivar(name) = parts[0].kind
                && self.is_stored(&parts[1])
            {
                self.collections.insert(name);
            }
        });
    }

    /// Whether it writes, to judge by its text alone.
    pub(super) fn is_write(&self, call: &Call) -> bool {
        let by_symbol = call.block.iter().any(|it| matches!(it.kind, Kind::Sym(name) if self.primitive.contains(&name) || name.is("delete")));
        let is_bare = match &*call.name.text() {
            "update" => true,
            "delete" => call.arguments.is_empty(),
            "execute" | "exec_query" => !call.arguments.is_empty(),
            _ => false,
        };
        let is_sent = matches!(&*call.name.text(), "send" | "public_send" | "try" | "try!")
            && matches!(call.arguments.first(), Some(Argument::Plain(Node { kind: Kind::Sym(name), .. }))
                if self.primitive.contains(name) || self.ambiguous.contains(name));
        by_symbol
            || is_sent
            || self.primitive.contains(&call.name)
            || self.ambiguous.contains(&call.name)
                && (is_bare || call.receiver.as_ref().is_none_or(|it| self.is_stored(it)))
    }

    fn reaches_a_write(&self, call: &Call) -> bool {
        let is_namesake = matches!(&call.receiver, Some(Node { kind: Kind::Constant(_, class), .. })
            if self.reaching.namesakes.contains(&(*class, call.name)));
        self.reaching.names.contains(&call.name) && !is_namesake
    }

    pub(super) fn calls_a_writer(&self, body: &Node, is_exempt: impl Fn(&Call) -> bool) -> bool {
        has_call(body, |call| {
            (self.is_write(call) || self.reaches_a_write(call)) && !is_exempt(call)
        })
    }
}

/// The words that follow `AS`.
fn aliases(sql: &str) -> Vec<Sym> {
    let words: Vec<_> = sql.split([' ', ',', '\n']).collect();
    words
        .windows(2)
        .filter(|it| it[0].eq_ignore_ascii_case("as"))
        .map(|it| sym(it[1]))
        .collect()
}

impl Machine {
    /// The trees of the application's files that are loaded.
    pub(super) fn loaded_trees(&self) -> Vec<Rc<Node>> {
        let files = self.sources.ids().map(|id| &self.sources[id]);
        files
            .filter(|it| it.is_loaded && !it.is_prelude)
            .filter_map(|it| it.tree.clone())
            .collect()
    }

    pub fn survey_writers(&mut self) {
        self.writers.is_surveyed = true;
        for tree in self.loaded_trees() {
            self.writers.survey_variables(&tree);
        }
        for class in self.classes.ids() {
            for (name, routine) in self.own_routines(class) {
                self.writers.defined.insert(name);
                routine.body.walk(&mut |node| {
                    if let Kind::Str(text) = &node.kind {
                        self.writers.columns.extend(aliases(&text.text()));
                    }
                });
            }
        }
        self.writers.reaching = self.methods_that_reach_writes();
    }

    pub(super) fn any_may_write(&mut self, code: &[Value], class: Option<ClassId>) -> bool {
        code.iter().any(|it| match *it {
            // A controller's public methods are its actions, which a macro only refers to.
            Value::Sym(name) => {
                self.writers.may_write(name)
                    && !class.is_some_and(|class| {
                        self.is_marked(class, "Declared")
                            && (self.classes.find(class, name)).is_some_and(|it| it.is_public)
                    })
            }
            _ => self.reaches_store(it, 1),
        })
    }

    /// Whether outside code that holds an instance of it could make it write.
    pub(super) fn has_writers(&mut self, class: ClassId) -> bool {
        let ancestors = self.classes.ancestors(class);
        let own = ancestors
            .iter()
            .filter(|&&it| self.classes[it].origin == Origin::Application);
        let methods: Vec<_> = own.flat_map(|&it| &self.classes[it].methods).collect();
        // A call on `self` of one of its own methods writes only if that method does, whatever its name.
        let is_own =
            |call: &Call| call.receiver.is_none() && methods.iter().any(|it| *it.0 == call.name);
        let mut routines = methods.iter().flat_map(|it| it.1.routines());
        routines.any(|routine| self.writers.calls_a_writer(&routine.body, is_own))
    }

    pub fn may_write(&self, body: &Node) -> bool {
        self.writers.calls_a_writer(body, |_| false)
    }

    /// The calls in the loaded files that write by their names, and that no run has got to.
    pub fn unreached_writes(&self) -> Vec<(Line, Sym)> {
        let mut found = Vec::new();
        for tree in self.loaded_trees() {
            tree.walk(&mut |node| match &node.kind {
                Kind::Call(call)
                    if self.writers.primitive.contains(&call.name) || call.name.is("update") =>
                {
                    let is_assignment = call.name.text().ends_with('=');
                    found.extend(
                        (!is_assignment && !self.writers.reached.contains(&node.line))
                            .then_some((node.line, call.name)),
                    );
                }
                _ => {}
            });
        }
        found
    }
}
