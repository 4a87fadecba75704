//! The ways in which one of a loop's iterations can disturb another.
//!
//! From any store between two iterations, one is run both before and after another, with the same
//! choices. If it always completes alike and makes the same delta, no iteration ever changes what a
//! later one does, so by induction on the order each makes the delta that it does alone.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Evaluator;
use super::member::{Class, Clock, Member, Source};
use super::run::Runner;
use super::sets::Set;
use super::store::{Mark, State};
use crate::logic::Prop;
use crate::model::{Loop, Relation, StmtId, StmtKind, statements};

/// What a statement leaves open.
#[derive(Clone, Copy)]
pub struct Choice {
    pub source: Source,
    /// It picks no row that is created later.
    pub known_by: Clock,
    pub created: Option<Member>,
}

/// Each statement runs at most once, or once for each row of an inner loop.
pub type Choices = FxHashMap<StmtId, Choice>;

/// The stores that one iteration is judged by.
struct Square<'s, 'a> {
    start: &'s State<'a>,
    /// After the other iteration.
    between: &'s State<'a>,
    /// After this one, from `start`.
    alone: &'s State<'a>,
    /// After this one, from `between`.
    in_sequence: &'s State<'a>,
}

impl<'a> Runner<'_, 'a> {
    /// One of these holds in some model, unless it is coexecutable or a loop inside it is not.
    pub(super) fn disturbances(
        &self,
        (id, each): (StmtId, &'a Loop),
        domain: &Set<'a>,
        entry: &State<'a>,
    ) -> Vec<Prop> {
        let (evaluator, logic) = (self.evaluator, &self.evaluator.logic);
        let [(other, has_other), (own, has_own)] =
            [(); 2].map(|()| self.pick(domain, evaluator.choice(None)));
        // A list may have one member twice.
        let shared = evaluator.intersection(other.clone(), own.clone());
        let are_one = (each.list.is_none()).then(|| evaluator.non_empty(&shared));
        let footprint = evaluator.model.footprint(evaluator.action, &each.body);
        let mut start = entry.clone();
        evaluator.havoc(&mut start, &footprint);

        let run = |member: &Set<'a>, from: &State<'a>, choices: &Rc<Choices>| {
            let mut state = from.clone();
            state.bind(each.var, member.clone());
            let completes =
                Runner::sharing(evaluator, choices, None).block(&each.body, &mut state, Prop::TRUE);
            (completes, state)
        };
        let (has_run, ways) = evaluator.comparing(|| {
            let (has_run, between) = run(&other, &start, &evaluator.choices(each, &start));
            let choices = evaluator.choices(each, &start);
            let (completes, alone) = run(&own, &start, &choices);
            let (still_completes, in_sequence) = run(&own, &between, &choices);
            let square = Square {
                start: &start,
                between: &between,
                alone: &alone,
                in_sequence: &in_sequence,
            };
            evaluator.comparison.note_site(id);
            let facts = (footprint.writes.iter()).flat_map(|&it| square.differences(evaluator, it));
            let differs = facts.map(|it| logic.and([completes, still_completes, it]));
            let stops = logic.not(logic.iff(completes, still_completes));
            (has_run, Vec::from_iter([stops].into_iter().chain(differs)))
        });
        let are_two = logic.not(logic.or(are_one));
        let setting = logic.and([self.reach, has_other, has_own, are_two, has_run]);
        Vec::from_iter(ways.into_iter().map(|way| logic.and([setting, way])))
    }
}

impl<'a> Evaluator<'a> {
    /// For an iteration that runs from `start`, or later.
    fn choices(&self, each: &Loop, start: &State<'a>) -> Rc<Choices> {
        let choices = statements(&each.body).into_iter().filter_map(|stmt| {
            let created = match stmt.kind {
                StmtKind::Create { entity, .. } => Some(entity),
                StmtKind::PickOne(..) | StmtKind::PickSubset(..) | StmtKind::Maybe(..) => None,
                _ => return None,
            };
            let choice = self.choice(created);
            if let Some(row) = choice.created.map(Member::unrecognised) {
                self.lemma(self.logic.not(self.is_live(&start.store, row)));
            }
            Some((stmt.id, choice))
        });
        Rc::new(choices.collect())
    }
}

impl<'a> Square<'_, 'a> {
    /// That some fact of the relation is not what the iteration's delta makes of `between`.
    fn differences(&self, evaluator: &Evaluator<'a>, relation: Relation) -> Vec<Prop> {
        let (it, model) = (evaluator, evaluator.model);
        let any = |class| it.any(it.source(), class, &[], Clock::MAX);
        let members = |kind| it.classes(kind).into_iter().map(any);
        match relation {
            Relation::Live(entity) => {
                let row = any(Class::Rows(it.family(entity)));
                vec![self.differs(it, &[], |state| it.is_live(&state.store, row))]
            }
            Relation::Stale(field) => {
                let row = any(it.owner_class(field));
                vec![self.differs(it, &[row], |state| {
                    let is_marked = it.mark(&state.store, Mark::Stale(field)).at(it, row);
                    it.logic.and([it.owns(&state.store, row, field), is_marked])
                })]
            }
            Relation::Field(field) => {
                let row = any(it.owner_class(field));
                Vec::from_iter(members(&model.fields[field].ty.kind).map(|member| {
                    self.differs(it, &[row, member], |state| {
                        it.contains(&it.held(&state.store, row, field), member)
                    })
                }))
            }
            Relation::Var(var) => {
                Vec::from_iter(members(&it.action.variables[var].ty.kind).map(|member| {
                    self.differs(it, &[member], |state| {
                        it.contains(&it.living(&state.store, &state.variable(var)), member)
                    })
                }))
            }
        }
    }

    /// For a fact that goes with any of the members that it mentions.
    fn differs(
        &self,
        evaluator: &Evaluator<'a>,
        mentioned: &[Member],
        holds: impl Fn(&State<'a>) -> Prop,
    ) -> Prop {
        let logic = &evaluator.logic;
        let is_live = |&row| self.merged(evaluator, |state| evaluator.is_live(&state.store, row));
        let merged =
            logic.and((mentioned.iter().map(is_live)).chain([self.merged(evaluator, &holds)]));
        logic.not(logic.iff(merged, holds(self.in_sequence)))
    }

    /// A fact that held stays if both iterations keep it; one that didn't appears if either creates it.
    fn merged(&self, evaluator: &Evaluator<'a>, holds: impl Fn(&State<'a>) -> Prop) -> Prop {
        let (logic, ends) = (&evaluator.logic, [self.between, self.alone].map(&holds));
        logic.ite(holds(self.start), logic.and(ends), logic.or(ends))
    }
}
