//! Trying out subsets of the guessed invariants on stores of one small size.
//!
//! Nothing here proves anything: it finds out cheaply what is worth proving.

use std::collections::{BTreeMap, BTreeSet};

use crate::encode::{Encoder, Phase, Plan};
use crate::logic::{Grounding, Interpretation, Predicate, Prop};
use crate::model::StmtId;
use crate::verify::query::{Halt, Inquiry};

/// A loop, and a position among the invariants guessed for it.
pub type Guess = (StmtId, usize);
pub type Guesses = BTreeSet<Guess>;

pub struct Trial<'t, 'a> {
    inquiry: &'t Inquiry<'a>,
    encoder: &'t Encoder<'t>,
    grounding: Grounding<'t>,
    /// For each guess, whether it fails on entry or after a step.
    lapses: BTreeMap<Guess, Prop>,
    effort: u64,
}

pub fn all_guesses(pool: &Plan) -> Guesses {
    let each = pool
        .invariants()
        .flat_map(|(id, all)| (0..all.len()).map(move |index| (id, index)));
    each.collect()
}

impl<'t, 'a> Trial<'t, 'a> {
    /// `encoder` must follow `pool`, made tentative.
    pub fn new(
        inquiry: &'t Inquiry<'a>,
        encoder: &'t Encoder<'t>,
        pool: &Plan,
        size: u32,
        effort: u64,
    ) -> Result<Self, Halt> {
        let mut lapses = BTreeMap::new();
        for (id, claims) in pool.invariants() {
            let phases = [Phase::Entry, Phase::Step].into_iter();
            let checkpoints: Vec<_> = phases
                .flat_map(|phase| encoder.checkpoints(id, phase, claims))
                .collect();
            let each = encoder
                .lapses(&checkpoints, claims.len())?
                .into_iter()
                .enumerate();
            lapses.extend(each.map(|(index, lapse)| ((id, index), lapse)));
        }
        let grounding = inquiry.ground(encoder, size)?;
        Ok(Self {
            inquiry,
            encoder,
            grounding,
            lapses,
            effort,
        })
    }

    /// A model in which `assumed` hold between iterations, and yet `goal` holds or one of them
    /// lapses. It waives as few of the other guesses as it can, if `frugal`.
    pub fn failure(
        &mut self,
        goal: Prop,
        assumed: &Guesses,
        frugal: bool,
    ) -> Result<Option<Interpretation<'t>>, Halt> {
        let logic = self.encoder.logic;
        let fails = logic.or(assumed.iter().map(|guess| self.lapses[guess]).chain([goal]));
        let kept = assumed
            .iter()
            .map(|&(id, index)| logic.not(self.encoder.waived(id, index)));
        let question = logic.and(kept.chain([fails]));
        let fewest: Vec<Vec<Predicate>> =
            frugal.then(|| self.encoder.waivers()).into_iter().collect();
        let (inquiry, effort) = (self.inquiry, self.effort);
        self.grounding.supposing(question, |grounding| {
            let values = inquiry.satisfy("trial", grounding, &fewest, effort)?;
            Ok(values.map(|values| grounding.interpretation(&values)))
        })?
    }

    pub fn lapses_in(&self, model: &Interpretation, guess: Guess) -> bool {
        model.holds(self.lapses[&guess], &[])
    }

    pub fn is_waived_in(&self, model: &Interpretation, (id, index): Guess) -> bool {
        model.holds(self.encoder.waived(id, index), &[])
    }
}
