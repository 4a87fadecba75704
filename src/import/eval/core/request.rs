//! The data of a request. One path into it is one value.

use crate::import::eval::{Args, DataKind, Eval, Machine, ObjId, Value};
use crate::import::ruby::{Sym, sym};
use crate::import::trace::{Op, Question, Sort, Term};

pub fn install(machine: &mut Machine) {
    machine.primitive("request", |m, _| {
        Ok(Value::Data(
            DataKind::Param,
            m.trace.data(Op::Param(sym("")), &[]),
        ))
    });
    machine.primitive("param", |m, args| {
        each_part(m, args, |m, part| Ok(read(m, part)))
    });
    machine.primitive("set_param", |m, args| {
        each_part(m, args, |m, part| {
            m.set(ObjId::GLOBALS, slot(m, part), args.at(2).clone());
            Ok(args.at(2).clone())
        })
    });
    // Data that is taken to be one id.
    machine.primitive("one_id", |m, args| {
        m.each_case(args.at(0), |_, id| {
            Ok(if let &Value::Data(kind, term) = id {
                Value::Data(kind.min(DataKind::Number), term)
            } else {
                id.clone()
            })
        })
    });
    machine.primitive("list?", |m, args| {
        Ok(Value::Bool(m.test(args.at(0), |m, it| match *it {
            Value::Data(DataKind::Param, term) => Term::truth(
                last_key(m, term).is_some_and(|key| m.inflections.singularize(&key) != key),
            ),
            _ => Term::truth(m.is_array(it)),
        })))
    });
}

/// For a part of the request and a key.
fn each_part(
    machine: &mut Machine,
    args: &Args,
    mut body: impl FnMut(&mut Machine, Term) -> Eval,
) -> Eval {
    machine.each_case(args.at(1), |machine, key| {
        let own = machine.data_term(args.at(0));
        let part = match (machine.trace.op(own), key.name()) {
            (Op::Param(path), Some(key)) if path.is("") => machine.trace.data(Op::Param(key), &[]),
            (Op::Param(path), Some(key)) => machine
                .trace
                .data(Op::Param(sym(&format!("{path}.{key}"))), &[]),
            _ => {
                let key = machine.data_term(key);
                machine.trace.node(Op::Arbitrary, Sort::Data, &[own, key])
            }
        };
        body(machine, part)
    })
}

/// Holds what the application has put in a part's place.
fn slot(machine: &Machine, part: Term) -> Sym {
    sym(&match machine.trace.op(part) {
        Op::Param(path) => format!("%param {path}"),
        _ => format!("%param {part:?}"),
    })
}

/// It is nil if it is absent.
fn read(machine: &mut Machine, part: Term) -> Value {
    let replaced = machine.get(ObjId::GLOBALS, slot(machine, part));
    machine.unless_unset(replaced, |machine| {
        let is_absent = machine.trace.ask(Question::IsNil, &[part]);
        machine.choose(is_absent, &Value::Nil, &Value::Data(DataKind::Param, part))
    })
}

/// The key that a part of the request is under, if that is known.
pub fn last_key(machine: &Machine, part: Term) -> Option<String> {
    let key = machine.trace.args(part).last().map_or(part, |&key| key);
    match (machine.trace.op(part), machine.trace.op(key)) {
        (Op::Param(path), _) | (Op::Arbitrary, Op::Literal(path)) => {
            path.text().rsplit('.').next().map(str::to_owned)
        }
        _ => None,
    }
}
