//! Matching a run of an iteration against the runs that choose differently.
//!
//! A cover compares sets of results, so one side's `maybe` or `pick` may be answered by another
//! choice on the other side. Choices that are not listed here stay the same on both sides, which
//! can only make the check stricter.

use std::collections::BTreeMap;

use super::Encoder;
use super::iteration::LoopSite;
use super::reference::Ref;
use super::sets::Set;
use super::stmt::PostState;
use super::store::Store;
use super::symbols::SymbolFamily;
use crate::logic::{Prop, Var};
use crate::model::{Stmt, StmtId, StmtKind};

const MOST_ALTERNATIVES: usize = 12;

#[derive(Clone)]
pub enum Forced {
    Branch(Prop),
    Member(Ref),
}

/// One way of making an iteration's choices, for each value of `vars`.
#[derive(Clone, Default)]
struct Alternative {
    vars: Vec<Var>,
    choices: BTreeMap<StmtId, Forced>,
}

impl Encoder<'_> {
    /// Whether no other choices let iteration `key`, run from `from`, end in `wanted` once
    /// `adjust` is applied. The iteration must have been encoded once already.
    pub(super) fn no_choice_gives(
        &self,
        site: &LoopSite,
        key: &Ref,
        from: &Store,
        adjust: &dyn Fn(&Store) -> Store,
        wanted: &Store,
    ) -> Prop {
        let logic = self.logic;
        let mut alternatives = vec![Alternative::default()];
        self.extend_alternatives(&site.spec.body, &site.inside(key), &mut alternatives);
        alternatives.retain(|alternative| !alternative.choices.is_empty());
        logic.and(
            alternatives
                .into_iter()
                .map(|Alternative { vars, choices }| {
                    self.forced.replace(choices);
                    let PostState { store, completes } = self.iterate(site, key, from);
                    self.forced.take();
                    logic.forall(
                        &vars,
                        logic.implies(completes, self.differ(&adjust(&store), wanted)),
                    )
                }),
        )
    }

    /// Whether a `maybe` takes its first block.
    pub fn takes_first(&self, id: StmtId, within: &[Ref]) -> Prop {
        match self.forced.borrow().get(&id) {
            Some(Forced::Branch(taken)) => *taken,
            _ => self.flag(SymbolFamily::Choice(id), within),
        }
    }

    /// What a `pick` takes. It may be nothing, or lie outside `from`.
    pub(super) fn picked(&self, id: StmtId, within: &[Ref], from: &Set) -> Set {
        match self.forced.borrow().get(&id) {
            Some(Forced::Member(member)) => Set::of(member.clone()),
            _ => self.at_most_one(SymbolFamily::Choice(id), within, &from.origins()),
        }
    }

    /// Whether a `pick` that has been encoded takes this member.
    pub fn picks(&self, id: StmtId, within: &[Ref], member: &Ref) -> Prop {
        let offered = self.offered(SymbolFamily::Choice(id), within);
        self.chooses(SymbolFamily::Choice(id), within, &offered, member)
    }

    /// Whether a `pick` of a subset takes this member, if it is on offer.
    pub fn includes(&self, id: StmtId, within: &[Ref], member: Ref) -> Prop {
        self.flag(SymbolFamily::Choice(id), &[within, &[member]].concat())
    }

    fn extend_alternatives(
        &self,
        block: &[Stmt],
        within: &[Ref],
        alternatives: &mut Vec<Alternative>,
    ) {
        for stmt in block {
            let options: Vec<(Vec<Var>, Forced)> = match &stmt.kind {
                StmtKind::For(_) => continue,
                StmtKind::Maybe(..) => [Prop::TRUE, Prop::FALSE]
                    .map(|taken| (Vec::new(), Forced::Branch(taken)))
                    .into(),
                StmtKind::PickOne(..) => {
                    let offered = self.offered(SymbolFamily::Choice(stmt.id), within);
                    let members = offered.iter().map(|origin| self.arbitrary(origin));
                    members
                        .map(|(vars, member)| (vars, Forced::Member(member)))
                        .collect()
                }
                _ => Vec::new(),
            };
            if (1..=MOST_ALTERNATIVES).contains(&(alternatives.len() * options.len())) {
                let pairs = alternatives
                    .iter()
                    .flat_map(|so_far| options.iter().map(move |option| (so_far, option)));
                let extended = pairs.map(|(so_far, (vars, choice))| {
                    let mut alternative = so_far.clone();
                    alternative.vars.extend(vars);
                    alternative.choices.insert(stmt.id, choice.clone());
                    alternative
                });
                *alternatives = extended.collect();
            }
            for inner in stmt.blocks() {
                self.extend_alternatives(inner, within, alternatives);
            }
        }
    }
}
