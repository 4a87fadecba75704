//! Controller actions, with their filters.

use super::branch::Test;
use super::choices::Finding;
use super::state::{Instance, Slot, WHOLE_ACTION};
use super::translator::Translator;
use super::value::{Arguments, Value};
use crate::import::rails::inflect;
use crate::import::ruby::{Class, Kind, Macro, Method, Node, ParamKind, Program};
use crate::import::spec::Expr;

const BASE: &str = "ApplicationController";

/// Each action of a controller, with its method.
pub fn actions<'p>(program: &'p Program, class: &'p Class) -> Vec<(&'p str, &'p Method)> {
    let is_hook = |name: &str| {
        program.macros(&class.name).any(|each| {
            let is_filter =
                each.call.name.ends_with("_action") || each.call.name.ends_with("_filter");
            (is_filter || each.call.name == "helper_method") && each.call.names().contains(&name)
        })
    };
    let mut found: Vec<(&str, &Method)> = Vec::new();
    for owner in program.lineage(&class.name) {
        if owner.name != class.name && owner.name.ends_with(BASE) {
            break;
        }
        for (name, method) in &owner.methods {
            if found.iter().all(|(known, _)| known != name) {
                found.push((name, method));
            }
        }
    }
    found.retain(|(name, method)| {
        let needs_arguments = (method.routine.params.iter())
            .any(|param| param.kind == ParamKind::Positional && param.default.is_none());
        method.is_public && !needs_arguments && !name.ends_with(['?', '=', '!']) && !is_hook(name)
    });
    found.sort_by_key(|(_, method)| &method.routine.place);
    found
}

/// The name that Rails derives a controller's model and variables from, such as `projects`.
pub fn controller_name(class: &str) -> String {
    let last = class.rsplit("::").next().unwrap_or(class);
    inflect::underscore(last.trim_end_matches("Controller"))
}

struct Filter<'p> {
    declaration: &'p Macro,
    /// `None` for one that a gem's macro adds.
    hook: Option<&'p Node>,
}

impl<'a> Translator<'a> {
    pub fn is_controller(&self, class: &str) -> bool {
        class.ends_with("Controller")
    }

    pub fn request(&mut self, class: &str, action: &str) {
        let id = self.allocate(Instance::new(Vec::new(), Expr::none(), Expr::Bool(true)));
        let controller = Value::Object(class.to_owned(), id);
        self.set_ivar(&controller, "action_name", Value::Text(action.to_owned()));
        if let Some(user) = self.app.model_of("User") {
            let user = self.pick_record(&[user], self.table(&[user]), Finding::Perhaps, None);
            self.set_ivar(&controller, "current_user", user);
        }
        let later = [
            self.filters(class, action, "around"),
            self.filters(class, action, "after"),
        ];
        for filter in self.filters(class, action, "before") {
            let is_guard = !self.filter_may_write(&controller, &filter);
            self.within(
                |context| context.is_guard = is_guard,
                |this| this.filter(&controller, action, &filter),
            );
            let performed = self.state.flag(&Slot::Performed);
            self.state.slots.remove(&Slot::Performed);
            self.when(Test::Holds(performed), |this| {
                this.exit(WHOLE_ACTION, Value::Nil)
            });
        }
        let later: Vec<_> = later
            .iter()
            .flatten()
            .filter(|filter| self.filter_may_write(&controller, filter))
            .collect();
        self.unless_exited(|this| {
            // The action's own frame is the next that is made.
            let frame = later.is_empty().then(|| this.fresh_id() + 1);
            let methods = this.methods_of(&controller, action);
            this.within(
                |context| context.last_frame = frame,
                |this| this.invoke(&controller, action, &methods, &Arguments::default()),
            )
        });
        for filter in later {
            match filter.declaration.call.name.contains("around") {
                true => self.within(
                    |_| {},
                    |this| {
                        this.place = filter.declaration.place.clone();
                        this.gap("an `around_action` that may write");
                    },
                ),
                false => self.filter(&controller, action, filter),
            }
        }
    }

