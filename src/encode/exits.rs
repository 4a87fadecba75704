//! Runs that leave a block before its end: to a handler, or out of an action that is not atomic.
//!
//! To the rest of the encoder such a run is one that doesn't complete. Its store is set aside only
//! where something will go on from it, so other raises and refusals cost nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::Encoder;
use super::iteration::LoopSite;
use super::reference::Ref;
use super::sets::Set;
use super::stmt::PostState;
use super::store::Store;
use super::symbols::SymbolFamily;
use crate::logic::{Logic, Prop};
use crate::model::{
    Escapes, Exception, Failure, Handler, Relation, Stmt, StmtId, assigned_variables,
};

/// The runs that have left the statements encoded so far. Given the solver's choices there is at
/// most one, and then the statements don't complete.
#[derive(Default)]
pub struct Exits {
    /// Those of the enclosing `try`s, innermost last.
    handlers: Vec<(Exception, Target)>,
    /// A run that ends the action is wanted only if it keeps a write to one of these.
    watched: BTreeSet<Relation>,
    found: Vec<(Target, PostState)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    Handler(StmtId, usize),
    End,
    /// The end too, by one of the failures that are being listened for.
    Failure(usize),
}

impl Exits {
    pub fn watching(watched: BTreeSet<Relation>) -> Self {
        Self {
            watched,
            ..Self::default()
        }
    }

    /// Also sets aside the runs that end in each of these failures.
    pub fn listening(mut self, failures: &[Failure]) -> Self {
        let exceptions = failures.iter().cloned().map(Exception::Failure);
        (self.handlers).extend(exceptions.zip((0..).map(Target::Failure)));
        self
    }

    /// The condition that the run has ended in one of those.
    pub fn failed(&self, logic: &Logic, rank: usize) -> Prop {
        let own = (self.found.iter()).filter(|(target, _)| *target == Target::Failure(rank));
        logic.or(own.map(|(_, run)| run.completes))
    }

    /// A place from which to count the runs that are found later.
    pub fn mark(&self) -> usize {
        self.found.len()
    }

    /// Notes that the runs found since `mark` have come by way of `path`.
    pub fn guard(&mut self, logic: &Logic, mark: usize, path: &[Prop]) {
        if mark < self.found.len() {
            let path = logic.and(path.iter().copied());
            for (_, run) in &mut self.found[mark..] {
                run.completes = logic.and([path, run.completes]);
            }
        }
    }

    fn handler_of(&self, exception: &Exception) -> Option<Target> {
        let innermost = self.handlers.iter().rfind(|(each, _)| each == exception);
        innermost.map(|(_, target)| *target)
    }

    pub fn watches(&self, store: &Store) -> bool {
        (self.watched.iter()).any(|relation| store.changed.contains_key(relation))
    }

    fn take(&mut self, mark: usize, target: Target) -> Vec<PostState> {
        let taken = self.found.extract_if(mark.., |(other, _)| *other == target);
        taken.map(|(_, run)| run).collect()
    }
}

