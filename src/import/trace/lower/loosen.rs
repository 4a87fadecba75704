//! Simplifies steps by what earlier ones have required, and takes out idle unknowns.

use rustc_hash::FxHashMap;

use super::retype_member;
use super::step::{Step, StepKind};
use crate::import::trace::{EventKind, Op, Sort, Substitution, Term, Trace};

const ROUNDS: usize = 3;

pub fn loosen(trace: &mut Trace, steps: &mut Vec<Step>) {
    rewrite(trace, steps, Substitution::default());
    for _ in 0..ROUNDS {
        let Some(idle) = idle_unknowns(trace, steps) else {
            break;
        };
        rewrite(trace, steps, idle);
    }
    drop_unread_tallies(trace, steps);
}

/// For a substitution that leaves the arguments of free choices alone. Those only tell one choice
/// from another, and two that became the same would lose the runs on which they differ.
pub fn keeping_choices(trace: &mut Trace, term: Term) -> Option<Term> {
    matches!(
        trace.op(term),
        Op::Arbitrary | Op::Ask(_) | Op::Changed(_) | Op::AsValue
    )
    .then_some(term)
}

pub fn rewrite(trace: &mut Trace, steps: &mut Vec<Step>, mut substitution: Substitution) {
    let mut kept: Vec<Step> = Vec::new();
    // How many loops are open, and at which of those the steps stopped being reachable.
    let (mut depth, mut dead_from) = (0, None);
    for step in steps.drain(..) {
        depth += u8::from(matches!(step.kind, StepKind::Loop { .. }));
        let mut map = |term| substitution.apply(trace, term, &mut keeping_choices);
        let mut guard: Vec<_> = step.guard.iter().map(|&it| map(it)).collect();
        guard.retain(|&it| it != Term::TRUE);
        let kind = step.kind.mapped(&mut map);
        let is_idle = guard.contains(&Term::FALSE)
            || matches!(
                kind,
                StepKind::Require {
                    condition: Term::TRUE,
                    ..
                } | StepKind::Loop {
                    domain: Term::EMPTY,
                    ..
                } | StepKind::TryDelete {
                    rows: Term::EMPTY,
                    ..
                } | StepKind::Do(
                    EventKind::Delete {
                        rows: Term::EMPTY,
                        ..
                    } | EventKind::Update {
                        rows: Term::EMPTY,
                        ..
                    } | EventKind::Dangle {
                        rows: Term::EMPTY,
                        ..
                    } | EventKind::Lock(Term::EMPTY)
                )
            );
        if let (StepKind::Loop { domain: old, .. }, StepKind::Loop { domain, .. }) =
            (&step.kind, &kind)
        {
            retype_member(trace, &mut substitution, step.position, [*old, *domain]);
            dead_from = dead_from.or(is_idle.then_some(depth));
        }
        let is_dropped = is_idle || dead_from.is_some();
        if matches!(kind, StepKind::LoopEnd) {
            dead_from = dead_from.filter(|&from| from < depth);
            depth -= 1;
        }
        // What a loop's body shows holds outside it only if the body has run.
        for &fact in &step.facts {
            if depth == 0 || trace.varies_in(fact, depth) {
                substitution.set(fact, Term::TRUE);
            }
        }
        match (kept.last_mut(), kind) {
            _ if is_dropped => {}
            // Two stops with nothing between them are one.
            (
                Some(Step {
                    kind:
                        StepKind::Require {
                            condition: first,
                            is_void: false,
                        },
                    guard: same,
                    ..
                }),
                StepKind::Require { condition, .. },
            ) if *same == guard => {
                *first = trace.and(*first, condition);
            }
            (_, kind) => kept.push(Step {
                guard,
                kind,
                facts: Vec::new(),
                ..step
            }),
        }
    }
    *steps = kept;
}

#[derive(Clone, Copy, Default)]
struct Uses {
    count: usize,
    /// Whether some run needs it false, and whether some run needs it true.
    wanted: [bool; 2],
}

