//! A first try at a proof, without the guards that have nothing to do with the goal.
//!
//! Deleting a user may be guarded once for each table that links to users, and be checked once for
//! each too. Giving every check every guard would cost the square of the schema's size.
//!
//! To drop a `require` or a constraint, to make an `if` a `maybe`, or to let a `pick` take any
//! subset, only adds runs. So a proof without them stands, and a failure says nothing. Where a refused
//! run keeps its writes, a `require` may still refuse, and a `pick` stays.

use std::collections::BTreeSet;

use super::action::Subject;
use super::query::{Inquiry, Proof};
use super::strategy::STRATEGIES;
use crate::encode::{Goal, Plan};
use crate::model::{
    Action, Block, Failure, Formula, Model, Property, Relation, SetExpr, Stmt, StmtId, StmtKind,
    statements,
};

/// Fewer guards cost less than the query that a failed try wastes. The generated specs of the
/// soundness tests have few, and must come this way too.
const FEWEST_DROPPED: usize = if cfg!(test) { 1 } else { 8 };
const EFFORT: u64 = 400_000;

/// Whether the inquiry's goal was ruled out. The try counts towards its time and its cost.
pub fn proves(inquiry: &Inquiry, plan: &Plan, topic: &str) -> bool {
    let Subject {
        session,
        action,
        enforced,
        ..
    } = inquiry.subject;
    let model = session.model;
    if !session.options.shortcuts || action.recurses() {
        return false;
    }
    let fields = |formula: &Formula| -> BTreeSet<Relation> {
        let mut reads = model.reads(None, formula);
        reads.retain(|relation| matches!(relation, Relation::Field(_) | Relation::Stale(_)));
        reads
    };
    let rule = |id| &model.rules[id].claim.formula;
    let (wanted, whole) = match inquiry.goal {
        Goal::Violates(Property::Invariant(id) | Property::Avoids(Failure::Constraint(id))) => {
            let mut wanted = fields(rule(id));
            let marked = wanted.iter().filter_map(|relation| match relation {
                Relation::Stale(field) => Some(Relation::Field(*field)),
                _ => None,
            });
            wanted.extend(marked.collect::<Vec<_>>());
            (wanted, None)
        }
        Goal::Violates(Property::Avoids(Failure::Restrict(id))) => {
            ([Relation::Field(id)].into(), None)
        }
        Goal::Interferes(id) => (BTreeSet::new(), Some(id)),
        _ => return false,
    };
    let mut kept = enforced.clone();
    kept.retain(|&id| {
        let read = fields(rule(id));
        read.is_empty() || !read.is_disjoint(&wanted)
    });
    let dropped_rules = enforced.len() - kept.len();
    let dropped_rules = if whole.is_some() { 0 } else { dropped_rules };
    let is_long = action.variables.len() >= FEWEST_DROPPED;
    let levels = if is_long { &[false, true][..] } else { &[true] };
    let judges_refusals = !action.atomic
        && match inquiry.goal {
            Goal::Violates(Property::Invariant(_)) => true,
            Goal::Violates(Property::Avoids(Failure::Constraint(_))) => action.deferred,
            _ => false,
        };
    let mut most_dropped = usize::MAX;
    // Many rules hold by what is written alone, whatever the fields held before.
    levels.iter().any(|&follows_reads| {
        let mut loosener = Loosener::new(model, action, &wanted, whole, follows_reads);
        loosener.judges_refusals = judges_refusals;
        let mut body = action.body.clone();
        loosener.block(&mut body);
        let dropped = loosener.dropped + dropped_rules;
        let is_new = std::mem::replace(&mut most_dropped, dropped) > dropped;
        if !is_new || dropped < FEWEST_DROPPED {
            return false;
        }
        let looser = Action {
            body,
            ensures: Vec::new(),
            may_fail: BTreeSet::new(),
            ..Action::clone(action)
        };
        let subject = Subject::stand_in(session, &looser, kept.clone());
        let mut attempt = Inquiry::new(&subject, inquiry.goal.clone(), topic);
        attempt.deadline = inquiry.deadline;
        let strategies = &STRATEGIES[..=usize::from(follows_reads)];
        let proof = attempt.prove(&inquiry.goal, plan, strategies, EFFORT);
        inquiry.cost.update(|cost| cost + attempt.cost.get());
        matches!(proof, Proof::Proved)
    })
}

