//! Drives the machine through all of its choices, or through random ones.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use super::budget::{Exhausted, Meter};
use super::frame::Configuration;
use super::machine::{Machine, Pause, Program, Stop};
use super::{Advice, Budget, Exploration, Search};

/// How many facts an explorer remembers. Past that it may repeat work, but stays exhaustive.
const MEMORY: usize = 1 << 20;
const BRIEF_STEPS: u64 = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strategy {
    Exhaustive,
    Random,
}

/// Gives half of the budget to an exhaustive attempt and, if that runs out, the rest to a random one.
/// Advice is followed first, but only where there are too many runs for a brief look to settle it.
pub(super) fn search<'m, T>(
    program: &'m Program<'m>,
    Exploration { budget, advice }: Exploration<'m>,
    mut attempt: impl FnMut(Explorer<'m>, &mut Meter) -> Result<Option<T>, Exhausted>,
) -> Search<T> {
    let explorer = |strategy| Explorer::new(Machine::new(program), strategy);
    let settled = |found: Option<T>| found.map_or(Search::Absent, Search::Found);
    if advice.is_some() {
        let steps = budget.steps.min(BRIEF_STEPS);
        let mut meter = Meter::new(Budget { steps, ..budget });
        if let Ok(found) = attempt(explorer(Strategy::Exhaustive), &mut meter) {
            return settled(found);
        }
        let advised = Explorer {
            advice,
            ..explorer(Strategy::Exhaustive)
        };
        if let Ok(Some(found)) = attempt(advised, &mut Meter::new(budget)) {
            return Search::Found(found);
        }
    }
    let mut meter = Meter::new(budget);
    match meter.share(2, |meter| attempt(explorer(Strategy::Exhaustive), meter)) {
        Ok(found) => settled(found),
        Err(Exhausted) => match attempt(explorer(Strategy::Random), &mut meter) {
            Ok(Some(found)) => Search::Found(found),
            Ok(None) | Err(Exhausted) => Search::GaveUp,
        },
    }
}

/// Always the same generator, so that a search repeats exactly.
pub(super) fn seeded() -> Pcg64Mcg {
    Pcg64Mcg::seed_from_u64(0)
}

/// A pause that is not a choice.
pub(super) enum Halt {
    /// The run goes on only if it is handed back with [`Explorer::resume`].
    LoopReached,
    Stopped(Stop),
}

pub(super) struct Explorer<'m> {
    waiting: Vec<Machine<'m>>,
    chooser: Chooser<'m>,
    /// Whether a run was dropped at a cut-off, so that the others are not all there are.
    is_cut_short: bool,
    /// With some, it leaves runs out.
    advice: Option<&'m dyn Advice>,
}

enum Chooser<'m> {
    DepthFirst {
        seen: FxHashSet<Configuration<'m>>,
        facts: usize,
    },
    /// It starts afresh after each run, until the budget ends.
    Random {
        root: Machine<'m>,
        rng: Pcg64Mcg,
        /// The chance of the first of two options. It varies by run, since an even chance would
        /// hardly ever take all of a large set, or none.
        lean: f64,
    },
}

impl<'m> Explorer<'m> {
    pub fn new(root: Machine<'m>, strategy: Strategy) -> Self {
        match strategy {
            Strategy::Exhaustive => Self {
                waiting: vec![root],
                advice: None,
                is_cut_short: false,
                chooser: Chooser::DepthFirst {
                    seen: FxHashSet::default(),
                    facts: 0,
                },
            },
            Strategy::Random => Self {
                waiting: Vec::new(),
                advice: None,
                is_cut_short: false,
                chooser: Chooser::Random {
                    root,
                    rng: seeded(),
                    lean: 0.5,
                },
            },
        }
    }

    pub fn strategy(&self) -> Strategy {
        match self.chooser {
            Chooser::DepthFirst { .. } => Strategy::Exhaustive,
            Chooser::Random { .. } => Strategy::Random,
        }
    }

    /// The next run to halt, or `None` once there are no more.
    pub fn next_halt(
        &mut self,
        meter: &mut Meter,
    ) -> Result<Option<(Machine<'m>, Halt)>, Exhausted> {
        while let Some(mut machine) = self.waiting.pop().or_else(|| self.restart()) {
            match machine.advance(meter)? {
                Pause::Choice(1) => {
                    machine.choose(0);
                    self.resume(machine);
                }
                Pause::Choice(options) => self.branch(machine, options),
                Pause::LoopReached => return Ok(Some((machine, Halt::LoopReached))),
                Pause::CutOff => self.is_cut_short = true,
                Pause::Stopped(stop) => return Ok(Some((machine, Halt::Stopped(stop)))),
            }
        }
        if self.is_cut_short {
            return Err(Exhausted);
        }
        Ok(None)
    }

    /// The next run to stop, its loops having run in sequence.
    pub fn next_stop(
        &mut self,
        meter: &mut Meter,
    ) -> Result<Option<(Machine<'m>, Stop)>, Exhausted> {
        while let Some((machine, halt)) = self.next_halt(meter)? {
            match halt {
                Halt::LoopReached => self.resume(machine),
                Halt::Stopped(stop) => return Ok(Some((machine, stop))),
            }
        }
        Ok(None)
    }

    pub fn resume(&mut self, machine: Machine<'m>) {
        self.waiting.push(machine);
    }

    fn restart(&mut self) -> Option<Machine<'m>> {
        match &mut self.chooser {
            Chooser::DepthFirst { .. } => None,
            Chooser::Random { root, rng, lean } => {
                *lean = rng.random();
                Some(root.clone())
            }
        }
    }

    fn branch(&mut self, mut machine: Machine<'m>, options: usize) {
        match &mut self.chooser {
            Chooser::DepthFirst { seen, facts } => {
                let options = match self.advice {
                    Some(advice) => machine.advised_options(options, advice),
                    None => (0..options).collect(),
                };
                if options.len() > 1 && seen.contains(&machine.now) {
                    return;
                }
                if options.len() > 1 && *facts < MEMORY {
                    *facts += machine.now.store.len() + machine.now.stack.len();
                    seen.insert(machine.now.clone());
                }
                for &option in options[1..].iter().rev() {
                    let mut later = machine.clone();
                    later.choose(option);
                    self.waiting.push(later);
                }
                machine.choose(options[0]);
            }
            Chooser::Random { rng, lean, .. } => machine.choose(match options {
                2 => usize::from(!rng.random_bool(*lean)),
                _ => rng.random_range(0..options),
            }),
        }
        self.waiting.push(machine);
    }
}
