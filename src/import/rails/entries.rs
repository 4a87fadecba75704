//! Every way into an application, as an action.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::budget::Budget;
use super::sketch::{Deferred, Sketch, add_call};
use super::store::Host;
use crate::import::document::{Action, Unread};
use crate::import::eval::{
    Args, ClassId, Eval, Label, Machine, Note, NoteKind, Reach, Value, line_of,
};
use crate::import::place::Place;
use crate::import::ruby::{Line, Sym, sym};
use crate::import::trace::{Site, Term, lower};
use crate::model::EntityId;

const HOOKS: &str = "Application.hooks";

/// In the order in which they are evaluated, so that what the first three reach is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    Request,
    /// A task, a mailbox or a channel.
    Other,
    Job,
    Destroy(ClassId),
    Unrouted,
}

#[derive(Clone)]
pub struct Entry {
    pub way: Way,
    line: Line,
    routes: Vec<String>,
    /// The block to run. For a job, only if nothing is known of its arguments.
    block: Value,
}

impl Entry {
    pub fn job(line: Line) -> Self {
        Self {
            way: Way::Job,
            line,
            routes: Vec::new(),
            block: Value::Nil,
        }
    }
}

pub struct Evaluated {
    pub action: Action,
    pub writes: bool,
    pub premises: BTreeSet<Sym>,
    /// The controller whose filters make all its writes, if they do.
    pub shared_by: Option<String>,
    pub loops: Vec<(Line, bool)>,
    /// The gaps that only runs get to which a shared filter turns away.
    pub turning_away: Vec<(Place, String)>,
}

pub fn install(machine: &mut Machine, host: &Rc<Host>) {
    let own = host.clone();
    machine.primitive("entry", move |m, args| {
        let way = match (args.name_at(0).map(|it| it.text()).as_deref(), args.at(0)) {
            (_, &Value::Class(class)) => Way::Destroy(class),
            (Some("request"), _) => Way::Request,
            (Some("unrouted"), _) => Way::Unrouted,
            (Some("job"), _) => Way::Job,
            _ => Way::Other,
        };
        let routes = m
            .items(args.at(3))
            .into_iter()
            .filter_map(|it| Some(it.value.name()?.to_string()))
            .collect();
        if let (Some(name), Some(line), Some(block)) =
            (args.name_at(1), line_of(args.at(2)), m.keep_block(args))
        {
            own.entries.borrow_mut().insert(
                name.to_string(),
                Entry {
                    way,
                    line,
                    routes,
                    block,
                },
            );
        }
        Ok(Value::Nil)
    });
    let own = host.clone();
    machine.primitive("defer", move |m, args| {
        let (Some(name), Some(method)) = (args.name_at(0), args.name_at(2)) else {
            return m.unread("a job whose name is computed");
        };
        let [receiver, arguments] = [1, 3].map(|at| Sketch::of(m, args.at(at)));
        let call = Deferred {
            receiver,
            method: method.text(),
            line: m.site.map(|it| it.line),
            arguments,
            is_fresh: true,
        };
        add_call(&mut own.deferred.borrow_mut(), &name.text(), &call);
        Ok(Value::Nil)
    });
    machine.primitive("arrived", |m, _| {
        m.note(NoteKind::Arrival);
        Ok(Value::Nil)
    });
    // The notes that a block makes are those of a filter that many actions share, or with nil, not.
    machine.primitive("filter_of", |m, args| {
        m.labelling(args.name_at(0).map_or(Label::Own, Label::Shared), |m| {
            m.yield_to(args, [])
        })
    });
}

/// Code that wasn't read may be a way in. All of it is one action, which has nothing but its gaps.
pub fn add_unread_hooks(machine: &Machine, host: &Host) {
    if let Some(first) = machine.boot_gaps.iter().find(|it| is_a_hook(it.reach)) {
        let entry = Entry {
            way: Way::Other,
            ..Entry::job(first.line)
        };
        host.entries.borrow_mut().insert(HOOKS.to_owned(), entry);
    }
}

fn is_a_hook(reach: Reach) -> bool {
    matches!(reach, Reach::Library(_) | Reach::Own | Reach::Everywhere)
}

fn run(machine: &mut Machine, host: &Host, name: &str, entry: &Entry) -> Eval {
    if name == HOOKS {
        machine.note_gaps_where(is_a_hook);
        return Ok(Value::Nil);
    }
    let deferred = host.deferred.borrow_mut().get_mut(name).map(|it| {
        it.is_fresh = false;
        it.clone()
    });
    let Some(deferred) = deferred else {
        return machine.call_block(&entry.block, &Args::default());
    };
    let (receiver, arguments) = (
        deferred.receiver.value(machine)?,
        deferred.arguments.value(machine)?,
    );
    machine.call(
        &Value::Class(machine.builtin.coexec),
        "run_deferred",
        [receiver, Value::symbol(&deferred.method), arguments],
    )
}

