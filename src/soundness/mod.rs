//! Holds the prover against the interpreter, on generated specs and small stores.
//!
//! A violation or a witness has been replayed before it is reported, so what is tested here is
//! each verdict that says that no run exists. `unknown` is always allowed.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `COEXEC_SEEDS=FROM..TO` | the specs to generate, `TO` excluded |
//! | `COEXEC_KEEP=DIR` | saves each spec there, as `SEED.yaml`, with what it includes |
//!
//! The limits count work and not time, so a busy machine covers the same.
//! `cargo test --lib soundness -- --nocapture` shows the counts.

mod commutation;
mod constructs;
mod examples;
pub(crate) mod generate;
mod instances;
mod judge;
mod padding;
mod probe;
mod shortcuts;
mod starts;
mod tally;

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::catch_unwind;
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use constructs::Construct;
use tally::{Tally, Verdict};

use crate::findings::CheckVerdict;
use crate::model::Model;
use crate::typecheck;
use crate::verify::{Approach, Options};

const DEFAULT_SEEDS: Range<u64> = 0..25;
const SEQUENTIAL_SEEDS: Range<u64> = 1..7;
const UNROLLING_SEEDS: Range<u64> = 2..4;
/// For the tests of the generator alone, which need no prover.
const GENERATOR_SEEDS: Range<u64> = 0..400;

/// For each goal.
pub const PROVER_WORK: u64 = 1_000_000;
/// For models that often use all that they get, and for probes, which are nearly all false.
const BRIEF_WORK: u64 = 400_000;

/// The time limit is only there for a query that ignores its budget.
pub fn within(work: u64) -> Options {
    let options = Options::default().timeout(Duration::from_secs(60));
    Options { work, ..options }
}

#[test]
fn no_verdict_is_refuted_by_a_small_run() {
    judge_all(Approach::Auto, DEFAULT_SEEDS, &Verdict::DECIDED);
}

#[test]
fn no_sequential_verdict_is_refuted_by_a_small_run() {
    judge_all(
        Approach::Sequential,
        SEQUENTIAL_SEEDS,
        &[Verdict::ProvedInSequence],
    );
}

#[test]
fn unrolling_never_proves() {
    judge_all(
        Approach::Unroll(2),
        UNROLLING_SEEDS,
        &[Verdict::UnknownInSequence],
    );
}

#[test]
fn no_real_run_is_proved_impossible() {
    probe_all(Approach::Auto, DEFAULT_SEEDS);
}

#[test]
fn no_real_run_is_proved_impossible_by_the_sequential_model() {
    probe_all(Approach::Sequential, SEQUENTIAL_SEEDS);
}

/// With the `default` seeds, each of the `expected` verdicts must come up.
fn judge_all(approach: Approach, default: Range<u64>, expected: &[Verdict]) {
    let chosen = chosen_seeds();
    let mut tally = Tally::default();
    let mut wrong = Vec::new();
    for seed in chosen.clone().unwrap_or(default) {
        let text = generate::spec(seed);
        keep(seed);
        let judged = catch_unwind(|| judge::judge(&generated(seed), seed, approach));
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
        for &verdict in expected {
            assert!(tally.count(verdict) > 0, "no verdict was {verdict:?}");
        }
    }
}

fn probe_all(approach: Approach, default: Range<u64>) {
    let (mut probes, mut found_again) = (0, 0);
    for seed in chosen_seeds().unwrap_or(default) {
        let text = generate::spec(seed);
        let model = generated(seed);
        for (_, action) in model.actions.iter() {
            // With no loop, the models are all the same.
            if approach != Approach::Auto && action.loops().is_empty() {
                continue;
            }
            for (start, end) in probe::eventful_runs(&model, action, seed) {
                let verdict = probe::denial(&model, action, &start, &end, approach);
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
#[ignore = "needs a folder: COEXEC_SPECS=DIR cargo test --lib folder -- --ignored --nocapture"]
fn no_verdict_on_a_folder_is_refuted() {
    let folder = env::var_os("COEXEC_SPECS").expect("`COEXEC_SPECS` should name a folder");
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let specs: BTreeSet<_> = paths
        .filter(|path| path.extension() == Some("yaml".as_ref()))
        .collect();
    let mut tally = Tally::default();
    for (seed, path) in (0..).zip(&specs) {
        let judgement = judge::judge(&typecheck::load(path).unwrap(), seed, Approach::Auto);
        assert!(
            judgement.refutations.is_empty(),
            "{path:?}: {:#?}",
            judgement.refutations
        );
        tally.add(seed, &judgement);
    }
    eprintln!("{tally}");
    assert!(!specs.is_empty());
}

#[test]
fn generated_specs_type_check_and_use_every_construct() {
    let mut used = BTreeSet::new();
    for seed in GENERATOR_SEEDS {
        let text = String::from_iter(generate::files(seed).into_iter().map(|(_, text)| text));
        used.extend(Construct::used(&text, &generated(seed)));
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

/// The model of a seed's files.
pub fn generated(seed: u64) -> Model {
    let folder = tempfile::tempdir().unwrap();
    save(seed, folder.path());
    typecheck::load(&folder.path().join(format!("{seed}.yaml"))).unwrap_or_else(|errors| {
        panic!(
            "seed {seed} is ill-typed:\n{}\n{errors}",
            generate::spec(seed)
        )
    })
}

fn save(seed: u64, folder: &Path) {
    for (name, text) in generate::files(seed) {
        fs::write(folder.join(name), text).unwrap();
    }
}

pub fn chosen_seeds() -> Option<Range<u64>> {
    let text = env::var("COEXEC_SEEDS").ok()?;
    let ends = text.split_once("..");
    let seeds = ends.and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    let seeds = seeds.filter(|seeds| !seeds.is_empty());
    Some(seeds.expect("`COEXEC_SEEDS` should be a range such as `0..500`"))
}

fn keep(seed: u64) {
    if let Some(folder) = env::var_os("COEXEC_KEEP") {
        fs::create_dir_all(&folder).expect("`COEXEC_KEEP` should be a folder that can be written");
        save(seed, Path::new(&folder));
    }
}
