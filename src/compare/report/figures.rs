//! Speed-ups, and the summary of a comparison.

use serde::Serialize;

use crate::findings::{Answer, ComparedCheck, Measurement};

/// A check that needs no query takes no time, so shorter times count as this long.
pub const SHORTEST_SECONDS: f64 = 0.001;

/// The sequential model's time over coexecution's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SpeedUp {
    pub factor: f64,
    pub bound: Bound,
}

/// A model that gave no verdict would need longer than it took.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    Exact,
    Lower,
    Upper,
}

impl SpeedUp {
    pub fn of(row: &ComparedCheck) -> Option<Self> {
        Self::over(row, row.coexecution.effort.seconds)
    }

    fn without_cover(row: &ComparedCheck) -> Option<Self> {
        Self::over(row, row.coexecution.effort.seconds - row.cover.seconds)
    }

    fn over(row: &ComparedCheck, seconds: f64) -> Option<Self> {
        let bound = match (row.coexecution.is_decided(), row.sequential.is_decided()) {
            _ if row.interfering => return None,
            (false, false) => return None,
            (true, true) => Bound::Exact,
            (true, false) => Bound::Lower,
            (false, true) => Bound::Upper,
        };
        let sequential = row.sequential.effort.seconds.max(SHORTEST_SECONDS);
        let factor = sequential / seconds.max(SHORTEST_SECONDS);
        Some(Self { factor, bound })
    }
}

#[derive(Debug, Serialize)]
pub struct Figures {
    /// The rows with no interfering loop, which the speed-ups are about.
    pub applicable: Group,
    pub interfering: Group,
    pub with_cover: Gains,
    pub without_cover: Gains,
    pub unroll: Vec<Unrolling>,
    pub contradictions: usize,
}

/// What each model says about some rows.
#[derive(Debug, Serialize)]
pub struct Group {
    pub rows: usize,
    pub coexecution: Totals,
    pub sequential: Totals,
    pub auto: Totals,
}

#[derive(Debug, Default, Serialize)]
pub struct Totals {
    pub proved: usize,
    pub violated: usize,
    pub unknown: usize,
    pub timed_out: usize,
    pub seconds: f64,
    pub resources: u64,
}

#[derive(Debug, Serialize)]
pub struct Gains {
    pub median: Option<SpeedUp>,
    pub at_least_10: Share,
    pub at_least_10000: Share,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Share {
    pub rows: usize,
    /// Whether a longer time limit could add rows.
    pub is_lower_bound: bool,
}

#[derive(Debug, Serialize)]
pub struct Unrolling {
    pub k: usize,
    #[serde(flatten)]
    pub totals: Totals,
}

impl Figures {
    pub fn of(rows: &[ComparedCheck]) -> Self {
        let group = |interfering: bool| {
            let rows = || rows.iter().filter(|row| row.interfering == interfering);
            Group {
                rows: rows().count(),
                coexecution: Totals::of(rows().map(|row| &row.coexecution)),
                sequential: Totals::of(rows().map(|row| &row.sequential)),
                auto: Totals::of(rows().map(|row| &row.auto)),
            }
        };
        let unroll = (0..largest_unrolling(rows)).map(|index| Unrolling {
            k: index + 1,
            totals: Totals::of(rows.iter().filter_map(|row| row.unroll.get(index))),
        });
        Self {
            applicable: group(false),
            interfering: group(true),
            with_cover: Gains::of(rows.iter().filter_map(SpeedUp::of).collect()),
            without_cover: Gains::of(rows.iter().filter_map(SpeedUp::without_cover).collect()),
            unroll: unroll.collect(),
            contradictions: rows.iter().flat_map(|row| &row.contradiction).count(),
        }
    }
}

pub fn largest_unrolling(rows: &[ComparedCheck]) -> usize {
    rows.iter().map(|row| row.unroll.len()).max().unwrap_or(0)
}

impl Totals {
    fn of<'a>(runs: impl Iterator<Item = &'a Measurement>) -> Self {
        let mut total = Self::default();
        for run in runs {
            match run.verdict {
                Answer::Proved => total.proved += 1,
                Answer::Violated => total.violated += 1,
                Answer::Unknown => total.unknown += 1,
            }
            total.timed_out += usize::from(run.timed_out);
            total.seconds += run.effort.seconds;
            total.resources += run.effort.resources;
        }
        total
    }
}

impl Gains {
    fn of(all: Vec<SpeedUp>) -> Self {
        let share = |least: f64| Share {
            rows: (all.iter())
                .filter(|each| each.factor >= least && each.bound != Bound::Upper)
                .count(),
            is_lower_bound: (all.iter())
                .any(|each| each.factor < least && each.bound == Bound::Lower),
        };
        // The true median lies between those of the least and the most that each row could be.
        let median_with = |open: Bound, extreme: f64| {
            let factor = |each: &SpeedUp| {
                if each.bound == open {
                    extreme
                } else {
                    each.factor
                }
            };
            median(all.iter().map(factor).collect())
        };
        let ends = median_with(Bound::Upper, 0.0).zip(median_with(Bound::Lower, f64::INFINITY));
        Self {
            median: ends.map(|(least, most)| {
                let (factor, bound) = match least < most {
                    false => (least, Bound::Exact),
                    true if least == 0.0 && most.is_finite() => (most, Bound::Upper),
                    true => (least, Bound::Lower),
                };
                SpeedUp { factor, bound }
            }),
            at_least_10: share(10.0),
            at_least_10000: share(10_000.0),
        }
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let lower = values.get(values.len().checked_sub(1)? / 2)?;
    Some(lower.midpoint(values[values.len() / 2]))
}