    /// The filters of one kind that run for an action, in order.
    fn filters(&self, class: &str, action: &str, kind: &str) -> Vec<Filter<'a>> {
        let mut filters: Vec<Filter> = Vec::new();
        for declaration in self.app.program.macros(class) {
            let call = &declaration.call;
            let lists = |key| {
                call.option(key)
                    .map(|names| names.texts().contains(&action))
            };
            let applies = lists("only") != Some(false) && lists("except") != Some(true);
            if kind == "before"
                && applies
                && matches!(&*call.name, "load_resource" | "load_and_authorize_resource")
            {
                filters.push(Filter {
                    declaration,
                    hook: None,
                });
            }
            let verb = call
                .name
                .strip_suffix("_action")
                .or(call.name.strip_suffix("_filter"));
            let Some(verb) = verb.and_then(|verb| verb.strip_suffix(kind)) else {
                continue;
            };
            for hook in call
                .arguments
                .iter()
                .chain(&call.block)
                .filter(|hook| !matches!(hook.kind, Kind::Hash(_)))
            {
                let is_conditional = call.option("if").or(call.option("unless")).is_some();
                if verb != "skip_" || applies && !is_conditional {
                    filters.retain(|known| {
                        hook.text().is_none() || known.hook.and_then(Node::text) != hook.text()
                    });
                }
                let filter = Filter {
                    declaration,
                    hook: Some(hook),
                };
                match verb {
                    "prepend_" if applies => filters.insert(0, filter),
                    "" | "append_" if applies => filters.push(filter),
                    _ => {}
                }
            }
        }
        filters
    }

    fn filter_may_write(&self, controller: &Value, filter: &Filter) -> bool {
        let writers = &self.shared.writers;
        filter.hook.is_some_and(|hook| match hook.text() {
            Some(name) => self
                .methods_of(controller, name)
                .iter()
                .any(|method| writers.may_write(&method.routine.body)),
            None => writers.may_write(hook),
        })
    }

    fn filter(&mut self, controller: &Value, action: &str, filter: &Filter) {
        let Macro { call, scope, place } = filter.declaration;
        let options = [("if", true), ("unless", false)].into_iter();
        let conditions: Vec<_> = options
            .filter_map(|(key, wanted)| Some((call.option(key)?.clone(), wanted)))
            .collect();
        self.guarded(controller, scope, &conditions, &|this| {
            this.place = place.clone();
            match filter.hook {
                Some(hook) => this.run_hook(controller, scope, hook),
                None => this.load_resource(controller, action).unwrap_or(Value::Nil),
            }
        });
    }

    /// What the `cancancan` gem puts in the variable that is named after the controller.
    fn load_resource(&mut self, controller: &Value, action: &str) -> Option<Value> {
        let Value::Object(class, _) = controller else {
            return None;
        };
        let plural = controller_name(class);
        let name = inflect::singularize(&plural);
        let model = self.app.model_of(
            &self
                .app
                .program
                .resolve(&inflect::camelize(&name), class)?
                .name,
        )?;
        let all = self.all_rows(model, true);
        let (name, value) = match action {
            "index" => (plural, Value::Rows(all.subset())),
            "new" | "create" => {
                let sources = [
                    format!("{action}_params"),
                    format!("{name}_params"),
                    "resource_params".to_owned(),
                ];
                let source = sources
                    .iter()
                    .find(|source| !self.methods_of(controller, source).is_empty());
                let given = source.map_or(Value::Param(String::new()), |source| {
                    self.send(controller, source, &Arguments::default())
                });
                (name, self.build(&all, &Arguments::of([given])))
            }
            "show" | "edit" | "update" | "destroy" => (name, self.first(&all.subset(), true)),
            _ => (name, self.first(&all.subset(), false)),
        };
        self.set_ivar(controller, &format!("@{name}"), value);
        None
    }

    /// What Rails, or an authentication gem, gives to a controller.
    pub fn controller_method(
        &mut self,
        controller: &Value,
        class: &str,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        Some(match name {
            "params" => Value::Param(String::new()),
            "session" | "cookies" | "flash" | "request" | "response" | "headers" => {
                Value::Param(name.to_owned())
            }
            "current_user" | "action_name" => self.ivar(controller, name),
            "authenticate_user!" => {
                let user = self.ivar(controller, "current_user");
                let is_anonymous = self.test(&user).negated();
                self.when(is_anonymous, Self::perform)
            }
            "controller_name" => Value::Text(controller_name(class)),
            "respond_to" | "respond_with" => match &arguments.block {
                Some(block) => self.call_block(block, vec![Value::Format]),
                None => Value::Present,
            },
            "render" | "head" | "send_data" | "send_file" => self.perform(),
            _ if name.starts_with("redirect_") => self.perform(),
            _ => return None,
        })
    }

    fn perform(&mut self) -> Value {
        self.state.is_dead |= self.context.is_guard && self.has_nothing_to_keep();
        self.state.slots.insert(Slot::Performed, Value::bool(true));
        Value::Present
    }
}
