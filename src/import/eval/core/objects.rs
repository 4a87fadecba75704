//! What every object can do.

use std::rc::Rc;

use crate::import::eval::call::Binding;
use crate::import::eval::flow::ExitKind;
use crate::import::eval::handlers::Handler;
use crate::import::eval::heap::Object;
use crate::import::eval::value::Closure;
use crate::import::eval::{
    Args, ClassId, Classes, DataKind, Dead, Eval, Item, Machine, ObjId, Origin, Value,
};
use crate::import::ruby::{ParamKind, Sym, sym};
use crate::import::trace::{Op, Question, Term};

/// A name that is known only in part is tried as each method that fits, if there are no more.
const MOST_CANDIDATES: usize = 120;

pub fn install(machine: &mut Machine) {
    let (object, proc) = (machine.builtin.object, machine.builtin.proc);
    machine.native_on_choice(object, "!", |m, this, _| Ok(Value::Bool(!m.truth(this))));
    machine.native_on_choice(object, "nil?", |m, this, _| Ok(Value::Bool(m.is_nil(this))));
    machine.native_on_choice(object, "class", class);
    machine.native_on_choice(object, "is_a? kind_of?", |m, this, args| {
        Ok(Value::Bool(m.is_instance(this, args.at(0))))
    });
    machine.native_on_choice(machine.builtin.module, "===", |m, this, args| {
        m.call(args.at(0), "is_a?", [this.clone()])
    });
    machine.native_on_choice(object, "respond_to?", |m, this, args| {
        Ok(Value::Bool(m.test(
            args.at(0),
            |m, name| match name.name() {
                Some(name) => m.responds_to(this, name, *args.at(1) == Value::TRUE),
                None => m.unknown_truth(),
            },
        )))
    });
    machine.native_on_choice(object, "send __send__ public_send", send);
    machine.native_on_choice(object, "instance_variable_get", |m, this, args| {
        m.each_case(args.at(0), |m, name| {
            Ok(name
                .name()
                .map(|name| m.variable(this, name))
                .unwrap_or_else(|| m.unknown(DataKind::Unknown)))
        })
    });
    machine.native_on_choice(object, "instance_variable_set", |m, this, args| {
        m.each_case(args.at(0), |m, name| match name.name() {
            Some(name) => {
                m.set_slot(this, name, args.at(1).clone());
                Ok(args.at(1).clone())
            }
            // A class's variables hold its declarations, and outlive the request.
            None if m.is_booting
                || this
                    .alternatives()
                    .any(|it| !matches!(it.1, Value::Object(..))) =>
            {
                m.unread("an instance variable whose name is computed")
            }
            None => {
                m.set_nameless(this, args.at(1));
                Ok(args.at(1).clone())
            }
        })
    });
    machine.native_on_choice(object, "instance_variable_defined?", |m, this, args| {
        let has = args.name_at(0).map(|name| m.has_variable(this, name));
        Ok(Value::Bool(has.unwrap_or_else(|| m.unknown_truth())))
    });
    machine.native_on_choice(object, "instance_exec", |m, this, args| {
        exec(m, this, args.clone(), args)
    });
    machine.native_on_choice(object, "instance_eval", |m, this, args| {
        exec(m, this, Args::of([this.clone()]), args)
    });
    machine.native_on_choice(object, "then yield_self", |m, this, args| {
        m.yield_to(args, [this.clone()])
    });
    machine.native_on_choice(object, "tap", |m, this, args| {
        m.yield_to(args, [this.clone()]).map(|_| this.clone())
    });
    machine.native_on_choice(object, "__copy", copy);
    machine.native(object, "instance_variables", instance_variables);
    machine.native(object, "singleton_class", |m, this, _| match *this {
        Value::Class(class) => Ok(Value::Class(m.classes.singleton(class))),
        _ if m.is_booting => Ok(m.unknown(DataKind::Unknown)),
        _ => m.unread("the singleton class of an object"),
    });
    machine.native_on_choice(object, "block_given?", |m, _, _| {
        let block = m.given_block().unwrap_or(Value::Nil);
        Ok(Value::Bool(m.truth(&block)))
    });
    machine.native_on_choice(object, "__method__", |m, _, _| {
        Ok(m.scope
            .context
            .method
            .as_ref()
            .map_or(Value::Nil, |it| Value::Sym(it.0)))
    });
    machine.native_on_choice(object, "proc lambda", |_, _, args| {
        Ok(args.block.clone().unwrap_or(Value::Nil))
    });
    machine.native_on_choice(object, "throw", |m, _, args| match args.name_at(0) {
        Some(tag) => m.throw(tag, args.at(1).clone()),
        None => m.unread("a `throw` whose tag is computed"),
    });
    machine.native_on_choice(object, "catch", |m, _, args| {
        let tag = args.name_at(0).unwrap_or(sym(""));
        m.catching(ExitKind::Throw(tag), |m| {
            m.handling(Handler::Catch(tag), |m| {
                m.yield_to(args, [args.at(0).clone()])
            })
        })
    });
    machine.native_on_choice(object, "loop", |m, _, args| {
        m.any_times(&mut |m| m.yield_to(args, [])).and(Err(Dead))
    });
    machine.native(proc, "call [] === yield", |m, this, args| {
        if let Value::Proc(_) = this {
            m.call_block(this, args)
        } else {
            m.unread("a block that can't be traced")
        }
    });
    machine.native(proc, "arity", |_, this, _| {
        Ok(Value::Int(if let Value::Proc(closure) = this {
            arity(closure)
        } else {
            -1
        }))
    });
    machine.native(proc, "lambda?", |_, this, _| {
        Ok(Value::truth(
            matches!(this, Value::Proc(it) if it.is_lambda),
        ))
    });
}

