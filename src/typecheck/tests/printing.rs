//! A printed formula parses back to itself.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::{first_action, model};
use crate::model::{Formula, StmtKind};

/// Reads `text` as a loop's hint, where every form is allowed, and prints it.
fn read(text: &str) -> (Formula, String) {
    let model = model(&format!(
        "actions:
  act:
    params: {{u: User, flag: bool}}
    do: [{{for: each in User, do: [], invariants: {{hint: '{text}'}}}}]"
    ));
    let action = first_action(&model);
    let StmtKind::For(each) = &action.body[0].kind else {
        panic!()
    };
    let formula = each.hints[0].formula.clone();
    let printed = model.show_formula(Some(action), &formula);
    (formula, printed)
}

#[test]
fn needless_parentheses_go_and_needed_ones_stay() {
    for text in [
        "(flag or u.admin) and flag",
        "no u.boss and one u or lone User implies count(User) != 3 iff not flag",
        "(flag implies u.admin) implies flag implies (true iff false)",
        "u != u.boss and u not in u.^boss - (u - u.staff) & User",
        "(forall a in User, b in a.staff | a.admin) or not exists c in visited | c in entry(u)",
        "not (flag and forall a in User | old(a.admin)) or some (u + none(User).boss).items",
        "some filter(p in Post | p.state in draft + published)",
    ] {
        assert_eq!(read(text).1, text);
    }
    assert_eq!(
        read("(not (some (u))) and (flag == (u.admin))").1,
        "no u and (flag iff u.admin)"
    );
}

/// Writes random expressions with parentheses round everything.
struct Writer {
    rng: Pcg64,
    binders: usize,
}

impl Writer {
    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words.choose(&mut self.rng).unwrap()
    }

    fn binder(&mut self, depth: u32) -> String {
        self.binders += 1;
        let name = format!("x{}", self.binders);
        format!(
            "{name} in {} | {name}.admin or {}",
            self.set(depth),
            self.formula(depth)
        )
    }

    fn set(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self
                .pick(&["u", "User", "visited", "old(u)", "entry(User)"])
                .to_owned();
        };
        match self.rng.random_range(0..5) {
            0 => format!(
                "({}.{})",
                self.set(depth),
                self.pick(&["boss", "staff", "^friends"])
            ),
            1 => format!("filter({})", self.binder(depth)),
            2 => self.set(0),
            _ => format!(
                "({} {} {})",
                self.set(depth),
                self.pick(&["+", "-", "&"]),
                self.set(depth)
            ),
        }
    }

    fn formula(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self
                .pick(&["flag", "true", "u.admin", "old(flag)"])
                .to_owned();
        };
        let text = match self.rng.random_range(0..8) {
            0 => format!("not {}", self.formula(depth)),
            1 | 2 => format!(
                "{} {}",
                self.pick(&["forall", "exists"]),
                self.binder(depth)
            ),
            3 => format!(
                "{} {}",
                self.pick(&["some", "no", "one", "lone"]),
                self.set(depth)
            ),
            4 => format!(
                "{} {} {}",
                self.set(depth),
                self.pick(&["==", "!=", "in", "not in"]),
                self.set(depth)
            ),
            _ => {
                let word = self.pick(&["and", "or", "implies", "iff", "==", "!="]);
                format!("{} {word} {}", self.formula(depth), self.formula(depth))
            }
        };
        format!("({text})")
    }
}

#[test]
fn random_formulas_survive_a_round_trip() {
    for seed in 0..500 {
        let rng = Pcg64::seed_from_u64(seed);
        let (formula, printed) = read(&Writer { rng, binders: 0 }.formula(4));
        assert_eq!(read(&printed), (formula, printed), "seed {seed}");
    }
}
