//! Delta covers, and the plans that they license.

use std::collections::BTreeSet;
use std::ptr;

use super::{Proof, Rules};
use crate::encode::{Goal, LoopModel, LoopModels};
use crate::model::{Action, StmtId};

/// Each of these loops is coexecutable.
pub struct Cover<'a> {
    action: &'a Action,
    loops: BTreeSet<StmtId>,
    assumed: Rules,
}

impl<'a> Cover<'a> {
    /// `None` unless these are cover checks of one action, with one for each loop that any assumes.
    pub fn new(proofs: &[Proof<'a>]) -> Option<Self> {
        let action = proofs.first()?.statement().action;
        let statements = || proofs.iter().map(Proof::statement);
        let loops = statements().map(|each| match each.goal {
            Goal::Interferes(id) if ptr::eq(each.action, action) && each.nest.contains(&id) => {
                Some(id)
            }
            _ => None,
        });
        let loops: BTreeSet<StmtId> = loops.collect::<Option<_>>()?;
        let assumed = proofs.iter().flat_map(Proof::assumed).copied().collect();
        (statements().all(|each| each.nest.is_subset(&loops))).then_some(Self {
            action,
            loops,
            assumed,
        })
    }

    /// For other evidence in this folder.
    pub(super) fn granted(action: &'a Action, loops: BTreeSet<StmtId>, assumed: Rules) -> Self {
        Self {
            action,
            loops,
            assumed,
        }
    }

    pub(super) fn loops(&self) -> &BTreeSet<StmtId> {
        &self.loops
    }
}

/// How a proof models an action's loops. It loses no run: it can't unroll a loop, and coexecutes
/// one only with its [`Cover`].
#[derive(Clone)]
pub struct ProofPlan<'a> {
    action: &'a Action,
    models: LoopModels,
    /// By its covers.
    assumed: Rules,
}

impl<'a> ProofPlan<'a> {
    /// Whatever a loop can write is arbitrary.
    pub fn havoc(action: &'a Action) -> Self {
        let (models, assumed) = Default::default();
        Self {
            action,
            models,
            assumed,
        }
    }

    pub fn sequential(action: &'a Action) -> Self {
        let mut plan = Self::havoc(action);
        for (stmt, _) in action.loops() {
            plan.models.set(stmt.id, LoopModel::Sequence);
        }
        plan
    }

    /// For an action that is a copy of one version's body, and then of the other's.
    pub fn of_product(product: &'a Action, versions: [&ProofPlan; 2]) -> Self {
        let mut plan = Self::havoc(product);
        let originals = versions.into_iter().flat_map(|version| {
            let loops = version.action.loops().into_iter();
            loops.map(move |(stmt, each)| (&each.name, version.models.get(stmt.id)))
        });
        for ((stmt, copy), (name, model)) in product.loops().into_iter().zip(originals) {
            if copy.name == *name && *model == LoopModel::Coexecute {
                plan.models.set(stmt.id, LoopModel::Coexecute);
            }
        }
        plan
    }

    pub fn coexecute(&mut self, cover: &Cover) {
        if ptr::eq(cover.action, self.action) {
            self.assumed.extend(&cover.assumed);
            for &id in &cover.loops {
                self.models.set(id, LoopModel::Coexecute);
            }
        }
    }

    pub fn coexecutes(&self, id: StmtId) -> bool {
        self.models.coexecutes(id)
    }

    pub(super) fn action(&self) -> &'a Action {
        self.action
    }

    pub(super) fn assumed(&self) -> &Rules {
        &self.assumed
    }

    /// It says nothing of another action's loops.
    pub fn loop_models(&self, action: &Action) -> LoopModels {
        match ptr::eq(action, self.action) {
            true => self.models.clone(),
            false => LoopModels::default(),
        }
    }
}