fn arity(closure: &Rc<Closure>) -> i64 {
    let params = closure.routine.params.iter();
    let required = params
        .clone()
        .filter(|it| it.kind == ParamKind::Positional && it.default.is_none())
        .count() as i64;
    let is_open = |it: &crate::import::ruby::Param| {
        it.kind == ParamKind::Rest || it.kind == ParamKind::Positional && it.default.is_some()
    };
    if params.clone().any(is_open) {
        -1 - required
    } else {
        required
    }
}

fn class(machine: &mut Machine, this: &Value, _: &Args) -> Eval {
    let groups = machine.by_class(this, |_, class, _| class).into_iter();
    let each =
        groups.map(
            |(when, (class, value))| match (value, machine.classes[class].attached) {
                (Value::Data(kind, _), _) if kind >= DataKind::Param => {
                    (when, machine.unknown(kind.derived()))
                }
                (Value::Bool(_), _) => (when, machine.unknown(DataKind::Plain)),
                (_, Some(own)) => (
                    when,
                    Value::Class(if machine.classes[own].is_module {
                        machine.builtin.module
                    } else {
                        machine.builtin.class
                    }),
                ),
                _ => (when, Value::Class(class)),
            },
        );
    let each: Vec<_> = each.collect();
    Ok(if each.iter().all(|it| matches!(it.1, Value::Class(_))) {
        machine.choice(each)
    } else {
        machine.combine(each)
    })
}

fn exec(machine: &mut Machine, this: &Value, given: Args, args: &Args) -> Eval {
    let Some(block) = &args.block else {
        let text = machine.class_of(args.at(0));
        return match *this {
            _ if machine.is_marked(text, "AbsentScript") => Ok(Value::Nil),
            Value::Class(class) => machine.eval_text(machine.classes.singleton(class), args.at(0)),
            _ => machine.unread("code in a string"),
        };
    };
    let definee = if let Value::Class(class) = *this {
        Some(machine.classes.singleton(class))
    } else {
        None
    };
    machine.call_bound(
        block,
        &Args {
            block: None,
            ..given
        },
        &Binding {
            this: Some(this.clone()),
            definee,
        },
    )
}

/// A choice among objects of one class gives one copy. Otherwise each step of a chain such as
/// `query = query.where(…) if …` would double the choice.
fn copy(machine: &mut Machine, this: &Value, _: &Args) -> Eval {
    let mut groups: Vec<(Option<Classes>, Vec<_>)> = Vec::new();
    for (when, value) in machine.narrow(this).alternatives() {
        let classes = match *value {
            Value::Object(_, classes) => Some(classes),
            _ => None,
        };
        match groups.iter_mut().find(|it| it.0 == classes) {
            Some(group) => group.1.push((when, value.clone())),
            None => groups.push((classes, vec![(when, value.clone())])),
        }
    }
    let copies = groups.into_iter().map(|(classes, all)| {
        let when = machine
            .trace
            .either(&Vec::from_iter(all.iter().map(|it| it.0)));
        let ids = Vec::from_iter(all.iter().filter_map(|it| it.1.object()));
        let originals = machine.choice(all);
        let Some(classes) = classes else {
            return (when, originals);
        };
        let mut names = Vec::from_iter(ids.into_iter().flat_map(|id| machine.list_slots(id)));
        names.retain(|&it| it != machine.slots.prototype);
        names.sort();
        names.dedup();
        let slots = names
            .into_iter()
            .map(|slot| (slot, machine.slot(&originals, slot)))
            .collect();
        (
            when,
            Value::Object(machine.allocate(Object(slots)), classes),
        )
    });
    let copies = copies.collect();
    Ok(machine.combine(copies))
}

