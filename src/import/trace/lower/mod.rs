//! From a trace to the statements of an action.
//!
//! `plan` turns guards into `require`s where a run can stop, `loosen` takes out the unknowns that
//! say nothing, `private` makes one of those that only matter together, `factor` shortens long conditions, `place` finds where each term must be worked out,
//! and `emit` writes it all down.

mod abridge;
mod emit;
mod expressions;
mod factor;
mod loosen;
mod nest;
mod place;
mod plan;
mod private;
mod propagate;
mod regroup;
mod sites;
mod step;
#[cfg(test)]
mod tests;
mod weaken;

use super::{EventKind, Op, Site, Sort, Substitution, Term, Trace};
use crate::import::document::{Kind, Param, Statement, Variable};
use crate::import::place::Place;
use crate::import::ruby::Line;
use crate::model::{Formula, Table, VarId};

pub struct Lowered {
    pub variables: Table<VarId, Variable>,
    pub params: Vec<Param>,
    pub body: Vec<Statement>,
    pub is_atomic: bool,
    /// False if some term had no form in a spec, and was written as nothing.
    pub is_whole: bool,
    pub is_abridged: bool,
}

/// A spec's blocks may be nested 64 deep, and its YAML twice that, with a few levels around a body.
const DEEPEST: usize = 58;

impl Lowered {
    /// Empties it, if a spec can't hold its blocks.
    pub fn drop_if_too_deep(&mut self) -> bool {
        let is_too_deep = levels(&self.body) > DEEPEST;
        if is_too_deep {
            self.body.clear();
        }
        is_too_deep
    }
}

fn levels(block: &[Statement]) -> usize {
    let inside = block.iter().flat_map(|statement| {
        // A handler is a level further down than its `try`, in YAML.
        let own = 1 + usize::from(matches!(statement.kind, Kind::Try { .. }));
        statement
            .kind
            .blocks()
            .into_iter()
            .map(move |inner| own + levels(inner))
    });
    inside.max().unwrap_or(0)
}

/// `site` is where the action is, and `locate` says where a line is.
pub fn lower(trace: &mut Trace, site: Site, locate: &dyn Fn(Line) -> Place) -> Lowered {
    fill_holes(trace);
    let is_large = abridge::abridge(trace);
    rewrite_events(trace, &mut |_, built| built);
    let mut plan = plan::plan(trace, site);
    loosen::loosen(trace, &mut plan.steps);
    if is_large {
        weaken::weaken(trace, &mut plan.steps);
        loosen::loosen(trace, &mut plan.steps);
        private::eliminate(trace, &mut plan.steps);
    }
    factor::factor(trace, &mut plan.steps);
    let placed = place::place(trace, &plan.steps);
    emit::emit(trace, &plan, &placed, locate, is_large)
}

/// A condition on filters' variables, if a spec can say it exactly. Only with `looks_back` can it be
/// about the rows whose unenforced keys lead to them.
pub fn formula(trace: &Trace, condition: Term, looks_back: bool) -> Option<Formula> {
    let mut names = expressions::Names::new(trace);
    names.has_no_orphans = looks_back;
    let formula = trace.is_exact(condition).then(|| names.formula(condition));
    formula.filter(|_| names.variables.len() == 0 && !names.has_left_out)
}

/// Code may have read from the pattern for a collection's elements. That stands for any of them,
/// and at each event for another.
fn fill_holes(trace: &mut Trace) {
    for position in 0..trace.len() {
        let (event, now) = (
            trace.events[position as usize].clone(),
            trace.moment(position),
        );
        let (mut filled, depth) = (Substitution::default(), trace.depth_of(now));
        let mut fill = |trace: &mut Trace, part| match (trace.op(part), trace.sort(part)) {
            _ if !trace.has_holes(part) => Some(part),
            (Op::Since | Op::Hole(_), Sort::Moment) => {
                let start = trace.moment(0);
                Some(trace.node(Op::During, Sort::Moment, &[start, now]))
            }
            (Op::Hole(_), sort @ (Sort::Bool | Sort::Data)) => {
                Some(trace.unknown_within(sort, depth))
            }
            (Op::Hole(_) | Op::Element, sort) => {
                let seed = trace.unknown_within(Sort::Data, depth);
                Some(trace.arbitrary(sort, seed, now))
            }
            _ => None,
        };
        let mut map = |term| filled.apply(trace, term, &mut fill);
        let (guard, kind) = (map(event.guard), event.kind.mapped(0, &mut map));
        let own = &mut trace.events[position as usize];
        (own.guard, own.kind) = (guard, kind);
    }
}

/// Builds each term again, now that it is known what every loop writes, and passes it through `finish`.
fn rewrite_events(trace: &mut Trace, finish: &mut dyn FnMut(&mut Trace, Term) -> Term) {
    let (mut again, mut settled) = (Substitution::default(), Vec::new());
    for position in 0..trace.len() {
        let event = trace.events[position as usize].clone();
        let mut map = |term| {
            again.apply_then(trace, term, &mut |_, _| None, &mut |trace, built| match (
                trace.op(built),
                trace.args(built),
            ) {
                (Op::Orphans(field), args @ &[now, rows, ..]) => {
                    trace.orphans(field, now, rows, args.get(2).copied())
                }
                _ => finish(trace, built),
            })
        };
        let (guard, kind) = (map(event.guard), event.kind.mapped(0, &mut map));
        if let (EventKind::Loop { domain: old, .. }, EventKind::Loop { domain, .. }) =
            (&event.kind, &kind)
        {
            retype_member(trace, &mut again, position, [*old, *domain]);
        }
        settled.push((guard, kind));
    }
    for (event, (guard, kind)) in trace.events.iter_mut().zip(settled) {
        (event.guard, event.kind) = (guard, kind);
    }
}

/// A domain that has been simplified may have fewer types, and so has its member.
fn retype_member(
    trace: &mut Trace,
    substitution: &mut Substitution,
    position: u32,
    domains: [Term; 2],
) {
    let [old, new] = domains.map(|domain| trace.member_of(position, domain));
    substitution.set(old, new);
}

impl Trace {
    /// For each condition: false if it surely can't hold together with each of the `others`, in turn.
    pub fn compatibility<const N: usize>(
        &self,
        conditions: &[Term],
        others: [Term; N],
    ) -> Vec<[bool; N]> {
        let mut logic = propagate::Propagator::default();
        (conditions.iter().chain(&others)).for_each(|&it| logic.register(self, it));
        let mut known = rustc_hash::FxHashMap::default();
        let each = conditions.iter().map(|&own| {
            *(known.entry(own))
                .or_insert_with(|| others.map(|other| !logic.excludes(self, &[own, other])))
        });
        each.collect()
    }

    /// The member of the loop that begins at this position.
    pub fn member_of(&mut self, position: u32, domain: Term) -> Term {
        if domain == Term::EMPTY {
            return domain;
        }
        let inside = self.moment(position + 1);
        self.node(Op::Current, self.member_sort(domain), &[inside])
    }
}
