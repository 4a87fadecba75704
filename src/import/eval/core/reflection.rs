//! What the prelude asks about the application's classes and methods.

use super::primitives::line_value;
use crate::import::eval::{Args, ClassId, Eval, Item, Machine, Origin, Value};
use crate::import::ruby::{Argument, Call, Kind, Line, Node, ParamKind, Routine, Sym, sym};
use crate::import::trace::{Op, Term};

pub fn install(machine: &mut Machine) {
    machine.primitive("own_module", |m, _| {
        Ok(Value::Class(m.new_class(
            None,
            Origin::Prelude,
            Line::default(),
        )))
    });
    // Superclasses come first.
    machine.primitive("classes", |m, args| {
        m.each_case(args.at(0), |m, object| {
            let all = if let Value::Object(_, classes) = *object {
                m.classes.members(classes)
            } else {
                [m.class_of(object)].into()
            };
            Ok(m.array_of(all.iter().copied().map(Value::Class)))
        })
    });
    machine.primitive("as_class", |m, args| {
        m.each_case(args.at(0), |_, object| match (object, args.at(1)) {
            (&Value::Object(id, _), &Value::Class(class)) => Ok(Value::Object(id, class.into())),
            _ => Ok(object.clone()),
        })
    });
    of_class(machine, "line", |m, class, _| {
        Ok(line_value(m.classes[class].line))
    });
    of_class(machine, "overrides?", |m, class, args| {
        Ok(Value::truth(
            args.name_at(1)
                .is_some_and(|name| own_routine(m, class, name).is_some()),
        ))
    });
    of_class(machine, "required_arguments", |m, class, args| {
        Ok(Value::Int(
            args.name_at(1)
                .and_then(|name| own_routine(m, class, name))
                .map_or(0, |it| required(&it)) as i64,
        ))
    });
    of_class(machine, "public_methods_of", |m, class, _| {
        let ancestors = m.classes.ancestors(class);
        let own = ancestors
            .iter()
            .filter(|&&it| m.classes[it].origin == Origin::Application);
        let names: indexmap::IndexSet<Sym> = own
            .flat_map(|&it| m.classes[it].methods.keys())
            .copied()
            .collect();
        let each = names.into_iter().filter_map(|name| {
            let line = own_routine(m, class, name)
                .filter(|_| m.classes.find(class, name).is_some_and(|it| it.is_public))?
                .line;
            Some(Item::one(Some(Value::Str(name)), line_value(line)))
        });
        let pairs = each.collect();
        Ok(m.hash(pairs))
    });
    // Each of an object's callbacks of one kind, but for those of associations that it hasn't used.
    machine.primitive("each_callback", |m, args| {
        let [kind, slot] = ["@kind", "@slot"].map(sym);
        for item in m.items(args.at(1)) {
            let is_idle = m
                .ivar(&item.value, slot)
                .name()
                .is_some_and(|name| m.slot(args.at(0), name) == Value::Unset);
            let own = m.ivar(&item.value, kind);
            let is_due = if is_idle {
                Term::FALSE
            } else {
                m.equal(&own, args.at(2))
            };
            m.when(is_due, |m| {
                m.each_item(&[item], kind, &mut |m, [_, callback]| {
                    m.yield_to(args, [callback.clone()])
                })
                .map(|()| Value::Nil)
            })?;
        }
        Ok(Value::TRUE)
    });
    machine.primitive("matching_classes", |m, args| {
        Ok(matching_classes(m, args.at(0)).map_or(Value::Nil, |all| m.array_of(all)))
    });
    // The names of the methods that a block's text calls, but for a call of one of the given names with keywords alone.
    machine.primitive("calls_in", |m, args| {
        let is_spared = |call: &Call| {
            args.values.contains(&Value::Sym(call.name))
                && (call.arguments.iter()).all(|it| matches!(it, Argument::Keywords(_)))
        };
        let names = match args.at(0) {
            Value::Proc(closure) => calls_in(&closure.routine.body, is_spared),
            _ => Vec::new(),
        };
        Ok(m.array_of(names))
    });
    // All of them, for each statement of one of the application's methods.
    of_class(machine, "calls_by_statement", |m, class, args| {
        let routine = args.name_at(1).and_then(|name| own_routine(m, class, name));
        let statements = routine.iter().flat_map(|it| match &it.body.kind {
            Kind::Sequence(parts) => &parts[..],
            _ => std::slice::from_ref(&it.body),
        });
        let each = Vec::from_iter(statements.map(|it| m.array_of(calls_in(it, |_| false))));
        Ok(m.array_of(each))
    });
}

fn calls_in(code: &Node, is_spared: impl Fn(&Call) -> bool) -> Vec<Value> {
    let mut names = Vec::new();
    code.walk(&mut |node| {
        if let Kind::Call(call) = &node.kind
            && !is_spared(call)
        {
            names.push(Value::Sym(call.name));
        }
    });
    names
}

fn of_class(machine: &mut Machine, name: &str, body: fn(&mut Machine, ClassId, &Args) -> Eval) {
    machine.primitive(name, move |m, args| {
        m.each_case(args.at(0), |m, it| {
            if let Value::Class(class) = *it {
                body(m, class, args)
            } else {
                Ok(Value::Nil)
            }
        })
    });
}

/// A method, if the application has written it.
fn own_routine(machine: &mut Machine, class: ClassId, name: Sym) -> Option<std::rc::Rc<Routine>> {
    machine
        .classes
        .find(class, name)?
        .routine()
        .filter(|it| !machine.sources[it.line.file].is_prelude)
        .cloned()
}

fn required(routine: &Routine) -> usize {
    routine
        .params
        .iter()
        .filter(|it| it.kind == ParamKind::Positional && it.default.is_none())
        .count()
}

/// The classes that a name may stand for, where its beginning or its end is known.
fn matching_classes(machine: &Machine, name: &Value) -> Option<Vec<Value>> {
    let &Value::Data(_, term) = name else {
        return None;
    };
    let parts = (machine.trace.op(term) == Op::Joined).then(|| machine.trace.args(term))?;
    let [prefix, suffix] =
        [parts.first(), parts.last()].map(|part| match part.map(|&it| machine.trace.op(it)) {
            Some(Op::Literal(text)) if !text.is("?") => {
                text.text().trim_start_matches("::").to_owned()
            }
            _ => String::new(),
        });
    let fits = |&class: &ClassId| {
        let (name, origin) = (
            machine.classes[class].name.text(),
            machine.classes[class].origin,
        );
        origin == Origin::Application
            && name.len() > prefix.len() + suffix.len()
            && name.starts_with(&prefix)
            && name.ends_with(&suffix)
    };
    let all: Vec<_> = machine
        .classes
        .ids()
        .filter(fits)
        .map(Value::Class)
        .collect();
    (prefix.len() + suffix.len() > 0 && !all.is_empty()).then_some(all)
}
