//! A loop, as one of its iterations.

use super::expr::View;
use super::obligation::Role;
use super::run::Runner;
use super::sets::Set;
use super::store::{Mark, State, Store};
use super::{Evaluator, LoopDeletes};
use crate::logic::Prop;
use crate::model::{Footprint, Loop, StmtId};

impl<'a> Runner<'_, 'a> {
    /// After any number of iterations, the run is followed through just one more, or it passes the
    /// loop. If the loop deletes, a run that passes is also known to have had the probe's iteration.
    pub(super) fn iterate(&mut self, id: StmtId, each: &'a Loop, state: &mut State<'a>) -> Prop {
        let (evaluator, logic) = (self.evaluator, &self.evaluator.logic);
        let domain = evaluator.domain(each, state);
        if self.record.disturbances.contains_key(&id) {
            let ways = self.disturbances((id, each), &domain, state);
            self.record.disturbances.entry(id).or_default().extend(ways);
        }
        let (member, is_valid) = self.pick(&domain, evaluator.choice(None));
        let (unit, is_followed) = (self.is_in_a_unit.then_some(id), evaluator.fresh_flag());
        let note = |runner: &mut Self, role, state: &State<'a>, condition| {
            if unit.is_some() {
                runner.note(unit, role, state, condition);
            }
        };
        let footprint = evaluator.model.footprint(evaluator.action, &each.body);
        let deletes =
            evaluator.loop_deletes == LoopDeletes::Followed && !footprint.deletes.is_empty();
        let entry = state.clone();
        note(self, Role::Claimed, state, Prop::TRUE);
        evaluator.havoc(state, &footprint);
        note(self, Role::Known, state, Prop::TRUE);
        let entered = logic.and([is_valid, if deletes { Prop::TRUE } else { is_followed }]);
        let mut inside = state.clone();
        inside.bind(each.var, member.clone());
        let completes = self.block(&each.body, &mut inside, entered);
        let has_run = logic.and([entered, completes]);
        note(self, Role::Claimed, &inside, has_run);
        if !deletes {
            return logic.not(is_followed);
        }
        evaluator.lemma(logic.or([is_followed, evaluator.favours_a_probe(&domain, &member)]));
        *state = entry.clone();
        evaluator.havoc(state, &footprint);
        let stores = [&entry.store, &inside.store];
        evaluator.keep_deleted(&mut state.store, &footprint, entered, stores);
        let passes = logic.and([logic.not(is_followed), logic.implies(entered, completes)]);
        note(self, Role::Known, state, passes);
        passes
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn domain(&self, each: &'a Loop, entry: &State<'a>) -> Set<'a> {
        match each.list {
            Some(list) => self.living(&entry.store, &entry.variable(list)),
            None => self.set(&View::of(entry), &each.domain),
        }
    }

    /// That the member is a probe, if the domain holds one.
    fn favours_a_probe(&self, domain: &Set<'a>, member: &Set<'a>) -> Prop {
        let logic = &self.logic;
        let (held, chosen): (Vec<_>, Vec<_>) = (domain.classes().into_iter())
            .map(|class| {
                self.with_probe(class, |probe| {
                    let is_held = self.contains(domain, probe);
                    (is_held, logic.and([is_held, self.contains(member, probe)]))
                })
            })
            .unzip();
        logic.implies(logic.or(held), logic.or(chosen))
    }

    /// A row that was there when the loop began, and gone after one iteration, is gone at its end.
    fn keep_deleted(
        &self,
        end: &mut Store<'a>,
        footprint: &Footprint,
        has_iteration: Prop,
        stores: [&Store<'a>; 2],
    ) {
        for mark in self
            .families(&footprint.deletes)
            .into_iter()
            .map(Mark::Live)
        {
            let [before, after] = stores.map(|store| self.mark(store, mark));
            self.rewrite_mark(end, mark, move |it, row, may_be_live| {
                let logic = &it.logic;
                let was_there = logic.and([has_iteration, before.at(it, row)]);
                let is_left = it.without_witnesses(|| after.at(it, row));
                logic.and([may_be_live, logic.implies(was_there, is_left)])
            });
        }
    }
}
