//! An action without the guards that have nothing to do with a goal.
//!
//! Deleting a user may be guarded once for each table that links to users, and be checked once for
//! each too. Giving every check every guard would cost the square of the schema's size.
//!
//! To drop a `require` or a constraint, to make an `if` a `maybe`, or to let a `pick` take any
//! subset, only adds runs. So a proof without them stands, and a failure says nothing. Where a refused
//! run keeps its writes, a `require` may still refuse, and a `pick` stays.

use std::collections::BTreeSet;

use super::Goal;
use crate::model::{
    Action, Block, Failure, Formula, Model, Property, Relation, RuleId, SetExpr, Stmt, StmtId,
    StmtKind, statements,
};

/// Which guards a slice keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relevance {
    /// Those on the variables that go into the goal's fields. Many rules hold by what is written
    /// alone, whatever the fields held before.
    Writes,
    /// Also those on the fields, and on what is read from them.
    Reads,
}

/// It has every run of the action that it is cut from.
pub struct Slice {
    pub action: Action,
    /// The constraints that can still roll it back.
    pub enforced: Vec<RuleId>,
    /// How many guards and constraints are gone.
    pub dropped: usize,
}

/// `None` unless the goal is about a rule, a `restrict` or a loop's cover.
pub fn slice(
    model: &Model,
    action: &Action,
    goal: &Goal,
    enforced: &[RuleId],
    relevance: Relevance,
) -> Option<Slice> {
    let fields = |rule: RuleId| -> BTreeSet<Relation> {
        let mut reads = model.reads(None, &model.rules[rule].claim.formula);
        reads.retain(|relation| matches!(relation, Relation::Field(_) | Relation::Stale(_)));
        reads
    };
    let (wanted, whole) = match *goal {
        Goal::Violates(Property::Invariant(id) | Property::Avoids(Failure::Constraint(id))) => {
            let mut wanted = fields(id);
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
        _ => return None,
    };
    let mut kept = enforced.to_vec();
    kept.retain(|&id| {
        let read = fields(id);
        whole.is_some() || read.is_empty() || !read.is_disjoint(&wanted)
    });
    let mut slicer = Slicer::new(model, action, &wanted, whole, relevance == Relevance::Reads);
    slicer.judges_refusals = !action.atomic
        && match goal {
            Goal::Violates(Property::Invariant(_)) => true,
            Goal::Violates(Property::Avoids(Failure::Constraint(_))) => action.deferred,
            _ => false,
        };
    let mut sliced = action.clone();
    slicer.block(&mut sliced.body);
    Some(Slice {
        action: sliced,
        dropped: slicer.dropped + enforced.len() - kept.len(),
        enforced: kept,
    })
}

struct Slicer<'a> {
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

impl<'a> Slicer<'a> {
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
