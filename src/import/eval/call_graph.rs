//! Which of the application's methods may lead to a write, to judge by their text.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Body;
use super::{ClassId, Machine, Origin};
use crate::import::ruby::{Call, Kind, Line, Node, Routine, Sym, sym};

#[rustfmt::skip]
const SENDING: [&str; 6] = ["send", "__send__", "public_send", "try", "try!", "method"];

/// These run a block with another `self`.
#[rustfmt::skip]
const REBINDING: [&str; 6] = ["instance_eval", "instance_exec", "class_eval", "class_exec", "module_eval", "module_exec"];

/// What a call may lead to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Callee {
    /// Something that writes by its very name.
    Write,
    /// Any method of this name.
    Named(Sym),
    /// One of the application's methods.
    Routine(*const Routine, Line),
}

/// The application's methods that may write.
#[derive(Default)]
pub struct Reaching {
    pub names: FxHashSet<Sym>,
    /// Those that would be among `names`, if Ruby's own objects didn't have methods of the same names.
    pub common: FxHashSet<Sym>,
    /// The class methods that share one of `names` and don't write, each with its class's own name.
    pub namesakes: FxHashSet<(Sym, Sym)>,
}

#[derive(Default)]
struct Graph {
    callers: FxHashMap<Callee, Vec<Callee>>,
    /// For each class, those that have it among their ancestors.
    heirs: FxHashMap<ClassId, Vec<ClassId>>,
    /// By the last part of a name, the singletons of the classes that have it.
    singletons: FxHashMap<Sym, Vec<ClassId>>,
}

impl From<&Rc<Routine>> for Callee {
    fn from(routine: &Rc<Routine>) -> Self {
        Self::Routine(Rc::as_ptr(routine), routine.line)
    }
}

impl Graph {
    fn add(&mut self, caller: Callee, callee: Callee) {
        self.callers.entry(callee).or_default().push(caller);
    }
}

pub(super) fn has_call(body: &Node, is_it: impl Fn(&Call) -> bool) -> bool {
    let mut found = false;
    body.walk(&mut |node| found |= matches!(&node.kind, Kind::Call(call) if is_it(call)));
    found
}

fn sends_a_computed_name(call: &Call) -> bool {
    SENDING.contains(&&*call.name.text())
        && (call.arguments.first()).is_some_and(|it| !matches!(it.node().kind, Kind::Sym(_)))
}

/// The symbols that may name a method to call. A hash's key counts only if `has_computed_sends`.
fn symbols(body: &Node, has_computed_sends: bool) -> Vec<Sym> {
    let (mut keys, mut found) = (Vec::<&Node>::new(), Vec::new());
    body.walk(&mut |node| match &node.kind {
        Kind::Hash(pairs) => keys.extend(pairs.iter().flat_map(|it| &it.0)),
        Kind::Call(call) if call.name.is("[]") || call.name.is("[]=") => {
            keys.extend(call.arguments.first().map(|it| it.node()));
        }
        Kind::Sym(name) if has_computed_sends || !keys.iter().any(|&it| std::ptr::eq(it, node)) => {
            found.push(*name);
        }
        _ => {}
    });
    found
}

impl Machine {
    /// Those that the class itself defines, where the application wrote them.
    pub(super) fn own_routines(&self, class: ClassId) -> Vec<(Sym, Rc<Routine>)> {
        let methods = self.classes[class].methods.iter();
        let routines = methods
            .flat_map(|(&name, it)| it.routines().into_iter().map(move |it| (name, it.clone())));
        Vec::from_iter(routines.filter(|it| self.origin(it.1.line) == Origin::Application))
    }

    pub(super) fn methods_that_reach_writes(&mut self) -> Reaching {
        let mut graph = self.call_graph();
        let (mut reaching, mut reached) = (Reaching::default(), FxHashSet::default());
        let mut pending = vec![(Callee::Write, Callee::Write)];
        while let Some((callee, by)) = pending.pop() {
            if !reached.insert(callee) {
                continue;
            }
            tracing::trace!(
                method = self.label_of(callee),
                by = self.label_of(by),
                "may write"
            );
            match callee {
                // Nearly every call of such a name is on one of Ruby's own objects.
                Callee::Named(name) if self.is_of_core_classes(name) => {
                    reaching.common.insert(name);
                    continue;
                }
                Callee::Named(name) => _ = reaching.names.insert(name),
                Callee::Routine(..) | Callee::Write => {}
            }
            let callers = graph.callers.remove(&callee).unwrap_or_default();
            pending.extend(callers.into_iter().map(|it| (it, callee)));
        }
        for (&own, singletons) in &graph.singletons {
            let defined = singletons.iter().flat_map(|&it| self.own_routines(it));
            for name in Vec::from_iter(defined.map(|it| it.0)) {
                let callees = self.callees_among(singletons, name);
                if callees.iter().all(|it| !reached.contains(it)) {
                    reaching.namesakes.insert((own, name));
                }
            }
        }
        reaching
    }