pub fn is_unknown(trace: &Trace, term: Term) -> bool {
    trace.sort(term) == Sort::Bool
        && matches!(
            trace.op(term),
            Op::Unknown { .. } | Op::Arbitrary | Op::Ask(_) | Op::Changed(_)
        )
}

/// The parts of a term that a spec has to work out.
pub fn ingredients(trace: &Trace, term: Term) -> Vec<Term> {
    match trace.op(term) {
        Op::Arbitrary
        | Op::Ask(_)
        | Op::Changed(_)
        | Op::AsValue
        | Op::AsRow(_)
        | Op::Named(_)
        | Op::Turns => Vec::new(),
        _ => {
            let args = trace.args(term).iter().copied();
            args.filter(|&arg| !matches!(trace.sort(arg), Sort::Moment | Sort::Data))
                .collect()
        }
    }
}

fn count(
    trace: &Trace,
    term: Term,
    wanted: [bool; 2],
    all: &mut FxHashMap<Term, Uses>,
    is_new_use: bool,
) {
    let wanted = if term.is_negated() {
        [wanted[1], wanted[0]]
    } else {
        wanted
    };
    let uses = all.entry(term.positive()).or_default();
    let (is_first, before) = (uses.count == 0, uses.wanted);
    uses.count += usize::from(is_new_use);
    uses.wanted = [0, 1].map(|side| before[side] || wanted[side]);
    if is_first || uses.wanted != before {
        let inside = if trace.op(term) == Op::And {
            uses.wanted
        } else {
            [true; 2]
        };
        for part in ingredients(trace, term) {
            count(trace, part, inside, all, is_first);
        }
    }
}

fn uses(trace: &Trace, steps: &[Step]) -> FxHashMap<Term, Uses> {
    let mut all = FxHashMap::default();
    for step in steps {
        for &literal in &step.guard {
            count(trace, literal, [true; 2], &mut all, true);
        }
        let can_be_false = !matches!(step.kind, StepKind::Require { is_void: true, .. });
        for operand in step.operands() {
            count(trace, operand, [can_be_false, true], &mut all, true);
        }
    }
    all
}

/// An unknown that only ever stops a run which has done nothing may as well not stop it. And of
/// several unknowns in a conjunction, none of which is used elsewhere, one will do.
fn idle_unknowns(trace: &Trace, steps: &[Step]) -> Option<Substitution> {
    let all = uses(trace, steps);
    let mut terms: Vec<_> = all.keys().copied().collect();
    terms.sort();
    let (mut idle, mut is_any) = (Substitution::default(), false);
    let mut free = rustc_hash::FxHashSet::default();
    for term in terms {
        let Uses { count, wanted } = all[&term];
        if is_unknown(trace, term) && wanted != [true; 2] {
            idle.set(term, Term::truth(wanted[1]));
            is_any = true;
            continue;
        }
        let parts = trace.parts(term).unwrap_or_default();
        let mut loose: Vec<_> = parts
            .iter()
            .filter(|it| free.contains(&it.positive()))
            .collect();
        if count == 1
            && (is_unknown(trace, term) || !parts.is_empty() && loose.len() == parts.len())
        {
            free.insert(term);
        }
        // The one that is chosen most often stays.
        loose.sort_by_key(|&&it| trace.summary(it).loops);
        loose.pop();
        for &part in loose {
            idle.set(part, Term::TRUE);
            is_any = true;
        }
    }
    is_any.then_some(idle)
}

fn drop_unread_tallies(trace: &Trace, steps: &mut Vec<Step>) {
    loop {
        let read: rustc_hash::FxHashSet<_> = (uses(trace, steps).into_keys())
            .filter_map(|term| match trace.op(term) {
                Op::Tally(number) => Some((number as usize, trace.summary(term).born)),
                _ => None,
            })
            .collect();
        let before = steps.len();
        steps.retain(|step| !matches!(step.kind, StepKind::Tally(number, _) if !read.contains(&(number, step.position + 1))));
        if steps.len() == before {
            return;
        }
    }
}
