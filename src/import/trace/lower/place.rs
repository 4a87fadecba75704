//! Decides which terms get a variable, and where.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::loosen::{ingredients, is_unknown};
use super::step::{Step, StepKind};
use crate::import::trace::{Effects, Op, Read, Sort, Term, Trace};

/// A term of this size is written out wherever it is used.
const SMALL: usize = 5;
/// A term of this size gets a name even if it is used once.
const LARGE: usize = 40;

/// The `if`s and loops round a statement, as a node of a tree. The root is 0.
pub type Nesting = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Level {
    If(Term),
    /// The loop that this step begins.
    Loop(usize),
}

#[derive(Default)]
pub struct Placed {
    levels: IndexSet<(Nesting, Level), FxBuildHasher>,
    /// For each step.
    pub nestings: Vec<Nesting>,
    /// The terms to work out just before a step, in order.
    pub bindings: FxHashMap<usize, Vec<(Nesting, Term)>>,
    /// The last moment at which each of those is needed.
    lasts: FxHashMap<Term, u32>,
}

#[derive(Clone, Copy)]
struct Need {
    first: usize,
    /// The last moment at which it is needed.
    last: u32,
    nesting: Nesting,
    count: usize,
}

impl Placed {
    fn within(&mut self, outer: Nesting, level: Level) -> Nesting {
        self.levels.insert_full((outer, level)).0 + 1
    }

    /// The outermost first.
    pub fn levels(&self, nesting: Nesting) -> Vec<(Nesting, Level)> {
        let mut levels = Vec::new();
        let mut at = nesting;
        while at > 0 {
            levels.push(self.levels[at - 1]);
            at = self.levels[at - 1].0;
        }
        levels.reverse();
        levels
    }

    pub fn outlives(&self, term: Term, moment: u32) -> bool {
        self.lasts.get(&term).is_some_and(|&last| last > moment)
    }

    fn common(&self, mut a: Nesting, mut b: Nesting) -> Nesting {
        while a != b {
            let deeper = if a > b { &mut a } else { &mut b };
            *deeper = self.levels[*deeper - 1].0;
        }
        a
    }
}

struct Placer<'a> {
    trace: &'a Trace,
    steps: &'a [Step],
    placed: Placed,
    /// The position at which the loop that a step begins ends.
    ends: FxHashMap<usize, u32>,
    needs: BTreeMap<Term, Need>,
    sizes: FxHashMap<Term, usize>,
}

pub fn place(trace: &Trace, steps: &[Step]) -> Placed {
    let mut placer = Placer {
        trace,
        steps,
        placed: Placed::default(),
        ends: FxHashMap::default(),
        needs: BTreeMap::new(),
        sizes: FxHashMap::default(),
    };
    placer.survey();
    // A term is younger than its parts, so each has all its needs by the time its turn comes.
    while let Some((term, need)) = placer.needs.pop_last() {
        let need = placer.bind(term, need).unwrap_or(need);
        for part in ingredients(trace, term) {
            placer.need(part, need);
        }
    }
    let mut placed = placer.placed;
    let mut bindings = std::mem::take(&mut placed.bindings);
    for terms in bindings.values_mut() {
        terms.sort_by_cached_key(|&(nesting, term)| (placed.levels(nesting).len(), term));
    }
    placed.bindings = bindings;
    placed
}

