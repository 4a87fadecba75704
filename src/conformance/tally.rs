//! What a run found, over all its applications.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

const COMMONEST_GAPS: usize = 25;
const EXAMPLE_SEEDS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaultKind {
    Generator,
    Import,
    Spec,
    Misfit,
    MissingAction,
    NoSuchEnd,
    NoSuchFailure,
}

/// Of requests. Each is counted in exactly one of the fields from `skipped` on.
#[derive(Default)]
pub struct Counts {
    pub requests: u64,
    pub wrote: u64,
    /// Not among the requests.
    pub dropped: u64,
    pub skipped: u64,
    pub partial: u64,
    pub idle: u64,
    pub matched: u64,
    pub out_of_budget: u64,
    pub faulty: u64,
}

/// Of one application.
#[derive(Default)]
pub struct Findings {
    pub counts: Counts,
    pub gaps: BTreeSet<String>,
    pub faults: Vec<(FaultKind, String)>,
    /// The requests that are out of budget.
    pub undecided: Vec<String>,
}

#[derive(Default)]
pub struct Tally {
    pub applications: u64,
    counts: Counts,
    partial: u64,
    gaps: BTreeMap<String, BTreeSet<u64>>,
    out_of_budget: BTreeSet<u64>,
    faults: BTreeMap<FaultKind, BTreeSet<u64>>,
}

impl Tally {
    pub fn add(&mut self, seed: u64, findings: Findings) {
        let (sum, counts) = (&mut self.counts, findings.counts);
        sum.requests += counts.requests;
        sum.wrote += counts.wrote;
        sum.dropped += counts.dropped;
        sum.skipped += counts.skipped;
        sum.partial += counts.partial;
        sum.idle += counts.idle;
        sum.matched += counts.matched;
        sum.out_of_budget += counts.out_of_budget;
        sum.faulty += counts.faulty;
        self.applications += 1;
        self.partial += u64::from(!findings.gaps.is_empty());
        (self.out_of_budget).extend((counts.out_of_budget > 0).then_some(seed));
        for gap in findings.gaps {
            self.gaps.entry(gap).or_default().insert(seed);
        }
        for (kind, _) in findings.faults {
            self.faults.entry(kind).or_default().insert(seed);
        }
    }

    /// Why the run fails, if it does.
    pub fn shortcomings(&self) -> Vec<&'static str> {
        let counts = &self.counts;
        let undecided = counts.skipped + counts.out_of_budget;
        let reasons = [
            (!self.faults.is_empty(), "there are faults"),
            (
                self.partial * 10 > self.applications,
                "over 10% of the applications are partial",
            ),
            // Rules that no store keeps, or runs too many to search, would pass anything.
            (
                undecided * 2 > counts.requests,
                "most requests are skipped or out of budget",
            ),
        ];
        let reasons = reasons.into_iter();
        reasons
            .filter_map(|(holds, reason)| holds.then_some(reason))
            .collect()
    }
}

impl Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let counts = &self.counts;
        let faulty: BTreeSet<_> = self.faults.values().flatten().collect();
        for (count, what) in [
            (self.applications, "applications"),
            (self.partial, "  partial"),
            (faulty.len() as u64, "  with a fault"),
            (counts.requests, "requests"),
            (counts.wrote, "  wrote"),
            (counts.matched, "  matched by a run"),
            (counts.idle, "  changed nothing that the spec has"),
            (counts.partial, "  of a partial action"),
            (counts.skipped, "  skipped, as the store breaks a rule"),
            (counts.out_of_budget, "  out of budget"),
            (counts.faulty, "  faults"),
            (
                counts.dropped,
                "requests dropped for endless callbacks or an error of the storage",
            ),
        ] {
            writeln!(out, "{count:8} {what}")?;
        }
        let mut gaps: Vec<_> = self.gaps.iter().collect();
        gaps.sort_by_key(|(_, seeds)| Reverse(seeds.len()));
        for (gap, seeds) in gaps.into_iter().take(COMMONEST_GAPS) {
            writeln!(
                out,
                "gap in {}: {gap} (seeds {})",
                seeds.len(),
                list(seeds, 3)
            )?;
        }
        if !self.out_of_budget.is_empty() {
            let seeds = list(&self.out_of_budget, EXAMPLE_SEEDS);
            writeln!(out, "out of budget: seeds {seeds}")?;
        }
        for (kind, seeds) in &self.faults {
            writeln!(out, "{kind}: seeds {}", list(seeds, usize::MAX))?;
        }
        Ok(())
    }
}

fn list(seeds: &BTreeSet<u64>, most: usize) -> String {
    let mut shown: Vec<String> = seeds.iter().take(most).map(u64::to_string).collect();
    shown.extend((seeds.len() > most).then(|| "…".to_owned()));
    shown.join(" ")
}

impl Display for FaultKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Generator => "the application did not run",
            Self::Import => "the import failed",
            Self::Spec => "the spec has errors",
            Self::Misfit => "the spec can't hold the real store",
            Self::MissingAction => "an action that writes is missing",
            Self::NoSuchEnd => "no run ends as the request did",
            Self::NoSuchFailure => "no run fails as the request did",
        })
    }
}
