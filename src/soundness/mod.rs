//! Holds the prover against the interpreter, on generated specs and small stores.
//!
//! A violation or a witness has been replayed before it is reported, so what is tested here is
//! each verdict that says that no run exists. `unknown` is always allowed.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `COEXEC_SEEDS=FROM..TO` | the specs to generate, `TO` excluded |
//! | `COEXEC_KEEP=DIR` | saves each spec there, as `SEED.yaml` |
//!
//! `cargo test --lib soundness -- --nocapture` shows the counts.

mod constructs;
mod generate;
mod judge;
mod probe;
mod starts;
mod tally;

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::catch_unwind;
use std::path::Path;
use std::{env, fs};

use constructs::Construct;
use tally::{Tally, Verdict};

use crate::findings::CheckVerdict;
use crate::model::Model;
use crate::typecheck;

const DEFAULT_SEEDS: Range<u64> = 0..45;
/// For the tests of the generator alone, which need no prover.
const GENERATOR_SEEDS: Range<u64> = 0..400;

#[test]
fn no_verdict_is_refuted_by_a_small_run() {
    let chosen = chosen_seeds();
    let mut tally = Tally::default();
    let mut wrong = Vec::new();
    for seed in chosen.clone().unwrap_or(DEFAULT_SEEDS) {
        let text = generate::spec(seed);
        keep(seed, &text);
        let judged = catch_unwind(|| {
            let model = model(seed, &text);
            judge::judge(&model, seed)
        });
        let refutations = match judged {
            Ok(judgement) => {
                tally.add(seed, &judgement);
                judgement.refutations
            }
            Err(_) => vec!["checking it panicked".to_owned()],
        };
        if !refutations.is_empty() {
            eprintln!("seed {seed}:\n{text}\n{}\n", refutations.join("\n"));
            wrong.push(seed);
        }
    }
    eprintln!("{tally}");
    assert!(
        wrong.is_empty(),
        "wrong verdicts or panics for seeds {wrong:?}"
    );
    if chosen.is_none() {
        for verdict in Verdict::DECIDED {
            assert!(tally.count(verdict) > 0, "no verdict was {verdict:?}");
        }
    }
}

#[test]
fn no_real_run_is_proved_impossible() {
    let (mut probes, mut found_again) = (0, 0);
    for seed in chosen_seeds().unwrap_or(DEFAULT_SEEDS) {
        let text = generate::spec(seed);
        let model = model(seed, &text);
        for (_, action) in model.actions.iter() {
            for (start, end) in probe::eventful_runs(&model, action, seed) {
                let verdict = probe::denial(&model, action, &start, &end);
                assert!(
                    verdict != CheckVerdict::Proved,
                    "\nseed {seed}:\n{text}\nwrong: `{}` can't go from {start:?} to {end:?}",
                    action.name
                );
                probes += 1;
                found_again += usize::from(matches!(verdict, CheckVerdict::Violated { .. }));
            }
        }
    }
    eprintln!("{probes} runs denied, {found_again} of them found again by the prover");
    assert!(found_again > 0);
}

#[test]
fn generated_specs_type_check_and_use_every_construct() {
    let mut used = BTreeSet::new();
    for seed in GENERATOR_SEEDS {
        let text = generate::spec(seed);
        used.extend(Construct::used(&text, &model(seed, &text)));
    }
    let expected = Construct::all();
    let odd: Vec<_> = expected.symmetric_difference(&used).collect();
    assert!(odd.is_empty(), "no spec uses {odd:?}");
}

#[test]
fn a_seed_always_gives_the_same_spec() {
    let specs = || GENERATOR_SEEDS.map(generate::spec);
    assert!(specs().eq(specs()));
    assert_eq!(specs().collect::<BTreeSet<_>>().len(), specs().count());
}

fn model(seed: u64, text: &str) -> Model {
    typecheck::from_text(Path::new("generated.yaml"), text)
        .unwrap_or_else(|errors| panic!("seed {seed} is ill-typed:\n{text}\n{errors}"))
}

fn chosen_seeds() -> Option<Range<u64>> {
    let text = env::var("COEXEC_SEEDS").ok()?;
    let ends = text.split_once("..");
    let seeds = ends.and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    let seeds = seeds.filter(|seeds| !seeds.is_empty());
    Some(seeds.expect("`COEXEC_SEEDS` should be a range such as `0..500`"))
}

fn keep(seed: u64, text: &str) {
    if let Some(folder) = env::var_os("COEXEC_KEEP") {
        let path = Path::new(&folder).join(format!("{seed}.yaml"));
        let saved = fs::create_dir_all(folder).and_then(|()| fs::write(path, text));
        saved.expect("`COEXEC_KEEP` should be a folder that can be written");
    }
}
