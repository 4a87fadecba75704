//! Runs both versions of an action, and looks for a run that the other version can't match.

use super::partition::Version;
use super::shape::{Cell, Label, Shape, differing, renaming};
use super::trace::{Element, common_length, equivalence, side_by_side, trace};
use crate::evidence::{Bounded, Replayed};
use crate::explain::{Labels, Names};
use crate::findings::{Divergence, Ending, Traces, VersionRun};
use crate::interpreter::{Atom, Budget, Fact, Outcome, Run, Search, Start};
use crate::model::{Action, Failure, Model, Property};

pub const VERSIONS: [&str; 2] = ["old", "new"];
const BUDGET: Budget = Budget::steps(200_000);
/// Runs with events cost more than runs without.
pub const TRACED_BUDGET: Budget = Budget::steps(10_000);

/// The old and the new version of one action.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub versions: [Version<'a>; 2],
    pub actions: [&'a Action; 2],
}

/// A run of one version that no run of the other matches, beside the nearest that it has.
pub struct Difference<'a> {
    pub runs: [Replayed<'a, Run>; 2],
    /// The unaffected types whose rows differ.
    pub reaches: Vec<String>,
    pub divergence: Divergence,
    pub traces: Option<Traces>,
}

/// The version and the index of a run for which `matches`, given old's and new's, finds no partner.
/// A version that `is_cut_off` has further runs, which might be one.
fn unmatched(
    counts: [usize; 2],
    is_cut_off: [bool; 2],
    matches: impl Fn([usize; 2]) -> Search<()>,
) -> Search<(usize, usize)> {
    let mut is_sure = is_cut_off == [false; 2];
    for side in [0, 1] {
        'runs: for own in 0..counts[side] {
            let mut is_alone = !is_cut_off[1 - side];
            for other in 0..counts[1 - side] {
                match matches(ordered(side, own, other)) {
                    Search::Found(()) => continue 'runs,
                    Search::GaveUp => is_alone = false,
                    Search::Absent => {}
                }
            }
            if is_alone {
                return Search::Found((side, own));
            }
            is_sure = false;
        }
    }
    if is_sure {
        Search::Absent
    } else {
        Search::GaveUp
    }
}

/// Whether two runs commit the same unaffected part, or neither commits.
fn end_alike(ends: [&Option<Shape>; 2]) -> Search<()> {
    match ends {
        [Some(old), Some(new)] => answer(renaming(old, new)),
        [None, None] => Search::Found(()),
        _ => Search::Absent,
    }
}

/// Old's and new's, given that `own` belongs to `side`.
pub fn ordered<T>(side: usize, own: T, other: T) -> [T; 2] {
    if side == 0 {
        [own, other]
    } else {
        [other, own]
    }
}

fn answer<T>(search: Search<T>) -> Search<()> {
    match search {
        Search::Found(_) => Search::Found(()),
        Search::Absent => Search::Absent,
        Search::GaveUp => Search::GaveUp,
    }
}

/// How two versions' traces compare, over all of their runs.
pub enum Tracing<'a> {
    Equivalent(Option<Traces>),
    /// The affected side answers the same calls differently.
    Observed(Box<Difference<'a>>),
    /// They differ only because the callers do, or they were not all compared.
    Inconclusive(Option<Traces>),
}

impl<'a> Pair<'a> {
    pub fn sides(self) -> [(&'a Model, &'a Action); 2] {
        [0, 1].map(|i| (self.versions[i].model, self.actions[i]))
    }

    /// For versions that read nothing of their start.
    pub fn bounded_by_runs(self) -> Option<Bounded> {
        Bounded::by_runs(self.sides(), BUDGET, |runs| {
            let ends = [0, 1].map(|i| self.end(i, runs[i]));
            end_alike(ends.each_ref()) == Search::Found(())
        })
    }

    /// For each version, one run for each way in which it can end.
    pub fn runs_by_end(self, starts: &[Start; 2]) -> Option<[Vec<Replayed<'a, Run>>; 2]> {
        let runs = |i: usize| {
            Replayed::runs_by_end(self.versions[i].model, self.actions[i], &starts[i], BUDGET)
        };
        Some([runs(0)?, runs(1)?])
    }

