//! Two versions of an action that no run tells apart.
//!
//! What the versions must agree on is the caller's question. That they do is settled here.

use std::collections::BTreeSet;

use super::{Proof, Replayed};
use crate::encode::{self, Goal};
use crate::findings::ShownBy;
use crate::interpreter::{Budget, Run, Start};
use crate::model::{Action, Model, Relation};

/// Each run of one version has a run of the other that agrees with it, from stores of every size.
pub struct Bounded(ShownBy);

impl Bounded {
    /// From a proof about the versions' product, whose encoding must have just their runs.
    pub fn by_proof(proof: &Proof) -> Option<Self> {
        let about = proof.statement();
        let coexecutes = |id| proof.coexecutes(id);
        let is_exact = encode::inexactness(about.model, about.action, coexecutes).is_none();
        (is_exact && matches!(about.goal, Goal::VersionsDiffer(_))).then_some(Self(ShownBy::Proof))
    }

    /// For versions that read nothing of their start: from all their runs on the empty store.
    pub fn by_runs(
        versions: [(&Model, &Action); 2],
        budget: Budget,
        agree: impl Fn([&Run; 2]) -> bool,
    ) -> Option<Self> {
        let [old, new] = versions.map(|(model, action)| {
            (action.atomic && model.is_closed(action))
                .then(|| Replayed::runs_by_end(model, action, &Start::default(), budget))?
        });
        let (old, new) = (old?, new?);
        let all_matched = old.iter().all(|a| new.iter().any(|b| agree([a, b])))
            && new.iter().all(|b| old.iter().any(|a| agree([a, b])));
        all_matched.then_some(Self(ShownBy::Stores))
    }

    /// For versions that are the same code, and touch nothing in which their stores can differ.
    pub fn unchanged(
        versions: [(&Model, &Action); 2],
        can_differ: &[BTreeSet<Relation>; 2],
    ) -> Option<Self> {
        let [old, new] = versions.map(|(model, action)| model.behaviour(action));
        let is_apart = |side: usize| [&old, &new][side].touches.is_disjoint(&can_differ[side]);
        let is_whole = versions.iter().all(|(_, action)| !action.is_partial());
        (is_whole && old.code == new.code && is_apart(0) && is_apart(1))
            .then_some(Self(ShownBy::Unchanged))
    }

    /// Says that the runs which were compared also have equivalent traces.
    pub fn with_traces(self) -> Self {
        match self.0 {
            ShownBy::Stores => Self(ShownBy::Traces),
            _ => self,
        }
    }

    pub(super) fn shown_by(&self) -> ShownBy {
        self.0
    }
}
