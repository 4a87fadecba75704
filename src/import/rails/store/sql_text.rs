//! SQL that the code puts together, as text that a parser can read.

use std::rc::Rc;

use crate::import::eval::{DataKind, Machine, Value};
use crate::import::trace::{Op, Term, Trace};

/// What stands in a text for a part that is computed, before its number.
pub const HOLE: &str = "coexec_hole_";

/// A text that comes out in more ways than this is not read at all.
const MOST_VARIANTS: usize = 16;

/// A computed text whose SQL differs between branches, as a choice of the text of each.
pub fn variants(machine: &mut Machine, text: &Value) -> Value {
    let each = text.alternatives().map(|(when, it)| (when, it.clone()));
    let (mut pending, mut found) = (Vec::from_iter(each), Vec::new());
    while let Some((when, text)) = pending.pop() {
        let Some((condition, branches)) = fork(machine, &text) else {
            found.push((when, text));
            continue;
        };
        if found.len() + pending.len() >= MOST_VARIANTS {
            return machine.unknown(DataKind::Text);
        }
        let whens = [condition, !condition].map(|it| machine.trace.and(when, it));
        pending.extend(whens.into_iter().zip(branches));
    }
    machine.choice(found)
}

/// The text where its first choice of SQL goes one way, and where it goes the other.
fn fork(machine: &mut Machine, text: &Value) -> Option<(Term, [Value; 2])> {
    let &Value::Data(_, whole) = text else {
        return None;
    };
    let (parts, trace) = (parts(&machine.trace, whole), &machine.trace);
    let is_choice = |&part: &Term| trace.op(part) == Op::Ite && has_sql(trace, part);
    let at = parts.iter().position(is_choice)?;
    let &[condition, then, otherwise] = trace.args(parts[at]) else {
        return None;
    };
    let branches = [then, otherwise].map(|branch| {
        let all = parts[..at].iter().chain([&branch]).chain(&parts[at + 1..]);
        let all: Vec<_> = all.map(|&it| Value::Data(DataKind::Text, it)).collect();
        machine.concatenate(&all)
    });
    Some((condition, branches))
}

/// Whether it may be more than one word or value.
fn has_sql(trace: &Trace, term: Term) -> bool {
    match trace.op(term) {
        Op::Ite => trace.args(term)[1..].iter().any(|&it| has_sql(trace, it)),
        Op::Literal(text) => text.text().contains([' ', ',', '=', '\n']),
        op => op == Op::Joined,
    }
}

fn parts(trace: &Trace, whole: Term) -> Vec<Term> {
    match trace.op(whole) {
        Op::Joined => trace.args(whole).to_vec(),
        _ => vec![whole],
    }
}

/// The text, with a named bind for each part that is computed.
pub fn template(machine: &mut Machine, text: &Value) -> (String, Rc<[Term]>) {
    let whole = machine.data_term(text);
    let (mut text, mut holes) = (String::new(), Vec::new());
    for part in parts(&machine.trace, whole) {
        match machine.trace.op(part) {
            Op::Literal(known) if !known.is("?") => text += &known.text(),
            _ => {
                text += &format!(":{HOLE}{}", holes.len());
                holes.push(part);
            }
        }
    }
    // One between quotes is a value like any other.
    for number in 0..holes.len() {
        text = text.replace(&format!("':{HOLE}{number}'"), &format!(":{HOLE}{number}"));
    }
    (text, holes.into())
}