    fn label_of(&self, callee: Callee) -> String {
        match callee {
            Callee::Write => "a write".to_owned(),
            Callee::Named(name) => name.to_string(),
            Callee::Routine(_, line) => self.sources.place(line).to_string(),
        }
    }

    fn is_of_core_classes(&mut self, name: Sym) -> bool {
        let builtin = &self.builtin;
        let core = [builtin.array, builtin.hash, builtin.string, builtin.class];
        let above = core.map(|it| self.classes.ancestors(it)).concat();
        let mut methods = (above.iter()).filter_map(|&it| self.classes[it].methods.get(&name));
        methods.any(|it| (it.routine()).is_none_or(|it| self.origin(it.line) == Origin::Prelude))
    }

    fn call_graph(&mut self) -> Graph {
        let mut graph = Graph::default();
        for class in self.classes.ids() {
            for &above in self.classes.ancestors(class).iter() {
                graph.heirs.entry(above).or_default().push(class);
            }
            if self.classes[class].attached.is_none() {
                let name = self.classes[class].name.text();
                let own = sym(name.rsplit("::").next().unwrap_or_default());
                let singleton = self.classes.singleton(class);
                graph.singletons.entry(own).or_default().push(singleton);
            }
        }
        for class in self.classes.ids() {
            self.add_calls_of(class, &mut graph);
        }
        for (&callee, callers) in &self.writers.callers {
            (callers.iter()).for_each(|&it| graph.add(Callee::Named(it), Callee::Named(callee)));
        }
        for (name, routine) in &self.writers.blocks {
            routine.body.walk(&mut |node| match &node.kind {
                Kind::Call(call) if self.writers.is_write(call) => {
                    graph.add(Callee::Named(*name), Callee::Write);
                }
                // Its other calls are on relations, whose methods may have writers for namesakes.
                Kind::Call(call) if self.writers.is_on_a_service(call) => {
                    graph.add(Callee::Named(*name), Callee::Named(call.name));
                }
                _ => {}
            });
        }
        graph
    }

    fn add_calls_of(&mut self, class: ClassId, graph: &mut Graph) {
        let routines = self.own_routines(class);
        let has_computed_sends = routines
            .iter()
            .any(|it| has_call(&it.1.body, sends_a_computed_name));
        for (name, routine) in routines {
            let rebinds = has_call(&routine.body, |it| REBINDING.contains(&&*it.name.text()));
            let this = Some(class).filter(|_| !rebinds);
            let named = symbols(&routine.body, has_computed_sends).into_iter();
            let mut callees = Vec::from_iter(named.map(Callee::Named));
            routine.body.walk(&mut |node| match &node.kind {
                Kind::Call(call) => callees.extend(self.callees(this, call, graph)),
                Kind::Super(..) => callees.push(Callee::Named(routine.name)),
                _ => {}
            });
            graph.add(Callee::Named(name), (&routine).into());
            for callee in callees {
                graph.add((&routine).into(), callee);
            }
        }
    }

    /// `this` is the class that defines the calling method, if `self` is sure to be one of its objects.
    fn callees(&mut self, this: Option<ClassId>, call: &Call, graph: &Graph) -> Vec<Callee> {
        let receivers = match call.receiver.as_ref().map(|it| &it.kind) {
            _ if self.writers.is_write(call) => return vec![Callee::Write],
            None | Some(Kind::This) => this.and_then(|it| graph.heirs.get(&it)),
            Some(Kind::Constant(_, name)) => graph.singletons.get(name),
            _ => None,
        };
        self.callees_among(receivers.map_or(&[], Vec::as_slice), call.name)
    }

    /// The methods that these classes have by a name, or any of that name where those are not all the application's.
    fn callees_among(&mut self, receivers: &[ClassId], name: Sym) -> Vec<Callee> {
        let any = vec![Callee::Named(name)];
        if !self.writers.defined.contains(&name) {
            return any;
        }
        let (mut found, mut is_defined) = (Vec::new(), false);
        for &receiver in receivers {
            let Some(method) = self.classes.find(receiver, name) else {
                match self.classes.find(receiver, sym("method_missing")) {
                    Some(_) => return any,
                    None => continue,
                }
            };
            is_defined = true;
            let routines = method.routines();
            let is_own = |it: &&Rc<Routine>| self.origin(it.line) == Origin::Application;
            if matches!(method.body, Body::Native(..)) || !routines.iter().all(is_own) {
                return any;
            }
            found.extend(routines.into_iter().map(Callee::from));
        }
        found.dedup();
        if is_defined { found } else { any }
    }
}
