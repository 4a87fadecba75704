//! Dealing a run's work out to machines that never talk to each other.

use std::str::FromStr;

/// One of several parts that together make a whole run, parsed from `I/N` as in `2/5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Counted from 0.
    index: usize,
    count: usize,
}

/// Why some text names no [`Shard`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected `I/N` with I from 1 to N, as in `1/4`")]
#[non_exhaustive]
pub struct ParseShardError;

impl Default for Shard {
    /// The whole run.
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = ParseShardError;

    fn from_str(text: &str) -> Result<Self, ParseShardError> {
        let (number, count) = text.split_once('/').ok_or(ParseShardError)?;
        match (number.parse::<usize>(), count.parse()) {
            (Ok(number), Ok(count)) if (1..=count).contains(&number) => Ok(Self {
                index: number - 1,
                count,
            }),
            _ => Err(ParseShardError),
        }
    }
}

/// Assigns round-robin, so that a heavy action or file is spread over all the shards.
/// Every shard works out the same assignment, and keeps its own share.
pub struct Sharder {
    shard: Shard,
    specs: usize,
    actions: usize,
    checks: usize,
}

/// What one shard gets of one action.
pub struct Share {
    /// Whether it has each check.
    pub checks: Vec<bool>,
    /// Whether it reports the action's loops, warnings and unaffected checks.
    pub has_rest: bool,
}

impl Sharder {
    pub fn new(shard: Shard) -> Self {
        Self {
            shard,
            specs: 0,
            actions: 0,
            checks: 0,
        }
    }

    /// Whether this shard reports what belongs to no single action of the next spec.
    pub fn spec(&mut self) -> bool {
        self.specs += 1;
        self.is_ours(self.specs - 1)
    }

    pub fn action(&mut self, checks: usize) -> Share {
        let turns = self.checks..self.checks + checks;
        // The rest goes with one of the checks, whose shard has to decide the loops anyway.
        let rest = match checks.min(self.shard.count) {
            0 => self.actions,
            holders => turns.start + self.actions % holders,
        };
        self.checks = turns.end;
        self.actions += 1;
        Share {
            checks: turns.map(|turn| self.is_ours(turn)).collect(),
            has_rest: self.is_ours(rest),
        }
    }

    fn is_ours(&self, turn: usize) -> bool {
        turn % self.shard.count == self.shard.index
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    #[test]
    fn everything_is_dealt_once_and_the_checks_evenly() {
        let mut random = Pcg64Mcg::seed_from_u64(1);
        for count in 1..12 {
            let sharder = |index| Sharder::new(Shard { index, count });
            let mut sharders: Vec<_> = (0..count).map(sharder).collect();
            let mut loads = vec![0; count];
            for _ in 0..40 {
                let checks = random.random_range(0..7);
                let shares: Vec<_> = sharders.iter_mut().map(|d| d.action(checks)).collect();
                assert_eq!(shares.iter().filter(|share| share.has_rest).count(), 1);
                for check in 0..checks {
                    assert_eq!(shares.iter().filter(|share| share.checks[check]).count(), 1);
                }
                for (load, share) in loads.iter_mut().zip(&shares) {
                    *load += share.checks.iter().filter(|&&ours| ours).count();
                }
                assert!(loads.iter().max().unwrap() - loads.iter().min().unwrap() <= 1);
            }
        }
    }
}
