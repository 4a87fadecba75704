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

impl Cost {
    /// One of so many equal parts.
    pub fn share(self, parts: usize) -> Self {
        let parts = u32::try_from(parts).unwrap_or(u32::MAX).max(1);
        Self {
            time: self.time / parts,
            resources: self.resources / u64::from(parts),
        }
    }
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
