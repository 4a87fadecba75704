//! What the prelude can say that Ruby can't.

use crate::import::eval::exceptions::{Ending, SUSPENDED};
use crate::import::eval::flow::ExitKind;
use crate::import::eval::handlers::Handler;
use crate::import::eval::{Args, BootGap, DataKind, Eval, Machine, Reach, Value};
use crate::import::ruby::{FileId, Line, Sym, sym};
use crate::import::trace::{Op, Site, Term};

pub fn install(machine: &mut Machine) {
    use DataKind::{Number, Outside, Plain, Text, Time, Unknown};
    for (name, kind) in [
        ("string", Text),
        ("number", Number),
        ("time", Time),
        ("unknown", Plain),
        ("apart", DataKind::Apart),
        ("outside", Outside),
        ("anything", Unknown),
    ] {
        machine.primitive(name, move |m, _| Ok(m.unknown(kind)));
    }
    machine.primitive("text", |m, _| Ok(Value::Data(Text, m.trace.unknown_text())));
    machine.primitive("positive", |m, _| Ok(m.positive_number()));
    machine.primitive("maybe", |m, _| Ok(Value::Bool(m.unknown_truth())));
    machine.primitive("booting?", |m, _| Ok(Value::truth(m.is_booting)));
    machine.primitive("certain?", |m, _| Ok(Value::truth(m.is_certain())));
    machine.primitive("known?", |_, args| {
        Ok(Value::truth(args.at(0).is_constant()))
    });
    // Whether it is true on every run that gets here, so that an `if` on this takes one way only.
    machine.primitive("surely?", |m, args| {
        let truth = m.truth(args.at(0));
        Ok(Value::truth(m.decide(truth) == Some(true)))
    });
    machine.primitive("data?", |m, args| {
        Ok(Value::Bool(m.test(args.at(0), |_, it| {
            Term::truth(matches!(it, Value::Data(..)))
        })))
    });
    machine.primitive("opaque?", |m, args| {
        Ok(Value::Bool(m.test(args.at(0), |_, it| {
            Term::truth(matches!(it, Value::Data(kind, _) if *kind >= DataKind::Param))
        })))
    });
    machine.primitive("can_write?", |m, args| {
        Ok(Value::truth(m.can_write(args.at(0))))
    });
    // Each takes a call. This says whether it has dealt with the block.
    machine.primitive("use_library", |m, args| {
        let (&Value::Class(class), Some(name)) = (args.at(0), args.name_at(1)) else {
            return Ok(Value::FALSE);
        };
        m.use_library(m.library_of_class(class), name, &args.rest().rest())?;
        Ok(Value::truth(m.is_booting))
    });
    machine.primitive("stray", |m, args| {
        let name = args.name_at(0).unwrap_or(sym("store"));
        Ok(Value::truth(m.let_stray(name, &args.rest())))
    });
    machine.primitive("gap_if_writing", |m, args| {
        let code = args.values.iter().skip(1).chain(&args.block).cloned();
        let what = args.name_at(0).unwrap_or(sym("code that may write"));
        m.gap_if_writing(&what.text(), code.collect());
        Ok(Value::Nil)
    });
    machine.primitive("hand_over", |m, args| {
        if let (true, Some(name)) = (m.is_booting, args.name_at(0)) {
            let code = m.code_in(&args.rest());
            m.hand_over(name, code);
        }
        Ok(Value::Nil)
    });
    machine.primitive("makes_method", |m, args| {
        if let (Some(name), Value::Proc(closure)) = (args.name_at(0), args.at(1))
            && !m.sources[closure.routine.line.file].is_prelude
        {
            m.writers.blocks.push((name, closure.routine.clone()));
        }
        Ok(Value::Nil)
    });
    machine.primitive("writer?", |m, args| {
        Ok(Value::truth(
            args.name_at(0)
                .is_some_and(|it| m.writers.may_write_as_its_own(it)),
        ))
    });
    machine.primitive("cases", |m, args| {
        m.each_case(args.at(0), |m, it| m.yield_to(args, [it.clone()]))
    });
    machine.primitive("gap", |m, args| {
        m.unread(
            &args
                .name_at(0)
                .unwrap_or(sym("code that is computed"))
                .text(),
        )
    });
    machine.primitive("may_raise", |m, _| m.may_raise().map(|()| Value::Nil));
    machine.primitive("raise", |m, args| {
        m.announce_raise(args.at(0))?;
        m.raise(args.at(0))
    });
    machine.primitive("any_times", |m, args| {
        let runs = m.unknown_truth();
        m.when(runs, |m| m.any_times(&mut |m| m.yield_to(args, [])))
    });
    machine.primitive("any_of", |m, args| {
        let items = m.items(args.at(0));
        Ok(m.any_item(&items, Value::Nil, false)[1].clone())
    });
    machine.primitive("writes?", |m, args| {
        let (notes, has_events) = m.attempt(|m| m.yield_to(args, []));
        Ok(Value::truth(has_events || !notes.is_empty()))
    });
    machine.primitive("outside_call", |m, args| {
        m.each_case(args.at(0), |m, receiver| {
            m.outside(
                receiver,
                args.name_at(1).unwrap_or(sym("call")),
                &args.rest().rest(),
            )
        })
    });
    machine.primitive("note_gaps", |m, args| {
        m.each_case(args.at(0), |m, it| {
            m.note_gaps_of(it);
            Ok(Value::Nil)
        })
    });
    // For an object, the name of a variable and a value.
    machine.primitive("with_variable", |m, args| {
        m.each_case(args.at(1), |m, name| match name.name() {
            Some(slot) => m.temporarily(args.at(0), (slot, args.at(2).clone()), |m| {
                m.yield_to(args, [])
            }),
            None => m.unread("an instance variable whose name is computed"),
        })
    });
    machine.primitive("setting", setting);
    machine.primitive("here", |m, _| {
        Ok(m.site.map_or(Value::Nil, |it| line_value(it.line)))
    });
    machine.primitive("at", at);
    machine.primitive("recursive", recursive);
    machine.primitive("exception", |m, _| Ok(m.current_exception()));
    machine.primitive("watched", |m, args| {
        m.handling(Handler::Any, |m| m.yield_to(args, []))
    });
    machine.primitive("leaving", |m, _| {
        Ok(match m.ending {
            Ending::Normal => Value::Nil,
            Ending::Raised => Value::symbol("raised"),
            Ending::Jumped => Value::symbol("jumped"),
        })
    });
    // Leaves for the `catch` of `:__suspended`, with no `ensure` on the way run.
    machine.primitive("suspend", |m, _| {
        m.leave(ExitKind::Throw(sym(SUSPENDED)), Value::TRUE)
    });
    machine.primitive("same?", |m, args| {
        Ok(Value::Bool(m.equal(args.at(0), args.at(1))))
    });
    machine.primitive("gives_store?", |m, args| {
        let mut does = false;
        m.attempt(|m| {
            m.yield_to(args, [])
                .inspect(|value| does = m.reaches_store(value, 4))
        });
        Ok(Value::truth(does))
    });
    machine.primitive("strings_that_pass", strings_that_pass);
    machine.primitive("version_number", |m, args| {
        let term = m.data_term(args.at(0));
        let Op::Literal(text) = m.trace.op(term) else {
            return Ok(Value::Nil);
        };
        let digits = format!("{text}.0").split('.').take(2).collect::<String>();
        Ok(digits.parse().map_or(Value::Nil, Value::Int))
    });
    machine.primitive("each_alone", each_alone);
    machine.primitive("inflect", |m, args| {
        if let (Some(one), Some(many)) = (args.name_at(0), args.name_at(1)) {
            m.inflections.add(&one.text(), &many.text());
        }
        Ok(Value::Nil)
    });
    machine.primitive("acronym", |m, args| {
        (args.name_at(0).iter()).for_each(|word| m.inflections.add_acronym(&word.text()));
        Ok(Value::Nil)
    });
    machine.primitive("called_by", |m, args| {
        let mut names = args.values.iter().filter_map(Value::name);
        if let Some(callee) = names.next() {
            m.writers.callers.entry(callee).or_default().extend(names);
        }
        Ok(Value::Nil)
    });
    machine.primitive("writers", |m, args| {
        let names: Vec<Sym> = args.values.iter().skip(1).filter_map(Value::name).collect();
        match args.name_at(0).map(Sym::text).as_deref() {
            Some("ambiguous") => m.writers.ambiguous.extend(names),
            Some("leading_back") => m.writers.leading_back.extend(names),
            Some("per_copy") => m.writers.per_copy.extend(names),
            Some("on_apart") => m.writers.on_apart.extend(names),
            Some("columns") => m.writers.columns.extend(names),
            Some("collections") => m.writers.collections.extend(names),
            _ => m.writers.primitive.extend(names),
        }
        Ok(Value::Nil)
    });
}

