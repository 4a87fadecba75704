//! Every way into an application, as an action.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::boot::App;
use super::budget::Budget;
use super::sketch::{Deferred, Sketch};
use super::store::{Host, Widening};
use crate::import::document::{Action, Unread};
use crate::import::eval::{Args, ClassId, Eval, Label, Machine, Note, NoteKind, Value, line_of};
use crate::import::place::Place;
use crate::import::ruby::{Line, Sym, sym};
use crate::import::trace::{Site, Term, lower};
use crate::import::{ImportOptions, ImportProgress};
use crate::model::EntityId;

/// A job whose arguments are still growing after so many evaluations may be given anything.
const MOST_TURNS: usize = 12;

/// In the order in which they are evaluated, so that what the first three reach is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Request,
    /// A task, a mailbox or a channel.
    Other,
    Job,
    Destroy(ClassId),
    Unrouted,
}

#[derive(Clone)]
pub struct Entry {
    way: Way,
    line: Line,
    routes: Vec<String>,
    /// The block to run. For a job, only if nothing is known of its arguments.
    block: Value,
}

struct Evaluated {
    action: Action,
    writes: bool,
    premises: BTreeSet<Sym>,
    /// The controller whose filters make all its writes, if they do.
    shared_by: Option<String>,
    loops: Vec<(Line, bool)>,
    /// The gaps that only runs get to which a shared filter turns away.
    turning_away: Vec<(Place, String)>,
}

#[derive(Default)]
pub struct Read {
    pub actions: Vec<Action>,
    pub gaps: BTreeSet<(Place, String)>,
    pub unreached: BTreeSet<(Place, String)>,
    /// Each is how many were read in full, and how many were not.
    pub controller_counts: [usize; 2],
    pub other_counts: [usize; 2],
    pub loop_counts: [usize; 2],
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
        let mut all = own.deferred.borrow_mut();
        let known = all.entry(name.to_string()).or_insert(Deferred {
            receiver: Sketch::default(),
            method,
            arguments: Sketch::default(),
            is_fresh: true,
        });
        known.is_fresh |= known.receiver.add(&receiver) | known.arguments.add(&arguments);
        if let Some(site) = m.site {
            let entry = Entry {
                way: Way::Job,
                line: site.line,
                routes: Vec::new(),
                block: Value::Nil,
            };
            own.entries
                .borrow_mut()
                .entry(name.to_string())
                .or_insert(entry);
        }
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

pub fn read(app: &mut App, options: &ImportOptions) -> Read {
    let (machine, host) = (&mut app.machine, &*app.host);
    let mut agenda = Agenda {
        host,
        options,
        done: IndexMap::new(),
        turns: FxHashMap::default(),
        for_controllers: Budget::default(),
        for_others: Budget::default(),
    };
    agenda.evaluate_up_to(machine, Way::Job);
    let reached = host.destroyed.borrow().clone();
    let unreached = machine.unreached_writes().into_iter();
    let mut read = Read {
        unreached: unreached
            .map(|(line, name)| (machine.sources.place(line), format!("`{name}`")))
            .collect(),
        ..Read::default()
    };
    agenda.evaluate_up_to(machine, Way::Unrouted);
    for (way, evaluated) in agenda.done.values_mut() {
        if let Way::Destroy(class) = *way {
            evaluated.action.is_reached = reached.iter().any(|&it| machine.classes.is_a(it, class));
        }
    }
    gather(agenda.done, &mut read);
    read
}

/// A job is evaluated again when it gets further arguments, and whatever uses a polymorphic key
/// when that gets further targets.
struct Agenda<'a> {
    host: &'a Host,
    options: &'a ImportOptions,
    done: IndexMap<String, (Way, Evaluated)>,
    /// How often each has been evaluated.
    turns: FxHashMap<String, usize>,
    /// These are apart, as filters that are too long say nothing of jobs and models.
    for_controllers: Budget,
    for_others: Budget,
}