    /// Compares the unaffected parts in which the versions can end.
    pub fn compare_stores(self, starts: &[Start; 2]) -> Search<Difference<'a>> {
        let Some(runs) = self.runs_by_end(starts) else {
            return Search::GaveUp;
        };
        let ends = [0, 1].map(|i| Vec::from_iter(runs[i].iter().map(|run| self.end(i, run))));
        let matches = |[old, new]: [usize; 2]| end_alike([&ends[0][old], &ends[1][new]]);
        let (side, own) = match unmatched(runs.each_ref().map(Vec::len), [false; 2], matches) {
            Search::Found(found) => found,
            Search::Absent => return Search::Absent,
            Search::GaveUp => return Search::GaveUp,
        };
        let distance = |other: &usize| match (&ends[side][own], &ends[1 - side][*other]) {
            (Some(a), Some(b)) => a.symmetric_difference(b).count(),
            _ => usize::MAX,
        };
        let nearest = (0..runs[1 - side].len()).min_by_key(distance);
        let [old, new] = ordered(side, own, nearest.unwrap_or_default());
        Search::Found(self.difference([&runs[0][old], &runs[1][new]]))
    }

    pub fn compare_traces(self, starts: &[Start; 2]) -> Tracing<'a> {
        let Self { versions, actions } = self;
        let runs = |i: usize| {
            Replayed::every_run(versions[i].model, actions[i], &starts[i], TRACED_BUDGET)
        };
        let [Some(old), Some(new)] = [0, 1].map(runs) else {
            return Tracing::Inconclusive(None);
        };
        let (runs, is_cut_off) = ([old.0, new.0], [old.1, new.1]);
        let all = [0, 1].map(|i| {
            Vec::from_iter(
                runs[i]
                    .iter()
                    .map(|run| trace(versions[i], actions[i], run)),
            )
        });
        let traces = |at: [usize; 2]| -> [&[Element]; 2] { [&all[0][at[0]], &all[1][at[1]]] };
        let chosen = |at: [usize; 2]| [&runs[0][at[0]], &runs[1][at[1]]];
        let shown = |at| {
            side_by_side(
                versions,
                traces(at),
                &mut self.names(chosen(at).map(|run| &**run)),
            )
        };
        let matches = |at| answer(equivalence(versions, traces(at)));
        match unmatched(runs.each_ref().map(Vec::len), is_cut_off, matches) {
            Search::GaveUp => Tracing::Inconclusive(None),
            Search::Absent => {
                let mut pairs = (0..runs[1].len()).map(|new| [0, new]);
                let first = pairs.find(|&at| matches(at) == Search::Found(()));
                Tracing::Equivalent(first.and_then(shown))
            }
            Search::Found((side, own)) => {
                let pairs = (0..runs[1 - side].len()).map(|other| ordered(side, own, other));
                let nearest = pairs.map(|at| (common_length(versions, traces(at)), at));
                let (common, at) = nearest.max().unwrap_or_default();
                let is_answer = |trace: &[Element]| trace.get(common).is_some_and(|e| e.outward);
                let commits = runs[side][own].outcome == Outcome::Committed;
                if !commits || !traces(at).into_iter().all(is_answer) {
                    return Tracing::Inconclusive(shown(at));
                }
                let mut difference = self.difference(chosen(at));
                let parting = format!("the traces first differ at element {}", common + 1);
                difference.divergence.differences.insert(0, parting);
                Tracing::Observed(Box::new(difference))
            }
        }
    }

    /// The unaffected part that the run commits, if it does.
    fn end(self, side: usize, run: &Run) -> Option<Shape> {
        let version = self.versions[side];
        (run.outcome == Outcome::Committed)
            .then(|| version.unaffected(&run.end, &|atom| version.term(atom)))
    }

    /// Names under which a value reads the same in both versions.
    pub fn names(self, runs: [&Run; 2]) -> [Names<'a>; 2] {
        let held = |run: &Run| {
            let stored = run.start.store.iter().filter_map(|fact| match fact {
                Fact::Field(_, _, held) => Some(held),
                _ => None,
            });
            let atoms = stored.chain(run.start.arguments.iter().flatten());
            let numbers = atoms.filter_map(|atom| match atom {
                Atom::Value(number) => Some(number + 1),
                _ => None,
            });
            numbers.max()
        };
        let count = runs.into_iter().filter_map(held).max().unwrap_or(0);
        [0, 1].map(|i| {
            let values = (1..=count).map(|n| format!("value#{n}")).collect();
            Names::new(self.versions[i].model, self.actions[i], &runs[i].start)
                .labelled(Labels::new(Default::default(), values))
        })
    }

    /// How a run ends, as a clause.
    pub fn ending(self, side: usize, run: &Run) -> String {
        let name = |failure: &Failure| {
            let property = Property::Avoids(failure.clone());
            let model = self.versions[side].model;
            format!("`{}`", model.property_name(self.actions[side], &property))
        };
        let verb = match &run.outcome {
            Outcome::Committed => "commits".to_owned(),
            Outcome::Refused => "refuses".to_owned(),
            Outcome::Failed(all) => {
                format!("fails {}", Vec::from_iter(all.iter().map(name)).join(", "))
            }
        };
        format!("the {} version {verb}", VERSIONS[side])
    }

    fn difference(self, replayed: [&Replayed<'a, Run>; 2]) -> Difference<'a> {
        let runs = replayed.map(|run| &**run);
        let mut names = self.names(runs);
        let [a, b] = [0, 1].map(|i| trace(self.versions[i], self.actions[i], runs[i]));
        let traces = side_by_side(self.versions, [&a, &b], &mut names);
        let [old, new] = [0, 1].map(|i| VersionRun {
            arguments: names[i].arguments(&runs[i].start),
            before: names[i].rows(&runs[i].start.store),
            after: names[i].rows(&runs[i].end),
            outcome: match runs[i].outcome {
                Outcome::Committed => Ending::Commits,
                Outcome::Refused => Ending::Refused,
                Outcome::Failed(_) => Ending::Fails,
            },
        });
        // What does not commit is rolled back.
        let [a, b] = [0, 1].map(|i| {
            let version = self.versions[i];
            let start = || version.unaffected(&runs[i].start.store, &|atom| version.term(atom));
            self.end(i, runs[i]).unwrap_or_else(start)
        });
        let (reaches, mut differences) = match renaming(&a, &b) {
            Search::Absent => store_differences([&a, &b]),
            Search::Found(_) | Search::GaveUp => Default::default(),
        };
        if (old.outcome == Ending::Commits) != (new.outcome == Ending::Commits) {
            differences = vec![[0, 1].map(|i| self.ending(i, runs[i])).join(", but ")];
        }
        let divergence = Divergence {
            old,
            new,
            differences,
        };
        Difference {
            runs: replayed.map(Replayed::clone),
            reaches,
            divergence,
            traces,
        }
    }
}

/// The types whose rows differ between two unaffected parts, and how, in words.
pub fn store_differences(shapes: [&Shape; 2]) -> (Vec<String>, Vec<String>) {
    let labels = differing(shapes);
    let (mut types, mut words) = (Vec::new(), Vec::new());
    for label in &labels {
        let Label::Stored(entity, cell) = label else {
            continue;
        };
        types.push(entity.clone());
        let [old, new] = shapes.map(|shape| shape.iter().filter(|t| t.label == *label).count());
        let rows = if old == 1 { "row" } else { "rows" };
        words.push(match cell {
            None if old == new => format!("the versions leave different `{entity}` rows"),
            None => {
                format!("the old version leaves {old} `{entity}` {rows}, and the new one {new}")
            }
            Some(_) if labels.contains(&Label::Stored(entity.clone(), None)) => continue,
            Some(Cell { field, is_stale }) => {
                let what = if *is_stale { "stale keys" } else { "contents" };
                format!("the versions leave different {what} in `{entity}.{field}`")
            }
        });
    }
    types.dedup();
    (types, words)
}