pub(super) fn line_value(line: Line) -> Value {
    Value::Int(i64::from(line.file.0) << 32 | i64::from(line.number))
}

/// The line that `Coexec.here` gave.
pub fn line_of(value: &Value) -> Option<Line> {
    let &Value::Int(number) = value else {
        return None;
    };
    Some(Line {
        file: FileId((number >> 32) as u32),
        number: number as u32,
    })
}

/// The only strings for which a block can be true, or nil if it doesn't look them up in a list.
fn strings_that_pass(machine: &mut Machine, args: &Args) -> Eval {
    let (text, mut passing) = (machine.unknown(DataKind::Text), Value::Nil);
    machine.attempt(|m| {
        let result = m.yield_to(args, [text.clone()])?;
        let passes = m.truth(&result);
        m.when(passes, |m| {
            passing = m.spelled_out(&text);
            Ok(Value::Nil)
        })
    });
    let names = passing.alternatives().map(|it| it.1.name().map(Value::Str));
    Ok((names.collect::<Option<Vec<_>>>()).map_or(Value::Nil, |all| machine.array_of(all)))
}

/// Runs a block as if from a declaration's line.
fn at(machine: &mut Machine, args: &Args) -> Eval {
    let outer = machine.site;
    let method = args.name_at(1).unwrap_or(sym("callback"));
    machine.site = line_of(args.at(0))
        .map(|line| Site { line, method })
        .or(outer);
    let result = machine.yield_to(args, []);
    machine.site = outer;
    result
}