impl Encoder<'_> {
    /// Refuses unless `holds`, and gives the condition under which the statement completes.
    pub(super) fn refuse_unless(&self, holds: Prop, store: &Store, exits: &mut Exits) -> Prop {
        if exits.watches(store) {
            let (store, completes) = (store.clone(), self.logic.not(holds));
            exits
                .found
                .push((Target::End, PostState { store, completes }));
        }
        holds
    }

    /// Raises any one of the exceptions whose condition holds, and gives the condition that none does.
    pub(super) fn raise(
        &self,
        (id, within): (StmtId, &[Ref]),
        causes: &[(Exception, Prop)],
        store: &Store,
        exits: &mut Exits,
    ) -> Prop {
        let logic = self.logic;
        let end = exits.watches(store).then_some(Target::End);
        let mut targets = BTreeMap::<Target, Prop>::new();
        for (exception, condition) in causes {
            if let Some(target) = exits.handler_of(exception).or(end) {
                let any = targets.entry(target).or_insert(Prop::FALSE);
                *any = logic.or([*any, *condition]);
            }
        }
        let mut later = Prop::FALSE;
        for (rank, (target, condition)) in targets.into_iter().enumerate() {
            let is_chosen = match later {
                Prop::FALSE => condition,
                _ => {
                    let prefers = self.flag(SymbolFamily::Raised(id, rank), within);
                    logic.and([condition, logic.or([prefers, logic.not(later)])])
                }
            };
            exits.guard(logic, exits.mark() - rank, &[logic.not(is_chosen)]);
            let (store, completes) = (store.clone(), is_chosen);
            exits.found.push((target, PostState { store, completes }));
            later = logic.or([later, condition]);
        }
        logic.not(logic.or(causes.iter().map(|(_, condition)| *condition)))
    }

    /// Leaves in any one of these ways, or in none. Gives the condition that it is none.
    pub(super) fn may_leave(
        &self,
        at: (StmtId, &[Ref]),
        escapes: &Escapes,
        store: &Store,
        exits: &mut Exits,
    ) -> Prop {
        let happens = || self.flag(self.fresh_family(), at.1);
        let causes = escapes.raises.iter().map(|each| (each.clone(), happens()));
        let stays = self.raise(at, &Vec::from_iter(causes), store, exits);
        if !escapes.refuses || !exits.watches(store) {
            return stays;
        }
        let mark = exits.mark();
        let goes_on = self.refuse_unless(happens(), store, exits);
        exits.guard(self.logic, mark, &[stays]);
        self.logic.and([stays, goes_on])
    }

    pub(super) fn attempt(
        &self,
        (id, within): (StmtId, &[Ref]),
        (body, handlers): (&[Stmt], &[Handler]),
        before: &Store,
        exits: &mut Exits,
    ) -> PostState {
        let (finished, rescued) = self.caught((id, within), (body, handlers), before, exits);
        let mut ways = Vec::new();
        for (handler, entry) in handlers.iter().zip(rescued) {
            if entry.completes != Prop::FALSE {
                let mark = exits.mark();
                let mut end = self.scoped(&handler.body, within, &entry.store, [], exits);
                exits.guard(self.logic, mark, &[entry.completes]);
                end.completes = self.logic.and([entry.completes, end.completes]);
                ways.push(end);
            }
        }
        ways.push(finished);
        self.one_of(ways, before)
    }

    /// Runs the block of a `try`. Gives the runs that finish it, and those that enter each handler.
    pub(super) fn caught(
        &self,
        (id, within): (StmtId, &[Ref]),
        (body, handlers): (&[Stmt], &[Handler]),
        before: &Store,
        exits: &mut Exits,
    ) -> (PostState, Vec<PostState>) {
        let (mark, outer) = (exits.mark(), exits.handlers.len());
        let targets = (0..handlers.len()).map(|rank| Target::Handler(id, rank));
        let names = handlers.iter().map(|handler| handler.rescues.clone());
        exits.handlers.extend(names.zip(targets.clone()));
        let finished = self.scoped(body, within, before, [], exits);
        exits.handlers.truncate(outer);
        let rescued = targets.map(|target| self.one_of(exits.take(mark, target), before));
        (finished, rescued.collect())
    }

    pub(super) fn transaction(
        &self,
        body: &[Stmt],
        within: &[Ref],
        before: &Store,
        exits: &mut Exits,
    ) -> PostState {
        let mark = exits.mark();
        // What ends the action from in here keeps only what was written before.
        let idle = (!exits.watches(before)).then(|| std::mem::take(&mut exits.watched));
        let finished = self.scoped(body, within, before, [], exits);
        exits.watched.extend(idle.into_iter().flatten());
        if exits.mark() == mark {
            return finished;
        }
        let mut assigned = assigned_variables(body);
        assigned.retain(|var| before.variables.contains_key(var));
        for (target, run) in &mut exits.found[mark..] {
            let left = std::mem::replace(&mut run.store, before.clone());
            for &var in assigned
                .iter()
                .filter(|_| matches!(target, Target::Handler(..)))
            {
                let kept = self.filter(&self.read(&left, var), |row| self.live(before, row));
                run.store.variables.insert(var, kept);
            }
        }
        finished
    }

    /// Adds the runs in which some iterations complete and then one more leaves the loop. Gives
    /// the condition that none is to leave it.
    pub(super) fn leave_loop(&self, site: &LoopSite, exits: &mut Exits) -> Prop {
        if !self.can_leave(site, exits) {
            return Prop::TRUE;
        }
        let done = self.any_subset(SymbolFamily::Done(site.id), site.within, &site.keys);
        let (done, between) = self.after(site, done);
        let last = self.at_most_one(
            SymbolFamily::Last(site.id),
            site.within,
            &site.keys.origins(),
        );
        let candidates = self.intersection(&self.difference(&site.keys, &done), &last);
        for key in self.members(&candidates) {
            let (mark, inside) = (exits.mark(), site.inside(&key.member));
            let binding = (site.spec.var, Set::of(self.element(&key.member)));
            self.scoped(&site.spec.body, &inside, &between.store, [binding], exits);
            exits.guard(self.logic, mark, &[between.completes, key.guard]);
        }
        self.logic.not(self.non_empty(&last))
    }

    fn can_leave(&self, site: &LoopSite, exits: &Exits) -> bool {
        if exits.handlers.is_empty() && exits.watched.is_empty() {
            return false;
        }
        let (model, body) = (self.model, &site.spec.body);
        let escapes = model.escapes(self.action, body);
        let writes = || model.footprint(self.action, body).writes;
        (escapes.raises.iter()).any(|each| exits.handler_of(each).is_some())
            || !escapes.is_empty()
                && (exits.watches(site.entry) || !writes().is_disjoint(&exits.watched))
    }

    /// The run that has ended the action early, if one has.
    pub(super) fn early_end(&self, exits: Exits, start: &Store) -> PostState {
        let ways = exits.found.into_iter().map(|(_, run)| run);
        self.one_of(ways.collect(), start)
    }

    /// Whichever of the ways is taken, with the variables of `scope`. At most one can be.
    fn one_of(&self, mut ways: Vec<PostState>, scope: &Store) -> PostState {
        let logic = self.logic;
        ways.retain(|way| way.completes != Prop::FALSE);
        let completes = logic.or(ways.iter().map(|way| way.completes));
        let mut store = ways.pop().map_or_else(|| scope.clone(), |way| way.store);
        store
            .variables
            .retain(|var, _| scope.variables.contains_key(var));
        let written: BTreeSet<_> = ways
            .iter()
            .flat_map(|way| way.store.differing(&store))
            .collect();
        for relation in written {
            let cases = self.cases(&ways, &store, |store| store.snapshot(relation));
            store.rewrite(relation, move |encoder, fact, otherwise| {
                cases.iter().fold(otherwise, |rest, (taken, snapshot)| {
                    encoder
                        .logic
                        .ite(*taken, snapshot.holds(encoder, fact), rest)
                })
            });
        }
        for &var in scope.variables.keys() {
            let cases = self.cases(&ways, &store, |store| store.variable(var));
            if !cases.is_empty() {
                let others = logic.not(logic.or(cases.iter().map(|(taken, _)| *taken)));
                let all = cases.into_iter().chain([(others, store.variable(var))]);
                let value = self.union(all.map(|(taken, value)| self.filter(&value, |_| taken)));
                store.variables.insert(var, value);
            }
        }
        store
            .created
            .extend(ways.into_iter().flat_map(|way| way.store.created));
        PostState { store, completes }
    }

    /// What else than in `default` a part of the store can be, and when.
    fn cases<T: PartialEq>(
        &self,
        ways: &[PostState],
        default: &Store,
        part: impl Fn(&Store) -> T,
    ) -> Vec<(Prop, T)> {
        let alike = ways.chunk_by(|a, b| part(&a.store) == part(&b.store));
        let others = alike.filter(|ways| part(&ways[0].store) != part(default));
        let taken = |ways: &[PostState]| self.logic.or(ways.iter().map(|way| way.completes));
        others
            .map(|ways| (taken(ways), part(&ways[0].store)))
            .collect()
    }
}
