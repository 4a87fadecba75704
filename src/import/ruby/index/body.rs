//! Reads the statements in the body of a class.

use std::rc::Rc;

use super::Indexer;
use super::substitute::{Bindings, bind, substitute};
use crate::import::ruby::{Call, Kind, Macro, Method, Node, Place, Routine};
use crate::import::spec::Gap;

#[derive(Clone)]
pub struct Context {
    /// What `self` is.
    pub class: String,
    /// Where the code is written.
    pub scope: String,
    pub is_singleton: bool,
    pub is_public: bool,
    pub is_module_function: bool,
    /// From the `with_options` round it.
    pub options: Vec<(Node, Node)>,
    pub bindings: Bindings,
    pub has_returned: bool,
}

impl Context {
    pub fn new(class: &str, scope: &str) -> Self {
        Self {
            class: class.to_owned(),
            scope: scope.to_owned(),
            is_singleton: false,
            is_public: true,
            is_module_function: false,
            options: Vec::new(),
            bindings: Bindings::new(),
            has_returned: false,
        }
    }
}

/// `send(:name, a)` as `name(a)`.
pub fn unsent(call: &Call) -> Call {
    let mut plain = call.clone();
    if let ("send" | "__send__" | "public_send", Some(name)) = (&*call.name, call.text_at(0)) {
        name.clone_into(&mut plain.name);
        plain.arguments.remove(0);
    }
    plain
}

impl Indexer {
    pub(super) fn statement(&mut self, node: &Node, context: &mut Context) {
        if context.has_returned {
            return;
        }
        match &node.kind {
            Kind::Sequence(parts) => parts.iter().for_each(|part| self.statement(part, context)),
            Kind::Rescue(body, _) => self.statement(body, context),
            Kind::Return(_) | Kind::Next(_) => context.has_returned = true,
            Kind::If(parts) => self.conditional(&parts[0], [&parts[1], &parts[2]], context),
            Kind::And(parts) => {
                self.conditional(&parts[0], [&parts[1], &node.place.node(Kind::Nil)], context);
            }
            Kind::Or(parts) => {
                self.conditional(&parts[0], [&node.place.node(Kind::Nil), &parts[1]], context);
            }
            Kind::Def(name, on_self, routine) => self.define(name, *on_self, routine, context),
            Kind::Alias(new, old) => self.alias(new, old, &node.place, context),
            Kind::Singleton(body) => {
                let mut inner = Context::new(&context.class, &context.scope);
                inner.is_singleton = true;
                self.statement(body, &mut inner);
            }
            Kind::Assign(target, value) => {
                let value = self.known(value, context);
                match &target.kind {
                    Kind::Constant(name) => {
                        self.class(&context.scope)
                            .constants
                            .insert(name.clone(), value);
                    }
                    Kind::Local(name) => {
                        context.bindings.insert(name.clone(), value);
                    }
                    _ => {}
                }
            }
            Kind::Other(_) | Kind::Repeat(_)
                if node.descendants().any(|part| part.as_call().is_some()) =>
            {
                self.gaps
                    .push(Gap::new(&node.place, "code in the body of a class"));
            }
            Kind::Call(_) => {
                if let Kind::Call(call) = self.known(node, context).kind {
                    self.call(unsent(&call), &node.place, context);
                }
            }
            _ => {}
        }
    }

    fn known(&mut self, node: &Node, context: &Context) -> Node {
        substitute(node, &context.bindings, &mut self.expanded)
    }

    fn conditional(&mut self, test: &Node, branches: [&Node; 2], context: &mut Context) {
        if let Some(truth) = self.known(test, context).literal_truth() {
            return self.statement(branches[usize::from(!truth)], context);
        }
        let before = self.class(&context.class).macros.len();
        for branch in branches {
            self.statement(branch, context);
            context.has_returned = false;
        }
        // Asking whether a module is included yet only keeps a macro from running twice.
        let mut calls = test.descendants().filter_map(Node::as_call);
        let is_guard = calls.any(|call| matches!(&*call.name, "included_modules" | "ancestors"));
        let added = &self.class(&context.class).macros[before..];
        if added.iter().any(|each| each.call.receiver.is_none()) && !is_guard {
            let what = "a condition on declarations, which are read as if they all ran";
            self.gaps.push(Gap::new(&test.place, what));
        }
    }

    fn define(&mut self, name: &str, on_self: bool, routine: &Rc<Routine>, context: &Context) {
        let on_class = on_self || context.is_singleton;
        if on_class && name == "included" {
            return self.add_hook(&context.class, routine.clone());
        }
        let method = Method {
            routine: routine.clone(),
            scope: context.scope.clone(),
            is_public: context.is_public || on_self,
        };
        let class = self.class(&context.class);
        if on_class || context.is_module_function {
            class.class_methods.insert(name.to_owned(), method.clone());
        }
        if !on_class {
            class.methods.insert(name.to_owned(), method);
        }
    }

