//! Walking an array or a hash, which the block may change meanwhile.

use std::mem;

use crate::import::eval::{Args, Eval, Item, Machine, Value};
use crate::import::ruby::{ParamKind, Sym, sym};

/// How many times `each` goes on in order to what has been added, in an action and while classes load.
const ROUNDS: usize = 2;
const BOOT_ROUNDS: usize = 100;

pub fn install(machine: &mut Machine) {
    let (array, hash) = (machine.builtin.array, machine.builtin.hash);
    machine.native_on_choice(
        array,
        "__each __each_one each",
        |m, this, args| match args.block {
            Some(_) => m.looping(this, args, |m| each(m, this, args)),
            None => m.call(this, "__enumerator", []),
        },
    );
    machine.native_on_choice(hash, "__each", each_pair);
    // For a method that walks a copy of an array, where Ruby walks the array itself.
    machine.primitive("unchanging", |m, args| {
        let before = contents(m, args.at(0));
        let result = m.yield_to(args, [])?;
        if contents(m, args.at(0)) != before {
            m.gap("a loop that changes the array that it walks", None);
        }
        Ok(result)
    });
}

/// A pair that is ahead may have been given another value, or been taken out.
fn each_pair(machine: &mut Machine, hash: &Value, args: &Args) -> Eval {
    let (before, pairs) = (contents(machine, hash), machine.items(hash));
    machine.hold(&Value::Items(pairs[..].into()));
    let (name, held) = (loop_name(machine, args, &pairs), machine.run.held.len());
    for pair in &pairs {
        let is_named = pair.many.is_none() && pair.key.iter().all(Value::is_constant);
        let due = if is_named && contents(machine, hash) != before {
            let now = machine.items(hash).into_iter();
            Vec::from_iter(now.filter(|it| it.many.is_none() && it.key == pair.key))
        } else {
            vec![pair.clone()]
        };
        machine.each_item(&due, name, &mut |m, pair| m.yield_to(args, pair.clone()))?;
        machine.run.held.truncate(held);
    }
    Ok(hash.clone())
}

/// Ruby walks an array by position, so it sees what the block does to the elements ahead.
fn each(machine: &mut Machine, array: &Value, args: &Args) -> Eval {
    let (mut seen, mut items, mut at) = (contents(machine, array), machine.items(array), 0);
    let rounds = if machine.is_booting() {
        BOOT_ROUNDS
    } else {
        ROUNDS
    };
    machine.hold(&Value::Items(items[..].into()));
    'walk: for _ in 0..rounds {
        let due = items.len().saturating_sub(at);
        for _ in 0..due {
            let Some(item) = items.get(at..=at) else {
                break;
            };
            let (name, held) = (loop_name(machine, args, item), machine.run.held.len());
            machine.each_item(item, name, &mut |m, [_, value]| {
                m.yield_to(args, [value.clone()])
            })?;
            machine.run.held.truncate(held);
            at += 1;
            if mem::replace(&mut seen, contents(machine, array)) == seen {
                continue;
            }
            let walked = machine.held(Value::Items(items[..at].into()));
            (items, at) = (machine.items(array), walked.len());
            machine.hold(&Value::Items(items[..].into()));
            let is_counted = || (walked.iter().chain(items.iter().take(at))).all(Item::is_certain);
            if !items.starts_with(&walked) && !is_counted() {
                break 'walk;
            }
        }
        if at >= items.len() {
            return Ok(array.clone());
        }
    }
    if machine.is_booting() {
        machine.gap("a loop that changes the array that it walks", None);
        return Ok(array.clone());
    }
    each_loosely(machine, array, args)
}

/// Any number of turns, each for any element that the array has by then.
fn each_loosely(machine: &mut Machine, array: &Value, args: &Args) -> Eval {
    let happens = machine.unknown_truth();
    machine.when(happens, |m| {
        m.any_times(&mut |m| {
            m.yield_any(array, args)?;
            Ok(Value::Nil)
        })
    })?;
    Ok(array.clone())
}

/// What each of the arrays that a value may be holds. Unlike its items, that is not merged by the path.
fn contents(machine: &mut Machine, array: &Value) -> Vec<Value> {
    let ids = array.alternatives().filter_map(|it| it.1.object());
    ids.map(|id| machine.get(id, machine.slots.items)).collect()
}

/// What the application calls the elements: the first parameter of its nearest block.
fn loop_name(machine: &mut Machine, args: &Args, items: &[Item]) -> Sym {
    if items.iter().all(|it| it.many.is_none()) {
        return machine.slots.items;
    }
    let mut block = args.block.clone();
    while let Some(Value::Proc(closure)) = block.take() {
        if !machine.sources[closure.routine.line.file].is_prelude {
            let first = closure
                .routine
                .params
                .first()
                .filter(|it| it.kind == ParamKind::Positional);
            return first
                .map(|it| it.name)
                .filter(|it| !it.text().starts_with('%'))
                .unwrap_or(sym(""));
        }
        let frame = mem::replace(&mut machine.scope.frame, closure.frame);
        block = machine.given_block();
        machine.scope.frame = frame;
    }
    sym("")
}
