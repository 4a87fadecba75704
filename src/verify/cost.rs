//! What some queries cost.

use std::ops::Add;
use std::time::Duration;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// In the solver alone.
    pub time: Duration,
    /// Z3's own count of its work, which repeats exactly.
    pub resources: u64,
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            time: self.time + other.time,
            resources: self.resources + other.resources,
        }
    }
}
