//! Seeded random choices.

use std::ops::RangeInclusive;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

pub struct Dice(Pcg64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64::seed_from_u64(seed))
    }

    pub fn roll(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.0.random_range(range)
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.roll(1..=100) <= percent
    }

    pub fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        self.weighted(items.into_iter().map(|item| (1, item)))
    }

    pub fn one_of<T, const N: usize>(&mut self, items: [T; N]) -> T {
        self.pick(items).expect("a choice among none")
    }

    /// `None` if no item has any weight.
    pub fn weighted<T>(&mut self, items: impl IntoIterator<Item = (u32, T)>) -> Option<T> {
        let items: Vec<_> = items.into_iter().collect();
        let total: u32 = items.iter().map(|(weight, _)| weight).sum();
        let ticket = self.roll(1..=total.max(1));
        let mut passed = 0;
        items.into_iter().find_map(|(weight, item)| {
            passed += weight;
            (passed >= ticket).then_some(item)
        })
    }
}
