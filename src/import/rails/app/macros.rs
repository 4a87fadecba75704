//! Scopes, and an account of every macro that no other step reads.

use super::reader::Reader;
use super::{ModelId, associations, gems};
use crate::import::ruby::{Call, Macro, Node};

/// Read elsewhere, or of no effect on which rows exist and how they are linked.
#[rustfmt::skip]
const ACCOUNTED_FOR: [&str; 27] = [
    "enum", "attribute", "alias_attribute", "serialize", "store", "store_accessor", "delegate",
    "delegate_missing_to", "class_attribute", "normalizes", "encrypts", "generates_token_for",
    "primary_abstract_class", "composed_of", "require", "require_relative", "require_dependency",
    "autoload", "define_model_callbacks", "helper_method", "to_param", "puts", "raise",
    "def_delegator", "def_delegators", "memoize", "freeze",
];
const ACCOUNTED_PREFIXES: [&str; 5] = ["attr", "cattr_", "mattr_", "thread_", "validates"];

/// Modules that declare nothing by being included.
#[rustfmt::skip]
const PLAIN_MODULES: [&str; 13] = [
    "ActionView", "ActiveModel", "ActiveSupport", "ActionDispatch", "Comparable", "Enumerable",
    "Forwardable", "ERB", "AASM", "FriendlyId", "PgSearch", "Memoist", "Rails",
];

/// Macros that change what `destroy` does, though their names don't show it.
#[rustfmt::skip]
const ON_DESTROY: [&str; 10] = [
    "around_destroy", "before_commit", "set_callback", "skip_callback", "reset_callbacks",
    "paranoid", "rolify", "resourcify", "include", "prepend",
];

fn is_declaration(call: &Call) -> bool {
    let prefixes = [
        "has_",
        "acts_as_",
        "belongs_to",
        "before_",
        "after_",
        "around_",
    ];
    call.receiver.is_none() && prefixes.iter().any(|prefix| call.name.starts_with(prefix))
}

/// Whether a macro's block, or the code in a string that it is given, declares something.
fn hides_declarations(call: &Call) -> bool {
    let mut inside = call
        .block
        .iter()
        .flat_map(Node::descendants)
        .filter_map(Node::as_call);
    let strings = call
        .arguments
        .iter()
        .flat_map(Node::descendants)
        .filter_map(Node::text);
    let mut code = strings.filter(|_| call.name.ends_with("_eval"));
    inside.any(is_declaration)
        || code.any(|code| code.contains("dependent") || code.contains("_destroy"))
}

impl Reader {
    pub fn read_macros(&mut self) {
        for id in self.app.ids() {
            for (rank, each) in self.macros(id) {
                if self.read_callback(id, rank, &each).is_none()
                    && self.read_scope(id, &each).is_none()
                {
                    self.account_for(id, &each);
                }
                if associations::is_belongs_to(&each.call) {
                    self.read_default_key(id, rank, &each);
                }
            }
            for each in self.sources[id.0].macros.clone() {
                if each.call.receiver.is_some() && hides_declarations(&each.call) {
                    let what = format!("declarations inside `{}`", each.call.name);
                    self.skip_on_destroy(id, &each.place, what);
                }
            }
            let written_out = self
                .app
                .program
                .class_methods(&self.app.model(id).class, "default_scope");
            let routine = written_out.first().map(|method| method.routine.clone());
            self.model_mut(id).default_scopes.extend(routine);
        }
        self.read_observers();
        for model in &mut self.app.models {
            model.unread_on_destroy.sort();
            model.unread_on_destroy.dedup();
        }
    }

    fn read_scope(&mut self, id: ModelId, source: &Macro) -> Option<()> {
        let call = &source.call;
        let body = |position| {
            let body = call.arguments.get(position).or(call.block.as_ref())?;
            Some(
                body.as_lambda()
                    .cloned()
                    .unwrap_or_else(|| body.clone().into_routine()),
            )
        };
        match call.name.as_str() {
            "scope" | "named_scope" => {
                let (name, routine) = (call.text_at(0)?, body(1)?);
                self.update(id, |model| {
                    drop(model.scopes.insert(name.to_owned(), routine.clone()))
                });
            }
            "default_scope" => {
                let routine = call.literal_block().cloned().or_else(|| body(0))?;
                self.update(id, |model| model.default_scopes.push(routine.clone()));
            }
            _ => return None,
        }
        Some(())
    }

    fn account_for(&mut self, id: ModelId, Macro { place, call, .. }: &Macro) {
        let name = call.name.as_str();
        let is_mixin = matches!(name, "include" | "extend" | "prepend");
        let module = call
            .arguments
            .first()
            .filter(|_| is_mixin)
            .and_then(|module| module.descendants().find_map(Node::constant));
        let is_plain = |module: &str| {
            module
                .split("::")
                .take(1)
                .any(|it| PLAIN_MODULES.contains(&it))
        };
        if ACCOUNTED_FOR.contains(&name)
            || ACCOUNTED_PREFIXES
                .iter()
                .any(|prefix| name.starts_with(prefix))
            || name.ends_with('=')
            || associations::MACROS.contains(&name)
            || gems::is_self_contained(name)
            || module.is_some_and(is_plain)
        {
            return;
        }
        let what = module.map_or_else(
            || format!("`{name}`"),
            |module| format!("`{name} {module}`"),
        );
        let adds_rows = name.starts_with("has_") || name.starts_with("acts_as_");
        match adds_rows || ON_DESTROY.contains(&name) || hides_declarations(call) {
            true => self.skip_on_destroy(id, place, what),
            false => self.skip(place, what),
        }
    }
}
