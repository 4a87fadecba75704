//! What classes and modules can do.

use std::rc::Rc;

use crate::import::eval::call::Binding;
use crate::import::eval::classes::{Body, Context, Method};
use crate::import::eval::define::VISIBILITY;
use crate::import::eval::value::Closure;
use crate::import::eval::{Args, ClassId, DataKind, Eval, Machine, Origin, Value};
use crate::import::ruby::{Line, Sym, sym};
use crate::import::trace::Term;

fn method(
    machine: &mut Machine,
    names: &str,
    body: impl Fn(&mut Machine, ClassId, &Args) -> Eval + 'static,
) {
    machine.native(
        machine.builtin.module,
        names,
        move |machine, this, args| match *this {
            Value::Class(class) => body(machine, class, args),
            _ => Ok(machine.unknown(DataKind::Unknown)),
        },
    );
}

pub fn install(machine: &mut Machine) {
    method(machine, "name __name", |m, class, _| {
        Ok(Some(m.classes[class].name)
            .filter(|it| !it.is(""))
            .map_or(Value::Nil, Value::Str))
    });
    method(machine, "superclass", |m, class, _| {
        Ok(m.classes[class].superclass.map_or(Value::Nil, Value::Class))
    });
    method(machine, "ancestors", |m, class, _| {
        let all = m.classes.ancestors(class);
        Ok(m.array_of(all.iter().copied().map(Value::Class)))
    });
    method(machine, "descendants", |m, class, _| {
        // A migration's file is dropped once it has run, and its classes are not the application's.
        let is_below = |it: &ClassId| {
            m.classes[*it].attached.is_none()
                && m.sources[m.classes[*it].line.file].tree.is_some()
                && m.classes.lineage(*it).skip(1).any(|up| up == class)
        };
        let all: Vec<_> = m.classes.ids().filter(is_below).map(Value::Class).collect();
        Ok(m.array_of(all))
    });
    method(machine, "<=", |m, class, args| {
        Ok(Value::Bool(m.test(args.at(0), |m, other| match *other {
            Value::Class(other) if m.classes.is_a(class, other) => Term::TRUE,
            Value::Class(other)
                if m.classes[other].origin != Origin::Outside
                    || m.classes.outside_ancestor(class).is_none() =>
            {
                Term::FALSE
            }
            _ => m.unknown_truth(),
        })))
    });
    method(machine, "__outside?", |m, class, _| {
        Ok(Value::truth(m.classes[class].origin == Origin::Outside))
    });
    method(machine, "__prelude?", |m, class, _| {
        Ok(Value::truth(m.classes[class].origin == Origin::Prelude))
    });
    method(machine, "append_features", |m, module, args| {
        mix_in(m, module, args, false)
    });
    method(machine, "prepend_features", |m, module, args| {
        mix_in(m, module, args, true)
    });
    method(machine, "define_method", define_method);
    method(machine, "alias_method", |m, class, args| {
        m.alias(class, args.at(0), args.at(1))
    });
    method(machine, "attr_reader attr", |m, class, args| {
        attributes(m, class, args, [true, false])
    });
    method(machine, "attr_writer", |m, class, args| {
        attributes(m, class, args, [false, true])
    });
    method(machine, "attr_accessor", |m, class, args| {
        attributes(m, class, args, [true, true])
    });
    for name in ["public", "private", "protected", "module_function"] {
        method(machine, name, move |m, class, args| {
            visibility(m, class, args, name)
        });
    }
    method(machine, "remove_method", |m, class, args| {
        args.values
            .iter()
            .filter_map(Value::name)
            .for_each(|name| m.classes.undefine(class, name));
        Ok(Value::Nil)
    });
    method(
        machine,
        "method_defined? public_method_defined? private_method_defined?",
        |m, class, args| {
            Ok(args
                .name_at(0)
                .map(|name| Value::truth(m.classes.find(class, name).is_some()))
                .unwrap_or_else(|| Value::Bool(m.unknown_truth())))
        },
    );
    method(
        machine,
        "instance_methods public_instance_methods",
        |m, class, args| {
            let owners = if *args.at(0) == Value::FALSE {
                [class].into()
            } else {
                m.classes.ancestors(class)
            };
            let all = owners
                .iter()
                .flat_map(|&it| &m.classes[it].methods)
                .filter(|it| it.1.is_public);
            let names: Vec<_> = all.map(|it| Value::Sym(*it.0)).collect();
            Ok(m.array_of(names))
        },
    );
    method(machine, "__invoke", |m, module, args| {
        let Some(method) = args
            .name_at(1)
            .and_then(|name| m.classes.find(module, name))
        else {
            return m.unread("a method that is taken from its module");
        };
        m.invoke(&method, args.at(0), &args.rest().rest())
    });
    method(
        machine,
        "class_eval module_eval class_exec module_exec",
        |m, class, args| match (&args.block, args.at(0)) {
            (Some(block), _) => {
                let given = Args::of(if args.values.is_empty() {
                    vec![Value::Class(class)]
                } else {
                    args.values.clone()
                });
                m.call_bound(
                    block,
                    &given,
                    &Binding {
                        this: Some(Value::Class(class)),
                        definee: Some(class),
                    },
                )
            }
            (None, code) => m.each_case(code, |m, code| m.eval_text(class, code)),
        },
    );
    method(machine, "__constant", |m, class, args| {
        m.each_case(args.at(0), |m, name| {
            Ok(name
                .name()
                .map(|it| m.named(&it.text(), Some(class)).unwrap_or(Value::Nil))
                .unwrap_or(Value::FALSE))
        })
    });
    method(machine, "__own_constant", |m, class, args| {
        Ok(args
            .name_at(0)
            .and_then(|name| m.own_constant(class, name))
            .unwrap_or(Value::Nil))
    });
    method(machine, "const_set", |m, class, args| {
        args.name_at(0)
            .filter(|_| m.is_booting)
            .into_iter()
            .for_each(|name| m.classes.define_constant(class, name, args.at(1).clone()));
        Ok(args.at(1).clone())
    });
    method(machine, "constants", |m, class, _| {
        let mut names: Vec<_> = m.classes[class].constants.keys().copied().collect();
        names.sort_by_key(|name| name.text());
        Ok(m.array_of(names.into_iter().map(Value::Sym)))
    });
    method(machine, "allocate", |m, class, _| Ok(m.instance(class)));
    method(machine, "new", new);
}