impl Placer<'_> {
    fn survey(&mut self) {
        let mut open: Vec<(usize, Nesting)> = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            let before = self.placed.nestings.last().copied().unwrap_or(0);
            let mut nesting = open.last().map_or(0, |it| it.1);
            let need = |nesting, count| Need {
                first: index,
                last: step.position,
                nesting,
                count,
            };
            for &literal in &step.guard {
                let inner = self.placed.within(nesting, Level::If(literal));
                let is_repeated = self.placed.common(before, inner) == inner;
                self.need(literal, need(nesting, usize::from(!is_repeated)));
                nesting = inner;
            }
            for operand in step.operands() {
                self.need(operand, need(nesting, 1));
            }
            self.placed.nestings.push(nesting);
            match step.kind {
                StepKind::Loop { .. } => {
                    open.push((index, self.placed.within(nesting, Level::Loop(index))))
                }
                StepKind::LoopEnd => self.ends.extend(open.pop().map(|it| (it.0, step.position))),
                _ => {}
            }
        }
    }

    fn need(&mut self, term: Term, need: Need) {
        let merged = self.needs.get(&term.positive()).map_or(need, |known| Need {
            first: known.first.min(need.first),
            last: known.last.max(need.last),
            nesting: self.placed.common(known.nesting, need.nesting),
            count: known.count + need.count,
        });
        self.needs.insert(term.positive(), merged);
    }

    /// Gives the term a variable if it must or should have one, and returns what its parts are needed for.
    fn bind(&mut self, term: Term, need: Need) -> Option<Need> {
        let (trace, summary) = (self.trace, self.trace.summary(term));
        let is_variable = matches!(
            trace.op(term),
            Op::Created
                | Op::Blocked
                | Op::Tally(_)
                | Op::Current
                | Op::Given
                | Op::Named(_)
                | Op::Empty
                | Op::True
                | Op::Member(_)
        );
        if summary.free != 0 || is_variable || is_argument(trace, term) {
            return None;
        }
        let is_choice = is_unknown(trace, term)
            || matches!(
                trace.op(term),
                Op::Arbitrary
                    | Op::Unknown { .. }
                    | Op::AsValue
                    | Op::Turns
                    | Op::Read(Read::Pick | Read::Subset)
            );
        let overwritten = self.overwritten(term, need);
        let is_branch = trace.op(term) == Op::Ite && !trace.args(term).contains(&Term::EMPTY);
        let size = self.size(term);
        if !(is_choice
            || is_branch
            || overwritten.is_some()
            || size > LARGE
            || need.count > 1 && size > SMALL)
        {
            return None;
        }
        let mut first = need.first;
        let mut nesting = need.nesting;
        if let Some(step) = overwritten.filter(|&step| step < first) {
            (first, nesting) = (
                step,
                self.placed.common(nesting, self.placed.nestings[step]),
            );
        }
        // It goes before any loop that it doesn't vary in, or isn't all inside.
        let (mut depth, mut is_inside) = (0, true);
        for (outer, level) in self.placed.levels(self.placed.nestings[first]) {
            is_inside &= outer != nesting;
            if let Level::Loop(start) = level {
                depth += 1;
                if !is_inside || !trace.varies_in(term, depth) {
                    (first, nesting) = (start, if is_inside { outer } else { nesting });
                    break;
                }
            }
        }
        self.placed.lasts.insert(term, need.last);
        self.placed
            .bindings
            .entry(first)
            .or_default()
            .push((nesting, term));
        Some(Need {
            first,
            last: self.steps[first].position,
            nesting,
            count: 1,
        })
    }

    /// The first step that changes what a read gives, if one comes before it is last needed.
    fn overwritten(&self, term: Term, need: Need) -> Option<usize> {
        let reads = self.reads(term, true);
        if reads.is_empty() {
            return None;
        }
        let born = self.trace.summary(term).born;
        let from = self.steps.partition_point(|step| step.position < born);
        let mut last = need.last;
        for (index, step) in self.steps.iter().enumerate().skip(from) {
            match step.kind {
                _ if step.position >= last => break,
                // A later iteration comes after all that this one writes.
                StepKind::Loop { .. } => {
                    last = last.max(self.ends.get(&index).copied().unwrap_or(0))
                }
                StepKind::Do(_) | StepKind::TryDelete { .. } | StepKind::Rollback
                    if self.trace.events[step.position as usize]
                        .effects
                        .meets(reads) =>
                {
                    return Some(index);
                }
                _ => {}
            }
        }
        None
    }

    /// For a filter, those of the reads in its test that can't be made without it.
    fn reads(&self, term: Term, is_whole: bool) -> Effects {
        let trace = self.trace;
        let mut reads = match trace.op(term) {
            _ if !is_whole && trace.summary(term).free == 0 => return Effects::default(),
            Op::Read(read) => trace.needs(read, &trace.args(term)[1..]),
            _ => Effects::default(),
        };
        for &arg in trace.args(term) {
            reads |= self.reads(arg, false);
        }
        reads
    }

    /// How much there would be to write, counting a part that is large as a name.
    fn size(&mut self, term: Term) -> usize {
        let term = term.positive();
        if let Some(&size) = self.sizes.get(&term) {
            return size;
        }
        let mut size = 1;
        if !matches!(self.trace.op(term), Op::Read(Read::Pick | Read::Subset)) {
            for part in ingredients(self.trace, term) {
                size += Some(self.size(part)).filter(|&it| it <= LARGE).unwrap_or(1);
            }
        }
        self.sizes.insert(term, size);
        size
    }
}

/// Whether it is a value that the request or the code's text gives.
pub fn is_argument(trace: &Trace, term: Term) -> bool {
    trace.sort(term) == Sort::Value
        && trace.op(term) == Op::AsValue
        && matches!(trace.op(trace.args(term)[0]), Op::Param(_) | Op::Literal(_))
}