pub fn evaluate(
    machine: &mut Machine,
    host: &Host,
    name: &str,
    entry: &Entry,
    budget: &mut Budget,
) -> Evaluated {
    machine.collect_garbage();
    let (site, steps) = (
        Site {
            line: entry.line,
            method: sym("action"),
        },
        machine.steps(),
    );
    let notes = machine.enter(site, budget.steps(), |machine| {
        run(machine, host, name, entry)
    });
    let (sources, events, steps) = (
        &machine.sources,
        machine.trace.len(),
        machine.steps() - steps,
    );
    budget.charge(steps);
    let mut lowered = lower(&mut machine.trace, site, &|line| sources.place(line));
    tracing::info!(action = name, steps, events, "imported");
    let arrivals: Vec<_> = notes
        .iter()
        .filter(|it| it.kind == NoteKind::Arrival)
        .map(|it| it.guard)
        .collect();
    let arrives = machine.trace.either(&arrivals);
    // Its filters then wait for something that was not read.
    let is_shut = entry.way == Way::Request
        && notes
            .iter()
            .all(|it| !matches!(it.kind, NoteKind::Arrival | NoteKind::Gap(_)));
    let shut = is_shut.then(|| Note::gap(Some(site), "an action that no request seems to get to"));
    let left_out =
        (!lowered.is_whole).then(|| Note::gap(Some(site), "a value that a spec can't express"));
    let too_deep = (lowered.drop_if_too_deep())
        .then(|| Note::gap(Some(site), "blocks that are nested too deeply for a spec"));
    let own = [shut, left_out, too_deep].into_iter().flatten();
    let notes: Vec<_> = notes.into_iter().chain(own).collect();
    let (mut unread, mut tables, mut loops, mut labels) =
        (BTreeMap::new(), BTreeSet::new(), Vec::new(), Vec::new());
    let mut before_arrival = BTreeMap::new();
    let guards = notes.iter().map(|note| match note.kind {
        NoteKind::Gap(_) => note.guard,
        _ => Term::TRUE,
    });
    let can_hold = (machine.trace).compatibility(&Vec::from_iter(guards), [Term::TRUE, arrives]);
    for (note, [is_possible, may_arrive]) in notes.into_iter().zip(can_hold) {
        let line = note.site.unwrap_or(site).line;
        let sharer = match note.label {
            Some(Label::Shared(class)) => Some(class),
            Some(Label::Own) | None => None,
        };
        match note.kind {
            NoteKind::Gap(_) if !is_possible => continue,
            NoteKind::Gap(gap) => {
                let key = (machine.sources.place(line), gap.what.to_string());
                if sharer.is_none() || may_arrive {
                    before_arrival.insert(key.clone(), false);
                } else {
                    before_arrival.entry(key.clone()).or_insert(true);
                }
                unread.insert(key, gap.writes);
            }
            NoteKind::Write(table) => _ = tables.insert(table),
            NoteKind::Loop(is_read) => {
                loops.push((line, is_read));
                continue;
            }
            NoteKind::Cut(_) | NoteKind::Arrival => continue,
        }
        labels.push(sharer);
    }
    // These make no action a writing one: the hooks' own action stands for those that write nothing else.
    for gap in (machine.boot_gaps.iter()).filter(|it| it.reach == Reach::Everywhere) {
        unread.insert((machine.sources.place(gap.line), gap.what.clone()), None);
    }
    let destroys: Option<EntityId> = if let Way::Destroy(class) = entry.way {
        machine.classes[class].entity
    } else {
        None
    };
    let action = Action {
        name: name.to_owned(),
        place: machine.sources.place(entry.line),
        variables: lowered.variables,
        params: lowered.params,
        may_fail: host.models().excused(&tables),
        body: lowered.body,
        is_atomic: lowered.is_atomic,
        is_abridged: lowered.is_abridged,
        on_demand: false,
        routes: entry.routes.clone(),
        destroys,
        is_reached: true,
        unread: unread
            .into_iter()
            .map(|((place, what), writes)| Unread {
                place,
                what,
                writes: writes.map(|it| it.to_vec()),
            })
            .collect(),
    };
    let shared_by = labels
        .iter()
        .copied()
        .collect::<Option<Vec<_>>>()
        .and_then(|all| Some(all.last()?.to_string()));
    Evaluated {
        action,
        writes: !labels.is_empty(),
        premises: machine.premises().clone(),
        shared_by,
        loops,
        turning_away: before_arrival
            .into_iter()
            .filter(|it| it.1)
            .map(|it| it.0)
            .collect(),
    }
}