fn instance_variables(machine: &mut Machine, this: &Value, _: &Args) -> Eval {
    let mut names = (this.object()).map_or(Vec::new(), |id| machine.list_slots(id));
    names.retain(|it| it.text().starts_with('@') && !it.text().starts_with("@__"));
    let items = names.into_iter().map(|name| Item {
        when: machine.has_ivar(this, name),
        ..Item::one(None, Value::Sym(name))
    });
    let items = items.filter(|it| it.when != Term::FALSE).collect();
    Ok(machine.array(items))
}

fn send(machine: &mut Machine, this: &Value, args: &Args) -> Eval {
    let name = match args.values.first() {
        Some(name) => name.clone(),
        None => machine.item_at(&args.spread, 0, Value::Nil),
    };
    let (name, rest) = (machine.spelled_out(&name), args.rest());
    machine.each_case(&name, |machine, name| {
        if let Some(name) = name.name() {
            // Text, or a name with a part missing, is no gem's method either.
            if (name.text().ends_with('_') || name.text().contains(' '))
                && machine.responds(this, name) == Term::FALSE
            {
                return machine.raise_named("NoMethodError");
            }
            return machine.send(this, name, &rest);
        }
        if matches!(
            name,
            Value::Nil | Value::Bool(_) | Value::Int(_) | Value::Class(_) | Value::Proc(_)
        ) {
            return machine.raise_named("TypeError");
        }
        machine.each_case(this, |machine, this| match machine.candidates(this, name) {
            _ if !machine.reaches_store(this, 1) => machine.outside(this, sym("send"), &rest),
            Some(names) => {
                let mut cases: Vec<_> = names
                    .into_iter()
                    .map(|it| (machine.is_named(name, it), Some(it)))
                    .collect();
                cases.push((Term::TRUE, None));
                machine.cases(&cases, &mut |machine, name| match name {
                    Some(name) => machine.send(this, *name, &rest),
                    None => machine.raise_named("NoMethodError"),
                })
            }
            None => machine.call(
                this,
                "__send_unknown",
                [name.clone(), Value::Int(rest.values.len() as i64)],
            ),
        })
    })
}

impl Machine {
    fn is_named(&mut self, name: &Value, candidate: Sym) -> Term {
        let terms = [self.data_term(name), self.trace.literal(candidate)];
        self.trace.ask(Question::Method(sym("==")), &terms)
    }

    /// The methods that a name may be, where its beginning or its end is known.
    fn candidates(&mut self, receiver: &Value, name: &Value) -> Option<Vec<Sym>> {
        let Value::Data(_, term) = *name else {
            return None;
        };
        let parts = (self.trace.op(term) == Op::Joined).then(|| self.trace.args(term))?;
        let [prefix, suffix] =
            [parts.first(), parts.last()].map(|part| match part.map(|&it| self.trace.op(it)) {
                Some(Op::Literal(text)) if !text.is("?") || part == parts.last() => text.text(),
                _ => "".into(),
            });
        let classes = match *receiver {
            Value::Object(_, classes) => self.classes.members(classes),
            _ => [self.class_of(receiver)].into(),
        };
        let owners: Vec<_> = classes
            .iter()
            .flat_map(|&class| self.classes.ancestors(class).to_vec())
            .collect();
        let is_open = owners
            .iter()
            .any(|&it| self.classes[it].origin == Origin::Outside);
        let names = owners
            .iter()
            .flat_map(|&it| self.classes[it].methods.keys())
            .copied();
        let is_word = |name: &Sym| name.text().starts_with(|c: char| c.is_alphabetic());
        let mut names: Vec<_> = names
            .filter(|it| {
                is_word(it) && it.text().starts_with(&*prefix) && it.text().ends_with(&*suffix)
            })
            .collect();
        names.sort_by_key(|name| name.text());
        names.dedup();
        (!is_open
            && prefix.len() + suffix.len() > 0
            && (1..=MOST_CANDIDATES).contains(&names.len()))
        .then_some(names)
    }

