//! The questions that the encoder can put to the solver.

use std::collections::BTreeSet;

use super::Encoder;
use super::exits::Exits;
use super::expr::View;
use super::induction::Phase;
use super::iteration::LoopSite;
use super::reach::Arrival;
use super::stmt::PostState;
use super::store::Store;
use super::versions::Versions;
use crate::logic::{Prop, TooLarge};
use crate::model::{
    Exception, Failure, Formula, Property, Relation, RuleId, Stmt, StmtId, StmtKind, VarId,
    statements, unrescued,
};

/// A kind of run to look for. Where its formula is unsatisfiable, there is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    Commits,
    Violates(Property),
    /// This statement begins where the rule holds, and completes where it doesn't.
    Spoils(StmtId, RuleId),
    FailsAt(StmtId, Failure),
    /// This loop's deltas are not covers.
    Interferes(StmtId),
    /// A claim is false on entry to this loop, or after one of its iterations.
    Breaks(StmtId, Formula),
    /// One case of a proof by induction over this loop fails.
    InductionFails(StmtId, Phase, Formula),
    /// At this statement, one of these variables was given a row that has since been deleted.
    HoldsDeleted(StmtId, BTreeSet<VarId>),
    /// The two versions that the action holds end differently.
    VersionsDiffer(Box<Versions>),
    /// Both of them commit.
    VersionsCommit(Box<Versions>),
}

impl Goal {
    /// The statement at which such a run is cut off, if it doesn't go on to the action's end.
    pub fn target(&self) -> Option<StmtId> {
        match self {
            Self::Commits
            | Self::Violates(_)
            | Self::VersionsDiffer(_)
            | Self::VersionsCommit(_) => None,
            Self::Spoils(id, _)
            | Self::FailsAt(id, _)
            | Self::Interferes(id)
            | Self::Breaks(id, _)
            | Self::InductionFails(id, ..)
            | Self::HoldsDeleted(id, _) => Some(*id),
        }
    }
}

