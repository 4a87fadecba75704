//! How many steps an action gets, so that an application with many that are too long still ends.

const MOST_STEPS: u64 = 1_000_000;
/// For an action that the user has named, and so will wait for.
const AMPLE_STEPS: u64 = 10 * MOST_STEPS;
/// The budget halves each time so many steps have gone into actions that ran out of theirs.
const WASTE_PER_HALVING: u64 = 6_000_000;
const MOST_HALVINGS: u64 = 6;
/// But an action gets so many times what the middle one of those that have ended took. With less
/// than their filters need, all would be wasted.
const USUAL_TIMES: u64 = 4;

pub struct Budget {
    most: u64,
    wasted: u64,
    machines: u64,
    /// The steps of those that have ended, in order of size.
    ended: Vec<u64>,
}

impl Budget {
    /// The others are taken to waste as much as this one.
    pub fn shared_by(machines: usize) -> Self {
        Self {
            most: MOST_STEPS,
            wasted: 0,
            machines: machines as u64,
            ended: Vec::new(),
        }
    }

    pub fn ample() -> Self {
        Self {
            most: AMPLE_STEPS,
            ..Self::shared_by(1)
        }
    }

    pub fn steps(&self) -> u64 {
        let usual = self.ended.get(self.ended.len() / 2).copied().unwrap_or(0);
        let halved = self.most >> (self.wasted / WASTE_PER_HALVING).min(MOST_HALVINGS);
        halved.max((usual * USUAL_TIMES).min(MOST_STEPS / 4))
    }

    /// Notes what an action has taken.
    pub fn charge(&mut self, steps: u64) {
        if steps > self.steps() {
            self.wasted += steps * self.machines;
        } else {
            let at = self.ended.partition_point(|&it| it < steps);
            self.ended.insert(at, steps);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Budget, MOST_STEPS};

    #[test]
    fn actions_that_end_cost_the_others_nothing() {
        let mut budget = Budget::shared_by(1);
        (0..1_000).for_each(|_| budget.charge(MOST_STEPS));
        assert_eq!(budget.steps(), MOST_STEPS);
    }

    #[test]
    fn endless_actions_leave_the_others_what_they_usually_need() {
        let mut budget = Budget::shared_by(1);
        for _ in 0..1_000 {
            budget.charge(40_000);
            budget.charge(budget.steps() + 1);
        }
        assert_eq!(budget.steps(), 160_000);
    }

    #[test]
    fn a_thousand_endless_actions_cost_no_more_than_sixty_would() {
        let (mut budget, mut total) = (Budget::shared_by(1), 0);
        for _ in 0..1_000 {
            let steps = budget.steps() + 1;
            budget.charge(steps);
            total += steps;
        }
        assert!(total < 60 * MOST_STEPS, "{total}");
        assert!(budget.steps() > 0);
    }
}
