//! `include`, `extend` and concerns.

use std::rc::Rc;

use super::Indexer;
use super::body::Context;
use crate::import::ruby::{Call, Class, Kind, Macro, Node, Place, Routine};
use crate::import::spec::Gap;

impl Indexer {
    pub(super) fn mixin(&mut self, call: &Call, place: &Place, context: &Context) -> Option<()> {
        match call.name.as_str() {
            "included" | "prepended" => {
                self.add_hook(&context.class, call.literal_block()?.clone())
            }
            "class_methods" => {
                let block = call.literal_block()?;
                let name = format!("{}::ClassMethods", context.class);
                *self.class(&name) = Class {
                    name: name.clone(),
                    place: place.clone(),
                    is_module: true,
                    ..std::mem::take(self.class(&name))
                };
                self.run_on_self(block, Context::new(&name, &context.scope));
            }
            "concerning" => {
                let block = call.literal_block()?;
                let name = format!("{}::{}", context.class, call.text_at(0)?);
                self.open(&name, place, block.body.clone()).is_module = true;
                self.concerns.insert(name.clone());
                self.include(&name, place, context);
            }
            "include" | "prepend" | "extend" => {
                for module in call.arguments.iter().rev() {
                    if self.mix_in(&call.name, module, context).is_none() {
                        let call = Call {
                            arguments: vec![module.clone()],
                            ..call.clone()
                        };
                        let (place, scope) = (place.clone(), context.scope.clone());
                        self.class(&context.class)
                            .macros
                            .push(Macro { place, call, scope });
                    }
                }
            }
            _ => return None,
        }
        Some(())
    }

    pub(super) fn add_hook(&mut self, module: &str, hook: Rc<Routine>) {
        self.hooks.entry(module.to_owned()).or_default().push(hook);
    }

    /// `None` if the module is not the application's.
    fn mix_in(&mut self, how: &str, module: &Node, context: &Context) -> Option<()> {
        if module.constant() == Some("ActiveSupport::Concern") {
            self.concerns.insert(context.class.clone());
            return Some(());
        }
        let name = match &module.kind {
            Kind::Constant(name) => self.program.resolve(name, &context.scope)?.name.clone(),
            Kind::SelfRef if how == "extend" => {
                // Its methods are yet to come.
                let again = module
                    .place
                    .node(Kind::Constant(format!("::{}", context.class)));
                let again = module.place.call(None, how, vec![again]);
                self.last_words.push((context.class.clone(), again));
                return Some(());
            }
            _ => return None,
        };
        if how == "extend" || context.is_singleton {
            self.extend(&name, &context.class);
            return Some(());
        }
        if how == "prepend" {
            let what = format!("`prepend {name}`, which is read as `include`");
            self.gaps.push(Gap::new(&module.place, what));
        }
        self.include(&name, &module.place, context);
        Some(())
    }

    fn extend(&mut self, module: &str, class: &str) {
        self.load(module);
        let modules = self.program.ancestors(module).into_iter();
        let methods: Vec<_> = modules.flat_map(|each| each.methods.clone()).collect();
        for (name, method) in methods {
            self.class(class)
                .class_methods
                .entry(name)
                .or_insert(method);
        }
    }

    fn include(&mut self, module: &str, place: &Place, context: &Context) {
        self.load(module);
        let class = &context.class;
        let is_concern = self.concerns.contains(module);
        let lineage = self.program.lineage(class);
        if lineage
            .iter()
            .any(|each| each.includes.iter().any(|name| name == module))
        {
            return;
        }
        self.class(class).includes.push(module.to_owned());
        if is_concern && self.concerns.contains(class) {
            // A concern hands the concerns that it includes on to its own includers.
            let module = place.node(Kind::Constant(format!("::{module}")));
            let hook = place.call(None, "include", vec![module]);
            return self.add_hook(class, hook.into_routine());
        }
        if is_concern {
            self.extend(&format!("{module}::ClassMethods"), class);
        }
        for hook in self.hooks.get(module).cloned().unwrap_or_default() {
            self.run_on_self(&hook, Context::new(class, module));
        }
    }
}