impl Encoder<'_> {
    /// `enforced` are the constraints that may be false at the action's end, and so roll it back.
    pub fn goal(&self, goal: &Goal, enforced: &[RuleId]) -> Result<Prop, TooLarge> {
        let logic = self.logic;
        let rule = |id: &RuleId| &self.model.rules[*id].claim.formula;
        let formula = match goal {
            Goal::Commits => self.ends_breaking(&Formula::Const(false), enforced, Exits::default()),
            Goal::Violates(Property::Invariant(id)) => self.leaves_broken(rule(id), enforced),
            Goal::Violates(Property::Ensures(index)) => {
                let claim = &self.action.ensures[*index].formula;
                match self.action.lasting_ensures.contains(index) {
                    true => self.leaves_broken(claim, enforced),
                    false => self.ends_breaking(claim, enforced, Exits::default()),
                }
            }
            Goal::Violates(Property::Avoids(failure)) => {
                let at_end = match failure {
                    Failure::Constraint(id) if self.action.deferred => {
                        self.leaves_broken(rule(id), &[])
                    }
                    _ => Prop::FALSE,
                };
                logic.or(self
                    .failures(failure)
                    .iter()
                    .map(|run| run.path)
                    .chain([at_end]))
            }
            Goal::Spoils(id, kept) => self.at_statement(*id, |stmt| {
                self.arrivals_where(*id, |run| {
                    let holds = |store: &Store| self.formula(&View::of(store), rule(kept));
                    let mut after = run.store.clone();
                    let completes = self.statement(stmt, &run.within, &mut after);
                    logic.and([holds(&run.store), completes, logic.not(holds(&after))])
                })
            }),
            Goal::FailsAt(id, failure) => {
                self.at_statement(*id, |stmt| self.failures_at(stmt, failure))
            }
            Goal::VersionsDiffer(versions) => self.versions_differ(versions),
            Goal::VersionsCommit(versions) => self.versions_commit(versions),
            Goal::Interferes(id) => self.at_loop(*id, |site| self.cover_fails(site)),
            Goal::Breaks(id, claim) => self.at_loop(*id, |site| {
                let (done, between) = self.midway(site);
                let holds =
                    self.loop_invariants(site, std::slice::from_ref(claim), &between.store, &done);
                logic.and([between.completes, logic.not(logic.and(holds))])
            }),
            Goal::HoldsDeleted(id, vars) => {
                let runs = self.arrivals_where(*id, |run| {
                    let stored = self.union(vars.iter().map(|&var| run.store.variable(var)));
                    self.exists(&stored, |member| logic.not(self.live(&run.store, member)))
                });
                logic.or(runs.iter().map(|run| run.path))
            }
            Goal::InductionFails(id, phase, claim) => {
                let checkpoints = self.checkpoints(*id, *phase, std::slice::from_ref(claim));
                logic.or(self.induction_fails(&checkpoints, 1)?)
            }
        };
        self.finished(formula)
    }

    /// For a search: the runs that violate each property, and perhaps a few more, from one pass over the action.
    pub fn violations(
        &self,
        properties: &[Property],
        enforced: &[RuleId],
    ) -> Result<Vec<Prop>, TooLarge> {
        let (logic, action, start) = (self.logic, self.action, self.start());
        let rule = |id: RuleId| &self.model.rules[id].claim.formula;
        let claim = |property: &Property| match *property {
            Property::Ensures(index) => Some(&action.ensures[index].formula),
            Property::Invariant(id) => Some(rule(id)),
            Property::Avoids(_) => property.rule().filter(|_| action.deferred).map(rule),
        };
        let lasting = properties
            .iter()
            .filter_map(claim)
            .filter(|_| !action.atomic);
        let watched = lasting.flat_map(|claim| self.model.reads(Some(action), claim));
        let failures = Vec::from_iter(properties.iter().filter_map(Property::failure).cloned());
        let mut exits = Exits::watching(watched.collect()).listening(&failures);
        let mut ends = vec![self.scoped(self.body, &[], &start, [], &mut exits)];
        let mut failed =
            Vec::from_iter((0..failures.len()).map(|rank| exits.failed(logic, rank))).into_iter();
        ends.extend((!action.atomic).then(|| self.early_end(exits, &start)));
        // The other constraints seldom roll such a run back, and are most of a long action's formula.
        let accepted = |end: &PostState, claim: &Formula| {
            let mut read = self.model.reads(Some(action), claim);
            read.retain(|relation| !matches!(relation, Relation::Live(_)));
            let near = (enforced.iter().map(|&id| rule(id)))
                .filter(|it| !self.model.reads(None, it).is_disjoint(&read));
            logic.and(near.map(|it| self.formula(&View::of(&end.store), it)))
        };
        let violation = |property: &Property| {
            let binds_early = !matches!(property, Property::Ensures(index) if !action.lasting_ensures.contains(index));
            let broken = ends
                .iter()
                .take(1 + usize::from(binds_early))
                .filter_map(|end| {
                    let claim = claim(property)?;
                    let accepted = property
                        .failure()
                        .map_or_else(|| accepted(end, claim), |_| Prop::TRUE);
                    let holds = self.formula(&View::of(&end.store), claim);
                    Some(logic.and([end.completes, accepted, logic.not(holds)]))
                });
            let any = logic.or(broken.chain(property.failure().and_then(|_| failed.next())));
            self.finished(logic.and([self.arguments_given(&start), any]))
        };
        properties.iter().map(violation).collect()
    }

    /// That a rule holds in the initial store.
    pub fn assumption(&self, rule: RuleId) -> Result<Prop, TooLarge> {
        let formula = &self.model.rules[rule].claim.formula;
        self.finished(self.formula(&View::of(&Store::default()), formula))
    }

    /// The runs in which a statement raises the failure, and nothing rescues it.
    pub fn failures(&self, failure: &Failure) -> Vec<Arrival> {
        let all = unrescued(self.body, &Exception::Failure(failure.clone())).into_iter();
        all.flat_map(|stmt| self.failures_at(stmt, failure))
            .collect()
    }

    /// For a claim that holds at the start, and so wherever nothing that it reads was written.
    fn leaves_broken(&self, claim: &Formula, enforced: &[RuleId]) -> Prop {
        let exits = match self.action.atomic {
            true => Exits::default(),
            false => Exits::watching(self.model.reads(Some(self.action), claim)),
        };
        self.ends_breaking(claim, enforced, exits)
    }

    fn ends_breaking(&self, claim: &Formula, enforced: &[RuleId], mut exits: Exits) -> Prop {
        let (logic, start) = (self.logic, self.start());
        let breaks = |PostState { store, completes }: PostState| {
            let view = View::of(&store);
            let accepted = enforced
                .iter()
                .map(|&id| self.formula(&view, &self.model.rules[id].claim.formula));
            let broken = logic.not(self.formula(&view, claim));
            logic.and(accepted.chain([self.arguments_given(&start), completes, broken]))
        };
        let at_end = breaks(self.scoped(self.body, &[], &start, [], &mut exits));
        match self.early_end(exits, &start) {
            early if early.completes == Prop::FALSE => at_end,
            early => logic.or([at_end, breaks(early)]),
        }
    }

    fn failures_at(&self, stmt: &Stmt, failure: &Failure) -> Vec<Arrival> {
        match (&stmt.kind, failure) {
            (StmtKind::Assert(claim), Failure::Assert(name)) if claim.name == *name => self
                .arrivals_where(stmt.id, |run| {
                    self.logic
                        .not(self.formula(&View::of(&run.store), &claim.formula))
                }),
            (StmtKind::Delete(targets), Failure::Restrict(field)) => {
                self.arrivals_where(stmt.id, |run| {
                    let named = self.set(&View::of(&run.store), targets);
                    self.restricted(&run.store, &self.doomed(&run.store, &named), *field)
                })
            }
            (StmtKind::Raise(raised), _) if raised.failure() == Some(failure) => {
                self.arrivals(stmt.id)
            }
            (StmtKind::Commit(rules), Failure::Constraint(id)) if rules.contains(id) => self
                .arrivals_where(stmt.id, |run| {
                    let claim = &self.model.rules[*id].claim.formula;
                    self.logic.not(self.formula(&View::of(&run.store), claim))
                }),
            _ => Vec::new(),
        }
    }

    fn at_statement(&self, id: StmtId, runs: impl Fn(&Stmt) -> Vec<Arrival>) -> Prop {
        let found = statements(self.body).into_iter().filter(|it| it.id == id);
        self.logic.or(found.flat_map(runs).map(|run| run.path))
    }

    fn at_loop(&self, id: StmtId, condition: impl Fn(&LoopSite) -> Prop) -> Prop {
        let runs = self.loop_at(id).into_iter().flat_map(|spec| {
            self.arrivals_where(id, |run| {
                condition(&self.enter(id, spec, &run.within, &run.store))
            })
        });
        self.logic.or(runs.map(|run| run.path))
    }

    fn arrivals_where(&self, target: StmtId, condition: impl Fn(&Arrival) -> Prop) -> Vec<Arrival> {
        let mut arrivals = self.arrivals(target);
        for run in &mut arrivals {
            run.path = self.logic.and([run.path, condition(run)]);
        }
        arrivals
    }
}
