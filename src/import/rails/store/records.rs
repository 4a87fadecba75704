//! The objects that rows are loaded into.

use super::attributes::SEED;
use super::{Define, Store};
use crate::import::eval::{Args, Classes, DataKind, Eval, Machine, ObjId, Value};
use crate::import::ruby::{Sym, sym};
use crate::import::trace::{Op, Read, Sort, Term};

pub fn install(define: &mut Define) {
    define("record", record);
    define("vouch_for", vouch_for);
    define("restated", restated);
    define("records", records);
}

/// A record for a row of a model, or of any of its subclasses.
fn record(store: &mut Store, args: &Args) -> Eval {
    store.each_load(args, |machine, row, classes, keeper| {
        let slots = [
            (machine.slots.row, Value::Term(row)),
            (machine.slots.read_at, Value::Term(machine.trace.now())),
            (sym(SEED), machine.unknown(DataKind::Plain)),
        ];
        Value::Object(
            machine.loaded(keeper.map(|(owner, names)| (owner, names[0])), &slots),
            classes,
        )
    })
}

/// A stored record's row, and when that was read.
fn loading_of(machine: &mut Machine, record: &Value) -> Option<[Term; 2]> {
    let [row, since] =
        [machine.slots.row, machine.slots.read_at].map(|it| machine.slot(record, it));
    Some([row.term()?, since.term()?])
}

/// A record has a row, unless that has been deleted. Where it is one of several, only the conditions
/// of the choice say so, and a long action may have those abridged.
fn vouch_for(store: &mut Store, args: &Args) -> Eval {
    let machine = &mut *store.machine;
    let Some([row, since]) = loading_of(machine, args.at(0)) else {
        return Ok(Value::Nil);
    };
    let trace = &mut machine.trace;
    let (now, is_there) = (trace.now(), trace.read_now(Read::Inhabited(true), &[row]));
    if is_there == Term::TRUE {
        return Ok(Value::Nil);
    }
    let may_be_gone = trace.deleted_between(since, now, row);
    let holds = trace.or(is_there, may_be_gone);
    machine.rule_out(!holds)
}

/// For a record or nil that was loaded at some time from a row, that row, and the record whose key
/// names it. Unless rows have been deleted since, when that was makes no difference to whether there is one.
fn restated(store: &mut Store, args: &Args) -> Eval {
    let (found, row) = (args.at(0), store.rows(args.at(1)));
    let machine = &mut *store.machine;
    let records = Vec::from_iter(found.alternatives().filter(|it| *it.1 != Value::Nil));
    let [(was_found, record @ Value::Object(..))] = records[..] else {
        return Ok(found.clone());
    };
    let Some([own, since]) = loading_of(machine, record) else {
        return Ok(found.clone());
    };
    let owners = machine.slot(args.at(2), machine.slots.read_at).term();
    let trace = &mut machine.trace;
    let (start, now, is_there) = (trace.origin(), trace.now(), trace.some(row));
    let starts = [since, owners.unwrap_or(start)];
    let doubts = starts.map(|from| trace.deleted_between(from, now, row));
    let doubt = trace.either(&doubts);
    let (exists, row) = (
        trace.ite(doubt, was_found, is_there),
        trace.ite(doubt, own, row),
    );
    machine.set_slot(record, machine.slots.row, Value::Term(row));
    let exists = machine.simplify(exists);
    Ok(machine.choose(exists, record, &Value::Nil))
}

/// An array of them.
fn records(store: &mut Store, args: &Args) -> Eval {
    store.each_load(args, |machine, rows, classes, keepers| {
        if rows == Term::EMPTY {
            return machine.array(Vec::new());
        }
        let (element, seed) = (
            machine
                .trace
                .node(Op::Element, machine.trace.member_sort(rows), &[]),
            machine.trace.hole(Sort::Data),
        );
        let slots = [
            (machine.slots.row, Value::Term(element)),
            (machine.slots.read_at, Value::Term(machine.trace.now())),
            (sym(SEED), Value::Data(DataKind::Plain, seed)),
        ];
        machine.loaded_array(keepers, rows, classes, &slots)
    })
}

impl Store<'_> {
    /// For a model, some rows, and the owner and the slot of an association that nothing has used yet.
    fn each_load(
        &mut self,
        args: &Args,
        load: impl Fn(&mut Machine, Term, Classes, Option<(ObjId, [Sym; 3])>) -> Value,
    ) -> Eval {
        self.each_table(args.at(0), |store, entity, model| {
            let (rows, Some(own)) = (store.rows(args.at(1)), store.class(model)) else {
                return Ok(Value::Nil);
            };
            let family = store
                .models
                .family(entity)
                .into_iter()
                .map(|it| store.models.classes[it]);
            let classes = family
                .filter(|&it| store.machine.classes.lineage(it).any(|up| up == own))
                .chain([own])
                .collect();
            let classes = store.machine.classes.set_of(classes);
            let names = args
                .name_at(3)
                .map(|slot| [0, 1, 2].map(|part| sym(&format!("%{slot} {own:?} {part}"))));
            store.each_case(args.at(2), |store, owner| {
                Ok(load(
                    store.machine,
                    rows,
                    classes,
                    owner.object().zip(names),
                ))
            })
        })
    }

    pub(super) fn attach(&mut self, record: &Value, row: Term) {
        let machine = &mut *self.machine;
        let (now, seed) = (machine.trace.now(), machine.unknown(DataKind::Plain));
        for (slot, value) in [
            (machine.slots.row, Value::Term(row)),
            (machine.slots.read_at, Value::Term(now)),
            (sym(SEED), seed),
        ] {
            machine.set_slot(record, slot, value);
        }
    }
}
