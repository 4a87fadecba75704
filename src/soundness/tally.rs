//! The counts of a run over many specs.

use std::collections::BTreeMap;
use std::fmt;

use super::judge::Judgement;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Unaffected,
    ProvedWithoutLoops,
    ProvedByCoexecution,
    ProvedByInduction,
    ProvedInSequence,
    Violated,
    /// Some loop is not known to be coexecutable, and no induction succeeded; or another
    /// model was asked for.
    UnknownInSequence,
    UnknownCheck,
    Coexecutable,
    Interfering,
    UnknownLoop,
    NeverCommits,
    Contradictory,
    PossiblyVacuous,
    UnprovedHint,
}

impl Verdict {
    /// All that the default model gives.
    pub const DECIDED: [Self; 9] = [
        Self::Unaffected,
        Self::ProvedWithoutLoops,
        Self::ProvedByCoexecution,
        Self::ProvedByInduction,
        Self::Violated,
        Self::Coexecutable,
        Self::Interfering,
        Self::NeverCommits,
        Self::Contradictory,
    ];
}

#[derive(Default)]
pub struct Tally {
    specs: usize,
    /// For each verdict, the seed of each time that it was given.
    verdicts: BTreeMap<Verdict, Vec<u64>>,
    effort: Effort,
}

/// What the interpreter did.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub starts: usize,
    /// One for each start and verdict where every order and choice was tried.
    pub exhausted: usize,
    /// The same where there were too many.
    pub cut_short: usize,
}

impl Tally {
    pub fn add(&mut self, seed: u64, judgement: &Judgement) {
        self.specs += 1;
        for &verdict in &judgement.verdicts {
            self.verdicts.entry(verdict).or_default().push(seed);
        }
        self.effort.starts += judgement.effort.starts;
        self.effort.exhausted += judgement.effort.exhausted;
        self.effort.cut_short += judgement.effort.cut_short;
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.verdicts.get(&verdict).map_or(0, Vec::len)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:>9} specs", self.specs)?;
        for (verdict, seeds) in &self.verdicts {
            write!(f, "{:>9} {verdict:?}", seeds.len())?;
            if !Verdict::DECIDED.contains(verdict) && *verdict != Verdict::ProvedInSequence {
                let mut seeds = seeds.clone();
                seeds.dedup();
                write!(f, ", seeds {seeds:?}")?;
            }
            writeln!(f)?;
        }
        writeln!(f, "{:>9} starts", self.effort.starts)?;
        writeln!(f, "{:>9} exhaustive searches", self.effort.exhausted)?;
        write!(f, "{:>9} searches cut short", self.effort.cut_short)
    }
}