struct Loosener<'a> {
    model: &'a Model,
    action: &'a Action,
    /// The variables that go into the goal's fields, and perhaps the fields and what comes of them.
    related: BTreeSet<Relation>,
    /// If not, no guard that reads a field stays.
    follows_reads: bool,
    /// A statement to leave as it is.
    whole: Option<StmtId>,
    /// Whether the goal is also about the stores that refused runs leave.
    judges_refusals: bool,
    dropped: usize,
}

impl<'a> Loosener<'a> {
    fn new(
        model: &'a Model,
        action: &'a Action,
        wanted: &BTreeSet<Relation>,
        whole: Option<StmtId>,
        follows_reads: bool,
    ) -> Self {
        let flows: Vec<(Relation, BTreeSet<Relation>)> = (statements(&action.body).into_iter())
            .flat_map(flows)
            .map(|(target, source)| {
                (
                    target,
                    model.reads(Some(action), &Formula::Some(source.clone())),
                )
            })
            .collect();
        let is_var = |relation: &&Relation| matches!(relation, Relation::Var(_));
        let (mut sources, mut results) = (wanted.clone(), wanted.clone());
        for (target, read) in flows.iter().rev() {
            if sources.contains(target) {
                sources.extend(read.iter().filter(is_var));
            }
        }
        for (target, read) in &flows {
            if is_var(&target) && !results.is_disjoint(read) {
                results.insert(*target);
            }
        }
        Self {
            model,
            action,
            related: match follows_reads {
                true => &sources | &results,
                false => &sources - wanted,
            },
            follows_reads,
            whole,
            judges_refusals: false,
            dropped: 0,
        }
    }

    /// A guard that reads no field and no variable is about which rows there are, and stays.
    fn matters(&mut self, guard: &Formula) -> bool {
        let mut read = self.model.reads(Some(self.action), guard);
        read.retain(|relation| !matches!(relation, Relation::Live(_)));
        let is_allowed =
            self.follows_reads || read.iter().all(|each| matches!(each, Relation::Var(_)));
        let matters = read.is_empty() || is_allowed && !read.is_disjoint(&self.related);
        self.dropped += usize::from(!matters);
        matters
    }

    fn block(&mut self, block: &mut Block) {
        block.retain_mut(|stmt| self.statement(stmt));
    }

    /// Whether the statement stays.
    fn statement(&mut self, stmt: &mut Stmt) -> bool {
        if self.whole == Some(stmt.id) {
            return true;
        }
        for inner in stmt.kind.blocks_mut() {
            self.block(inner);
        }
        match &mut stmt.kind {
            StmtKind::Require(guard) if !self.matters(guard) => {
                if !self.judges_refusals {
                    return false;
                }
                let refusal = StmtKind::Require(Formula::Const(false));
                stmt.kind =
                    StmtKind::Maybe(Vec::new(), vec![Stmt::new(stmt.id, stmt.span, refusal)]);
            }
            StmtKind::PickOne(var, set)
                if self.whole.is_none()
                    && !self.judges_refusals
                    && !self.related.contains(&Relation::Var(*var))
                    && !is_plain(set) =>
            {
                stmt.kind = StmtKind::PickSubset(*var, set.clone());
            }
            StmtKind::If(guard, then, otherwise) if !self.matters(guard) => {
                stmt.kind = StmtKind::Maybe(std::mem::take(then), std::mem::take(otherwise));
            }
            _ => {}
        }
        true
    }
}

/// One member of a table or of a parameter is cheaper than any subset of it.
fn is_plain(set: &SetExpr) -> bool {
    matches!(set, SetExpr::All(_) | SetExpr::Var(_))
}

/// What a statement gives a value to, and from what.
fn flows(stmt: &Stmt) -> Vec<(Relation, &SetExpr)> {
    match &stmt.kind {
        StmtKind::Let(var, value)
        | StmtKind::SetVar(var, _, value)
        | StmtKind::PickOne(var, value)
        | StmtKind::PickSubset(var, value) => vec![(Relation::Var(*var), value)],
        StmtKind::For(spec) => vec![(Relation::Var(spec.var), &spec.domain)],
        StmtKind::Call { arguments, .. } => arguments
            .iter()
            .map(|(var, value)| (Relation::Var(*var), value))
            .collect(),
        StmtKind::Create { with, .. } => with
            .iter()
            .map(|(field, value)| (Relation::Field(*field), value))
            .collect(),
        StmtKind::SetField { fields, value, .. } => fields
            .iter()
            .map(|&field| (Relation::Field(field), value))
            .collect(),
        _ => Vec::new(),
    }
}
