//! Holds the proofs that two versions agree against the interpreter.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::Pairing;
use super::tests::{Answer, agreement, sketch};
use crate::boundary::partition::{Partition, Version};
use crate::evidence::Bounded;
use crate::interpreter::sample_start;
use crate::model::{Model, Stmt, StmtKind};
use crate::soundness::{PROVER_WORK, chosen_seeds, generated, within};

const SAMPLES: usize = 60;

#[test]
fn a_spec_agrees_with_itself_and_no_changed_one_is_wrongly_proved() {
    let options = within(PROVER_WORK);
    let (mut proved, mut differing) = (0, 0);
    for seed in chosen_seeds().unwrap_or(0..10) {
        let old = generated(seed);
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let Some((id, action)) = old.actions.iter().next() else {
            continue;
        };
        let name = action.name.as_str();
        // Every other spec has one affected type, which splits the fields that link to it.
        let types = old.entities.iter().map(|(_, entity)| entity.name.clone());
        let affected = BTreeSet::from_iter(types.last().filter(|_| seed % 2 == 1));
        let decide = |new: &Model| agreement([&old, new], &affected, None, name, &options);
        // Some generated specs have rules that no store satisfies.
        let Ok(itself) = decide(&old) else { continue };
        // Two affected parts need not be alike, so only the others must agree.
        let differs = itself == Answer::Differs;
        assert!(!differs || !affected.is_empty(), "seed {seed}");
        proved += usize::from(itself == Answer::Proved);

        let Some(dropped) = action.body.iter().rposition(binds_nothing) else {
            continue;
        };
        let mut new = old.clone();
        new.actions[id].body.remove(dropped);
        let mut starts = (0..SAMPLES).filter_map(|_| sample_start(&old, action, 3, &mut random));
        let differs = starts.any(|start| {
            let ends = [&old, &new].map(|model| sketch(model, name, &start, &affected));
            matches!(ends, [Some(a), Some(b)] if a != b)
        });
        if differs {
            differing += 1;
            let sides = [&old, &new].map(|model| (model, &model.actions[id]));
            assert!(
                Bounded::unchanged(sides, &Default::default()).is_none(),
                "seed {seed}"
            );
            assert!(!matches!(decide(&new), Ok(Answer::Proved)), "seed {seed}");
        }
    }
    eprintln!("{proved} proved against themselves, {differing} differing copies");
    assert!(proved > 0 && differing > 0);
}

#[test]
fn a_coupling_can_be_read_over_any_schema() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "coupling: {trivial: 'true'}").unwrap();
    for seed in chosen_seeds().unwrap_or(0..40) {
        let spec = generated(seed);
        let all = spec.entities.iter().map(|(_, entity)| entity.name.clone());
        for types in [BTreeSet::new(), all.collect()] {
            let affected = Partition {
                types,
                ..Partition::default()
            };
            let read = Pairing::new(Version::pair([&spec; 2], &affected), Some(file.path()));
            assert!(read.is_ok(), "seed {seed}: {:?}", read.err());
        }
    }
}

fn binds_nothing(stmt: &Stmt) -> bool {
    use StmtKind::{Create, Let, PickOne, PickSubset};
    !matches!(
        stmt.kind,
        Create { binds: Some(_), .. } | Let(..) | PickOne(..) | PickSubset(..)
    )
}