fn new(machine: &mut Machine, class: ClassId, args: &Args) -> Eval {
    if machine.classes[class].origin == Origin::Outside {
        return machine.outside(&Value::Class(class), sym("new"), args);
    }
    if ![machine.builtin.class, machine.builtin.module].contains(&class) {
        if !machine.is_booting
            && machine.classes[class].origin == Origin::Application
            && machine.classes[class].entity.is_none()
        {
            machine.note_gaps_of(&Value::Class(class));
        }
        let object = machine.instance(class);
        return machine
            .send(&object, sym("initialize"), args)
            .map(|_| object);
    }
    if !machine.is_booting {
        return machine.unread("a class that is made while the application runs");
    }
    let parent = (class == machine.builtin.class).then_some(match *args.at(0) {
        Value::Class(parent) => parent,
        _ => machine.builtin.object,
    });
    let line = machine.site.map_or(Line::default(), |site| site.line);
    let origin = if machine.site.is_some() {
        Origin::Application
    } else {
        Origin::Prelude
    };
    let made = Value::Class(machine.new_class(parent, origin, line));
    if let Some(parent) = parent {
        machine.call(&Value::Class(parent), "inherited", [made.clone()])?;
    }
    if args.block.is_some() {
        machine.send(
            &made,
            sym("class_eval"),
            &Args {
                block: args.block.clone(),
                ..Args::default()
            },
        )?;
    }
    Ok(made)
}

