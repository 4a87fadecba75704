//! Makes one condition of the conjuncts that many steps' guards have in common, so that it gets a
//! name and is written once.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::step::Step;
use crate::import::trace::{Op, Sort, Term, Trace};

/// With fewer conjuncts in all, nested `if`s read better.
const MANY: usize = 400;
/// A guard of so many stays as it is.
const SHORT: usize = 3;

pub fn factor(trace: &mut Trace, steps: &mut [Step]) {
    let mut counts: FxHashMap<Term, usize> = FxHashMap::default();
    for &conjunct in steps.iter().flat_map(|step| &step.guard) {
        *counts.entry(conjunct).or_default() += 1;
    }
    if counts.values().sum::<usize>() < MANY {
        return;
    }
    let guards = steps.iter_mut().map(|step| &mut step.guard);
    let mut guards: Vec<_> = guards.filter(|it| it.len() > SHORT).collect();
    // The commonest first, so that beginnings are shared.
    for guard in &mut guards {
        guard.sort_by_key(|&it| (Reverse(counts[&it]), it));
    }
    let mut sharers: FxHashMap<Vec<Term>, usize> = FxHashMap::default();
    for guard in &guards {
        for length in 1..=guard.len() {
            *sharers.entry(guard[..length].to_vec()).or_default() += 1;
        }
    }
    for guard in guards {
        let sharing = |length: usize| guard.get(..length).map_or(0, |it| sharers[it]);
        let mut parts = Vec::new();
        for (at, &conjunct) in guard.iter().enumerate() {
            parts.push(conjunct);
            let is_fork = sharing(at + 1) > sharing(at + 2).max(1);
            if is_fork && parts.len() > 1 {
                parts.sort();
                parts = vec![trace.node(Op::And, Sort::Bool, &parts)];
            }
        }
        *guard = parts;
    }
}