    fn alias(&mut self, new: &str, old: &str, place: &Place, context: &Context) {
        let found = match context.is_singleton {
            true => self.program.class_methods(&context.class, old),
            false => self.program.methods(&context.class, old),
        };
        // The old name may be an association's or a gem's, and then the new one calls it.
        let method = found.first().copied().cloned().unwrap_or_else(|| Method {
            routine: place.node(Kind::Original(old.to_owned())).into_routine(),
            scope: context.scope.clone(),
            is_public: true,
        });
        let class = self.class(&context.class);
        match context.is_singleton {
            true => class.class_methods.insert(new.to_owned(), method),
            false => class.methods.insert(new.to_owned(), method),
        };
    }

    fn call(&mut self, mut call: Call, place: &Place, context: &mut Context) {
        call.receiver
            .take_if(|receiver| matches!(receiver.kind, Kind::SelfRef));
        let is_read = match call.receiver {
            Some(_) => self.unroll(&call, context).is_some(),
            None => {
                add_options(&mut call, &context.options, place);
                self.builtin(&call, place, context).is_some()
                    || self.own_macro(&call, context).is_some()
            }
        };
        if !is_read {
            let (place, scope) = (place.clone(), context.scope.clone());
            self.class(&context.class)
                .macros
                .push(Macro { place, call, scope });
        }
    }

    /// `%i[a b].each { |name| … }`
    fn unroll(&mut self, call: &Call, context: &Context) -> Option<()> {
        let block = call.literal_block().filter(|_| call.name == "each")?;
        let list = self
            .program
            .literal(call.receiver.as_ref()?, &context.scope);
        let rounds: Vec<Vec<Node>> = match list.kind {
            Kind::Array(items) => items.into_iter().map(|item| vec![item]).collect(),
            Kind::Hash(pairs) => pairs
                .into_iter()
                .map(|(key, value)| vec![key, value])
                .collect(),
            _ => return None,
        };
        for arguments in rounds {
            let mut inner = context.clone();
            inner.bindings = bind(block, &arguments, None);
            self.expand(&block.body, &mut inner);
        }
        Some(())
    }

    fn builtin(&mut self, call: &Call, place: &Place, context: &mut Context) -> Option<()> {
        match call.name.as_str() {
            "private" | "protected" | "public" | "module_function" => {
                self.visibility(call, context)
            }
            "private_class_method" | "public_class_method" | "private_constant" => {
                call.arguments
                    .iter()
                    .for_each(|each| self.statement(each, context));
            }
            "alias_method" => self.alias(call.text_at(0)?, call.text_at(1)?, place, context),
            "define_method" | "define_singleton_method" => {
                let on_self = call.name != "define_method";
                self.define(call.text_at(0)?, on_self, call.literal_block()?, context);
            }
            "class_eval" | "class_exec" | "module_eval" | "instance_eval" => {
                let mut inner = Context::new(&context.class, &context.scope);
                inner.is_singleton = call.name == "instance_eval";
                self.run_on_self(call.literal_block()?, inner);
            }
            "with_options" => {
                let Kind::Hash(options) = &call.arguments.last()?.kind else {
                    return None;
                };
                let mut inner = context.clone();
                inner.options.clone_from(options);
                self.run_on_self(call.literal_block()?, inner);
            }
            _ => return self.mixin(call, place, context),
        }
        Some(())
    }

    /// Reads a block or a hook whose parameter, if it has one, is the class.
    pub(super) fn run_on_self(&mut self, routine: &Routine, mut context: Context) {
        context.bindings = bind(routine, &[routine.place.node(Kind::SelfRef)], None);
        self.expand(&routine.body, &mut context);
    }

    fn visibility(&mut self, call: &Call, context: &mut Context) {
        let (is_public, is_function) = (call.name == "public", call.name == "module_function");
        if call.arguments.is_empty() {
            context.is_public = is_public || is_function;
            context.is_module_function = is_function;
        }
        let mut names = call.names();
        for argument in &call.arguments {
            self.statement(argument, context);
            if let Kind::Def(name, ..) = &argument.kind {
                names.push(name);
            }
        }
        for name in names.into_iter().filter(|_| !context.is_singleton) {
            let found = self.program.methods(&context.class, name);
            let Some(mut method) = found.first().copied().cloned() else {
                continue;
            };
            let class = self.class(&context.class);
            if is_function {
                class.class_methods.insert(name.to_owned(), method.clone());
            }
            method.is_public = is_public;
            class.methods.insert(name.to_owned(), method);
        }
    }

    /// A class method of the application's own, read as if its body stood in the class.
    fn own_macro(&mut self, call: &Call, context: &Context) -> Option<()> {
        let found = self.program.class_methods(&context.class, &call.name);
        let method = (*found.first()?).clone();
        let body = &method.routine.body;
        let is_simple = !body
            .descendants()
            .any(|node| matches!(node.kind, Kind::Super(_) | Kind::Yield(_) | Kind::Repeat(_)));
        if !is_simple {
            return None;
        }
        let mut inner = Context::new(&context.class, &method.scope);
        inner.bindings = bind(&method.routine, &call.arguments, call.block.as_ref());
        self.expand(body, &mut inner);
        Some(())
    }
}

fn add_options(call: &mut Call, options: &[(Node, Node)], place: &Place) {
    match call.arguments.last_mut().map(|last| &mut last.kind) {
        _ if options.is_empty() => {}
        Some(Kind::Hash(own)) => drop(own.splice(..0, options.iter().cloned())),
        _ => call
            .arguments
            .push(place.node(Kind::Hash(options.to_vec()))),
    }
}
