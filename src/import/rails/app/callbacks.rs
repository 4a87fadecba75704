//! Callbacks, and observers as callbacks.

use super::classes::foreign_base;
use super::reader::Reader;
use super::{Callback, ModelId, Moment, Operation};
use crate::import::rails::inflect::camelize;
use crate::import::ruby::{Class, Kind, Macro, Node, Place};

use Operation::{Create, Destroy, Update};

const HOOKS: [(&str, Moment, &[Operation]); 19] = [
    ("after_initialize", Moment::AfterInitialize, &[]),
    ("before_validation", Moment::BeforeValidation, &[]),
    (
        "before_validation_on_create",
        Moment::BeforeValidation,
        &[Create],
    ),
    ("validate", Moment::Validation, &[]),
    ("after_validation", Moment::AfterValidation, &[]),
    ("before_save", Moment::BeforeSave, &[]),
    ("before_create", Moment::BeforeWrite, &[Create]),
    ("before_update", Moment::BeforeWrite, &[Update]),
    ("before_destroy", Moment::BeforeWrite, &[Destroy]),
    ("after_create", Moment::AfterWrite, &[Create]),
    ("after_update", Moment::AfterWrite, &[Update]),
    ("after_destroy", Moment::AfterWrite, &[Destroy]),
    ("after_save", Moment::AfterSave, &[]),
    ("after_commit", Moment::AfterCommit, &[]),
    ("after_create_commit", Moment::AfterCommit, &[Create]),
    ("after_update_commit", Moment::AfterCommit, &[Update]),
    ("after_destroy_commit", Moment::AfterCommit, &[Destroy]),
    ("after_save_commit", Moment::AfterCommit, &[Create, Update]),
    ("validate_on_create", Moment::Validation, &[Create]),
];

/// A callback with no condition, if `hook` is the name of one.
fn plain(hook: &str, body: Node, id: ModelId, place: &Place, scope: &str) -> Option<Callback> {
    let &(_, moment, on) = HOOKS.iter().find(|(name, ..)| *name == hook)?;
    Some(Callback {
        place: place.clone(),
        rank: isize::MAX,
        declared_by: id,
        moment,
        body,
        hook: hook.to_owned(),
        on: on.to_vec(),
        conditions: Vec::new(),
        scope: scope.to_owned(),
    })
}

fn one_or_many(node: &Node) -> Vec<Node> {
    match &node.kind {
        Kind::Array(items) => items.clone(),
        Kind::Nil => Vec::new(),
        _ => vec![node.clone()],
    }
}

impl Reader {
    /// `None` if the macro is no callback.
    pub fn read_callback(&mut self, id: ModelId, rank: isize, source: &Macro) -> Option<()> {
        let Macro { place, call, scope } = source;
        let mut callback = plain(&call.name, place.node(Kind::Nil), id, place, scope)?;
        if let Some(on) = call.option("on") {
            let on = self.app.program.literal(on, scope);
            if on.texts().is_empty() {
                self.skip_on_destroy(id, place, format!("a computed `on:` of `{}`", call.name));
            }
            let operations = on.texts().into_iter().flat_map(|name| match name {
                "create" => &[Create][..],
                "update" => &[Update],
                "destroy" => &[Destroy],
                "save" => &[Create, Update],
                _ => &[],
            });
            callback.on = operations.copied().collect();
            if callback.on.is_empty() {
                // It runs only in a validation context of the application's own.
                return Some(());
            }
        }
        for (key, truth) in [("if", true), ("unless", false)] {
            let tests = call.option(key).into_iter().flat_map(one_or_many);
            callback.conditions.extend(tests.map(|test| (test, truth)));
        }
        // Rails ignores `prepend:` on the callbacks that run afterwards.
        let is_first = call.flag("prepend") == Some(true) && !call.name.starts_with("after_");
        callback.rank = if is_first { -1 - rank } else { rank };
        let bodies = call
            .arguments
            .iter()
            .filter(|each| !matches!(each.kind, Kind::Hash(_)));
        for body in call.block.iter().chain(bodies).flat_map(one_or_many) {
            let callback = Callback {
                body,
                ..callback.clone()
            };
            self.update(id, |model| {
                // Naming a method again moves it.
                model.callbacks.retain(|old| {
                    old.body.text().is_none()
                        || (old.body.text(), &old.hook) != (callback.body.text(), &callback.hook)
                });
                let position = if is_first { 0 } else { model.callbacks.len() };
                model.callbacks.insert(position, callback.clone());
            });
        }
        Some(())
    }

    /// `belongs_to :user, default: -> { … }` fills in an empty key before validation.
    pub fn read_default_key(&mut self, id: ModelId, rank: isize, source: &Macro) -> Option<()> {
        let Macro { place, call, scope } = source;
        let (name, value) = (call.text_at(0)?, &call.option("default")?.as_lambda()?.body);
        let this = Some(place.node(Kind::SelfRef));
        let write = place.call(this.clone(), &format!("{name}="), vec![value.clone()]);
        let body = place.node(Kind::Or(Box::new([
            place.call(this, name, Vec::new()),
            write,
        ])));
        let body = place.node(Kind::Lambda(body.into_routine()));
        let callback = Callback {
            rank,
            ..plain("before_validation", body, id, place, scope)?
        };
        self.update(id, |model| model.callbacks.push(callback.clone()));
        Some(())
    }

    pub fn read_observers(&mut self) {
        let program = &self.app.program;
        let is_on = |class: &&Class| {
            foreign_base(program, &class.name) == Some("ActiveRecord::Observer")
                && (self.config.observers.is_empty() || self.config.observers.contains(&class.name))
        };
        let mut callbacks = Vec::new();
        for observer in program.classes.values().filter(is_on) {
            let class = observer
                .place
                .node(Kind::Constant(format!("::{}", observer.name)));
            let body = observer.place.call(Some(class), "new", Vec::new());
            for id in self.observed(observer) {
                callbacks.extend(HOOKS.iter().filter_map(|(hook, ..)| {
                    let method = *program.methods(&observer.name, hook).first()?;
                    plain(
                        hook,
                        body.clone(),
                        id,
                        &method.routine.place,
                        &observer.name,
                    )
                }));
            }
        }
        for callback in callbacks {
            self.update(callback.declared_by, |model| {
                model.callbacks.push(callback.clone())
            });
        }
    }

    fn observed(&self, observer: &Class) -> Vec<ModelId> {
        let macros = self.app.program.macros(&observer.name);
        let classes: Vec<String> = match macros.filter(|each| each.call.name == "observe").last() {
            Some(observe) => (observe.call.arguments.iter().flat_map(one_or_many))
                .filter_map(|each| each.text().or(each.constant()).map(camelize))
                .collect(),
            None => vec![observer.name.trim_end_matches("Observer").to_owned()],
        };
        classes
            .iter()
            .filter_map(|class| self.app.model_of(class))
            .collect()
    }
}