    pub fn is_instance(&mut self, value: &Value, wanted: &Value) -> Term {
        self.test(wanted, |this, wanted| {
            let &Value::Class(wanted) = wanted else {
                return this.unknown_truth();
            };
            let groups = this.by_class(value, |this, class, value| {
                this.instance_test(class, value, wanted)
            });
            let each: Vec<_> = groups
                .into_iter()
                .map(|(when, (holds, _))| this.trace.and(when, holds))
                .collect();
            this.trace.either(&each)
        })
    }

    fn instance_test(&mut self, class: ClassId, value: &Value, wanted: ClassId) -> Term {
        let (name, origin) = (self.classes[wanted].name, self.classes[wanted].origin);
        let is_ours = origin == Origin::Application || self.is_marked(wanted, "Handle");
        let is_disguise = self.is_own_call
            && wanted != class
            && [self.builtin.array, self.builtin.hash].map(|it| self.classes.is_a(wanted, it))
                != [false; 2]
            && self.is_marked(class, "Disguised");
        let may_be = match (value, &*name.text()) {
            _ if is_disguise => true,
            (&Value::Bool(term), "TrueClass") => return term,
            (&Value::Bool(term), "FalseClass") => return !term,
            (Value::Data(DataKind::Text, _), "Symbol") => true,
            // What a method of either gives is filed under its kind, and `3.days.ago` is a time.
            (
                Value::Data(DataKind::Number | DataKind::Time, _),
                "Numeric"
                | "Float"
                | "BigDecimal"
                | "Integer"
                | "Date"
                | "DateTime"
                | "Time"
                | "ActiveSupport::TimeWithZone"
                | "ActiveSupport::Duration",
            ) => true,
            _ if self.classes.is_a(class, wanted) => return Term::TRUE,
            (Value::Data(DataKind::Param, _), "Hash") => {
                let flag = self.get(ObjId::GLOBALS, sym("$__has_plain_params"));
                self.truth(&flag) != Term::FALSE
            }
            (Value::Data(DataKind::Param, _), name) => {
                matches!(
                    name,
                    "String" | "Array" | "Integer" | "Numeric" | "ActionController::Parameters"
                ) || origin == Origin::Outside
            }
            (Value::Data(..), "Comparable" | "ActiveSupport::Duration") => true,
            (&Value::Data(kind, _), _) => {
                kind == DataKind::Unknown || kind >= DataKind::Plain && !is_ours
            }
            (Value::Int(_) | Value::Str(_) | Value::Sym(_), "Comparable") => return Term::TRUE,
            (Value::Object(..), _) => {
                origin == Origin::Outside && self.classes.outside_ancestor(class).is_some()
            }
            _ => false,
        };
        if !may_be {
            return Term::FALSE;
        }
        let terms = [self.data_term(value), self.trace.literal(name)];
        self.trace.ask(Question::Method(sym("is_a?")), &terms)
    }

    pub fn responds(&mut self, value: &Value, name: Sym) -> Term {
        self.responds_to(value, name, true)
    }

    fn responds_to(&mut self, value: &Value, name: Sym, counts_private: bool) -> Term {
        let groups = self.by_class(value, |this, class, value| {
            let is_open = match *value {
                Value::Data(kind, _) if kind >= DataKind::Param => return None,
                Value::Object(..) | Value::Class(_) => {
                    let own = this.classes[class].attached.unwrap_or(class);
                    let is_dynamic = this
                        .classes
                        .find(class, sym("respond_to_missing?"))
                        .is_some();
                    is_dynamic || this.classes.outside_ancestor(own).is_some()
                }
                Value::Nil => false,
                _ => {
                    !name.text().starts_with("to_")
                        && !name.is("each")
                        && !name.is("call")
                        && !name.is("id")
                }
            };
            Some(
                this.classes
                    .find(class, name)
                    .is_some_and(|it| it.is_public || counts_private),
            )
            .filter(|&has| has || !is_open)
        });
        let each = groups.into_iter().map(|(when, (has, _))| {
            let has = has.map(Term::truth).unwrap_or_else(|| self.unknown_truth());
            self.trace.and(when, has)
        });
        let each: Vec<_> = each.collect();
        self.trace.either(&each)
    }
}
