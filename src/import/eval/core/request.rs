//! The data of a request. One path into it is one value.

use crate::import::eval::{Args, DataKind, Eval, Machine, ObjId, Value};
use crate::import::ruby::{Sym, sym};
use crate::import::trace::{Op, Question, Sort, Term};

const KEPT: &str = "something that can write, put in a part of the request that has no name";
/// Set once any part has had a change that is not followed.
const ANY_CHANGED: &str = "%changed params";
/// Stands for the parts that have no path, such as the elements of a list.
const PATHLESS: &str = "*";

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
            let value = args.at(2);
            match (m.trace.op(part), last_key(m, part)) {
                (Op::Param(path), _) => m.set(ObjId::GLOBALS, slot(path), value.clone()),
                _ if m.can_write(value) => return m.unread(KEPT),
                // The prelude's own notes are of no use there.
                (_, Some(key)) if key.starts_with('%') => {}
                _ => mark_changed(m, PATHLESS),
            }
            Ok(value.clone())
        })
    });
    machine.primitive("change_param", |m, args| change_part(m, args.at(0)));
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
            Value::Data(DataKind::Param, term) => Term::truth(has_plural_key(m, term)),
            _ => Term::truth(m.is_array(it)),
        })))
    });
}

/// For each part of the request that a value may be.
fn each_whole(
    machine: &mut Machine,
    value: &Value,
    body: &mut dyn FnMut(&mut Machine, Term) -> Eval,
) -> Eval {
    machine.each_case(value, |machine, value| {
        let term = machine.data_term(value);
        match (machine.trace.op(term), machine.trace.args(term)) {
            (Op::Ite, &[when, then, otherwise]) => {
                let [then, otherwise] =
                    [then, otherwise].map(|it| Value::Data(DataKind::Param, it));
                let sides = Value::Choice([(when, then), (!when, otherwise)].into());
                each_whole(machine, &sides, body)
            }
            _ => body(machine, term),
        }
    })
}

/// For a part of the request and a key.
fn each_part(
    machine: &mut Machine,
    args: &Args,
    mut body: impl FnMut(&mut Machine, Term) -> Eval,
) -> Eval {
    each_whole(machine, args.at(0), &mut |machine, own| {
        machine.each_case(args.at(1), |machine, key| {
            let part = match (machine.trace.op(own), key.name()) {
                (Op::Param(path), Some(key)) if path.is("") => {
                    machine.trace.data(Op::Param(key), &[])
                }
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
    })
}

/// Holds what the application has put in a part's place.
fn slot(path: Sym) -> Sym {
    sym(&format!("%param {path}"))
}

fn mark(path: &str) -> Sym {
    sym(&format!("%changed param {path}"))
}

fn mark_changed(machine: &mut Machine, path: &str) {
    for slot in [sym(ANY_CHANGED), mark(path)] {
        machine.set(ObjId::GLOBALS, slot, Value::TRUE);
    }
}

/// Notes a change that is not followed. From then on, each read of the part or within it may give anything.
pub fn change_part(machine: &mut Machine, value: &Value) -> Eval {
    each_whole(machine, value, &mut |machine, part| {
        match machine.trace.op(part) {
            Op::Param(path) => mark_changed(machine, &path.text()),
            _ => mark_changed(machine, PATHLESS),
        }
        let (is_other, other) = (machine.unknown_truth(), another(machine, part));
        let either = machine.trace.ite(is_other, other, part);
        Ok(Value::Data(DataKind::Param, either))
    })
}

/// Any part that is under the same key.
fn another(machine: &mut Machine, part: Term) -> Term {
    let key = sym(&last_key(machine, part).unwrap_or_default());
    let parts = [
        machine.trace.unknown(Sort::Data),
        machine.trace.literal(key),
    ];
    machine.trace.node(Op::Arbitrary, Sort::Data, &parts)
}

fn is_set(machine: &mut Machine, slot: Sym) -> Term {
    let held = machine.get(ObjId::GLOBALS, slot);
    machine.test(&held, |machine, it| match it {
        Value::Unset => Term::FALSE,
        _ => machine.truth(it),
    })
}

fn may_have_changed(machine: &mut Machine, part: Term) -> Term {
    if is_set(machine, sym(ANY_CHANGED)) == Term::FALSE {
        return Term::FALSE;
    }
    let Op::Param(path) = machine.trace.op(part) else {
        return is_set(machine, sym(ANY_CHANGED));
    };
    let path = path.text();
    let above = path.match_indices('.').map(|it| &path[..it.0]);
    let paths = above
        .chain(["", &path])
        .chain(path.contains('.').then_some(PATHLESS));
    let each = Vec::from_iter(paths.map(|it| is_set(machine, mark(it))));
    machine.trace.either(&each)
}

/// It is nil if it is absent.
fn sent(machine: &mut Machine, part: Term) -> Value {
    let is_absent = machine.trace.ask(Question::IsNil, &[part]);
    machine.choose(is_absent, &Value::Nil, &Value::Data(DataKind::Param, part))
}

fn read(machine: &mut Machine, part: Term) -> Value {
    let replaced = match machine.trace.op(part) {
        Op::Param(path) => machine.get(ObjId::GLOBALS, slot(path)),
        _ => Value::Unset,
    };
    let own = machine.unless_unset(replaced, |machine| sent(machine, part));
    let has_changed = may_have_changed(machine, part);
    if has_changed == Term::FALSE || last_key(machine, part).is_some_and(|it| it.starts_with('%')) {
        return own;
    }
    let (is_other, other) = (machine.unknown_truth(), another(machine, part));
    let (is_other, other) = (
        machine.trace.and(has_changed, is_other),
        sent(machine, other),
    );
    machine.choose(is_other, &other, &own)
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

pub fn has_plural_key(machine: &Machine, part: Term) -> bool {
    last_key(machine, part).is_some_and(|key| machine.inflections.singularize(&key) != key)
}