impl Agenda<'_> {
    fn evaluate_up_to(&mut self, machine: &mut Machine, last: Way) {
        while let Some((name, entry)) = self.next(last) {
            let total = self.host.entries.borrow().len();
            self.options.report(&ImportProgress {
                done: self.done.len(),
                total,
                action: &name,
            });
            let turns = self.turns.entry(name.clone()).or_default();
            *turns += 1;
            let is_last = *turns > 1;
            if *turns > MOST_TURNS
                && let Some(deferred) = self.host.deferred.borrow_mut().get_mut(&name)
            {
                deferred.arguments = Sketch::anything();
            }
            let budget = match entry.way {
                Way::Request | Way::Unrouted => &mut self.for_controllers,
                Way::Other | Way::Job | Way::Destroy(_) => &mut self.for_others,
            };
            let evaluated = evaluate(machine, self.host, &name, &entry, budget);
            if !machine.has_given_up_a_method() || is_last {
                self.done.insert(name, (entry.way, evaluated));
            }
            if let Some(Widening { premises, moves }) = self.host.widen(machine) {
                self.done.retain(|_, (_, it)| {
                    let moves = moves
                        .as_ref()
                        .filter(|_| it.premises.is_disjoint(&premises));
                    moves.map(|moves| moves.apply(&mut it.action)).is_some()
                });
            }
        }
    }

    /// Those that may widen a key go first, so that little is evaluated twice.
    fn next(&self, last: Way) -> Option<(String, Entry)> {
        let (entries, deferred) = (self.host.entries.borrow(), self.host.deferred.borrow());
        let is_fresh = |name: &String| deferred.get(name).is_some_and(|it| it.is_fresh);
        let due = entries.iter().filter(|(name, entry)| {
            entry.way <= last && (!self.done.contains_key(*name) || is_fresh(name))
        });
        let first = due.min_by_key(|(name, entry)| {
            let turns = self.turns.get(*name).copied().unwrap_or(0);
            (
                entry.way > Way::Job,
                turns,
                entry.way,
                !name.ends_with("#create"),
            )
        });
        first.map(|(name, entry)| (name.clone(), entry.clone()))
    }
}

fn run(machine: &mut Machine, host: &Host, name: &str, entry: &Entry) -> Eval {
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
        [receiver, Value::Sym(deferred.method), arguments],
    )
}

fn evaluate(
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

fn gather(done: IndexMap<String, (Way, Evaluated)>, read: &mut Read) {
    let mut all: Vec<_> = done.into_values().collect();
    all.sort_by_cached_key(|(way, it)| (!matches!(way, Way::Destroy(_)), it.action.name.clone()));
    let of_filters = all
        .iter()
        .filter(|it| it.0 == Way::Request && it.1.shared_by.is_some())
        .flat_map(|it| &it.1.action.unread);
    let of_filters: BTreeSet<_> = of_filters
        .map(|it| (it.place.clone(), it.what.clone()))
        .collect();
    let (mut filters, mut loops) = (IndexMap::<String, Action>::new(), BTreeMap::new());
    for (
        way,
        Evaluated {
            mut action,
            writes,
            shared_by,
            loops: own,
            turning_away,
            ..
        },
    ) in all
    {
        if let Some(controller) = shared_by.as_ref().filter(|_| way == Way::Request) {
            let name = format!("{controller}.filters");
            let is_taken = filters.values().any(|it| it.name == name);
            let name = if is_taken {
                format!("{name} of {}", action.name)
            } else {
                name
            };
            let text = format!("{:?}{:?}", action.body, action.unread);
            filters.entry(text).or_insert_with(|| Action {
                name,
                routes: Vec::new(),
                ..action.clone()
            });
        }
        // Those runs are the filters' own, and are checked and marked there.
        action.unread.retain(|it| {
            let gap = (it.place.clone(), it.what.clone());
            shared_by.is_some() || !turning_away.contains(&gap) || !of_filters.contains(&gap)
        });
        action.on_demand = way == Way::Unrouted
            || shared_by.is_some()
            || !writes && !matches!(way, Way::Destroy(_));
        if !action.on_demand {
            let counts = match way {
                Way::Request => &mut read.controller_counts,
                Way::Job | Way::Other => &mut read.other_counts,
                Way::Destroy(_) | Way::Unrouted => &mut [0; 2],
            };
            counts[usize::from(!action.unread.is_empty())] += 1;
            own.into_iter()
                .for_each(|(line, is_read)| *loops.entry(line).or_insert(true) &= is_read);
        }
        if writes || !matches!(way, Way::Job | Way::Other) {
            read.actions.push(action);
        }
    }
    read.actions.extend(filters.into_values());
    let checked = read.actions.iter().filter(|it| !it.on_demand);
    read.gaps = checked
        .flat_map(|it| &it.unread)
        .map(|it| (it.place.clone(), it.what.clone()))
        .collect();
    loops
        .into_values()
        .for_each(|is_read| read.loop_counts[usize::from(!is_read)] += 1);
}