/// An instance variable of a class or of an object's class, or else of the nearest superclass that has it.
fn setting(machine: &mut Machine, args: &Args) -> Eval {
    machine.each_case(args.at(1), |machine, name| {
        let Some(name) = name.name() else {
            return Ok(machine.unknown(DataKind::Unknown));
        };
        let groups = machine.by_class(args.at(0), |machine, class, _| {
            let own = machine.classes[class].attached.unwrap_or(class);
            let lineage: Vec<_> = machine.classes.lineage(own).collect();
            lineage.into_iter().fold(Value::Unset, |found, class| {
                machine.unless_unset(found, |machine| machine.get(class.object(), name))
            })
        });
        let found = machine.combine(
            groups
                .into_iter()
                .map(|(when, (value, _))| (when, value))
                .collect(),
        );
        Ok(machine.unless_unset(found, |_| Value::Nil))
    })
}

/// Runs a block of the prelude that may lead back to itself. Where it is cut off, the result is
/// the second argument.
fn recursive(machine: &mut Machine, args: &Args) -> Eval {
    let Some(Value::Proc(closure)) = &args.block else {
        return Ok(Value::Nil);
    };
    let result = machine.guarded(closure.routine.line, args.at(0), true, |m| {
        m.yield_to(args, [])
    })?;
    Ok(if result == Value::Unset {
        args.at(1).clone()
    } else {
        result
    })
}

/// Runs a block for each element while booting, so that one failure doesn't end the rest.
fn each_alone(machine: &mut Machine, args: &Args) -> Eval {
    for item in machine.items(args.at(0)) {
        machine.at_top_level(|m| {
            m.yield_to(args, [item.value.clone()]).inspect_err(|_| {
                let class = if let Value::Class(class) = item.value {
                    Some(class)
                } else {
                    None
                };
                let line = class
                    .map(|it| m.classes[it].line)
                    .or(line_of(&m.ivar(&item.value, sym("@at"))));
                m.boot_gaps.push(BootGap {
                    reach: class.map_or(Reach::Everywhere, Reach::Class),
                    line: line.unwrap_or_default(),
                    what: "declarations that can't be evaluated".to_owned(),
                });
            })
        });
    }
    Ok(Value::Nil)
}