fn mix_in(machine: &mut Machine, module: ClassId, args: &Args, is_prepended: bool) -> Eval {
    match *args.at(0) {
        Value::Class(class) if machine.is_booting => {
            // Its methods are then there for good, and would hide those that they override.
            let ancestors = machine.classes.ancestors(module);
            let names: Vec<_> = ancestors
                .iter()
                .flat_map(|&it| machine.classes[it].methods.keys().copied())
                .collect();
            if !machine.is_certain()
                && names.into_iter().any(|name| {
                    machine
                        .classes
                        .find(class, name)
                        .is_some_and(|it| it.owner != machine.builtin.object)
                })
            {
                machine.gap(
                    &format!(
                        "`{}`, which is mixed in under a condition",
                        machine.classes[module].name
                    ),
                    None,
                );
            }
            machine.classes.mix_in(class, module, is_prepended);
        }
        _ if machine.has_writers(module) => {
            machine.gap("a module that is mixed in while the application runs", None)
        }
        _ => {}
    }
    Ok(Value::Nil)
}

fn define_method(machine: &mut Machine, owner: ClassId, args: &Args) -> Eval {
    let body = args.block.as_ref().unwrap_or(args.at(1));
    let (Some(name), Value::Proc(closure)) = (args.name_at(0), body) else {
        let what = "a method whose name or body is computed";
        if !matches!(body, Value::Proc(_)) {
            return machine.unread(what);
        }
        machine.gap_if_writing(what, vec![body.clone()]);
        return Ok(Value::Nil);
    };
    machine.escape(body);
    let context = Context {
        method: Some((name, owner, closure.routine.clone())),
        ..Context::clone(&closure.context)
    };
    let closure = Closure {
        routine: closure.routine.clone(),
        frame: closure.frame,
        context: Rc::new(context),
        is_lambda: true,
    };
    let is_public = is_public(machine);
    machine.define(
        name,
        Method {
            body: Body::Block(Rc::new(closure)),
            owner,
            is_public,
        },
    )
}

fn is_public(machine: &mut Machine) -> bool {
    machine
        .peek(machine.scope.frame, sym(VISIBILITY))
        .name()
        .is_none_or(|it| it.is("public"))
}

fn attributes(
    machine: &mut Machine,
    owner: ClassId,
    args: &Args,
    [reads, writes]: [bool; 2],
) -> Eval {
    let is_public = is_public(machine);
    for name in args.values.iter().filter_map(Value::name) {
        let slot = sym(&format!("@{name}"));
        let methods = [
            (reads, name, Body::Reader(slot)),
            (writes, sym(&format!("{name}=")), Body::Writer(slot)),
        ];
        for (_, name, body) in methods.into_iter().filter(|it| it.0) {
            machine.define(
                name,
                Method {
                    body,
                    owner,
                    is_public,
                },
            )?;
        }
    }
    Ok(machine.array_of(args.values.clone()))
}

fn visibility(machine: &mut Machine, class: ClassId, args: &Args, kind: &str) -> Eval {
    if args.values.is_empty() {
        machine.set(machine.scope.frame, sym(VISIBILITY), Value::symbol(kind));
    }
    let mut names: Vec<Sym> = Vec::new();
    for value in &args.values {
        names.extend(value.name());
        names.extend(machine.items(value).iter().filter_map(|it| it.value.name()));
    }
    for name in names {
        if let Some(method) = machine
            .classes
            .find(class, name)
            .filter(|_| machine.is_booting)
        {
            let holder = if kind == "module_function" {
                machine.classes.singleton(class)
            } else {
                class
            };
            machine.classes.define(
                holder,
                name,
                Method {
                    is_public: kind == "public",
                    ..Method::clone(&method)
                },
            );
        }
    }
    Ok(Value::Nil)
}
