//! Holds the proofs that two versions agree against the interpreter.

use std::collections::BTreeSet;
use std::time::Duration;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::{chosen_seeds, generate, model};
use crate::interpreter::sample_start;
use crate::model::{Model, Stmt, StmtKind};
use crate::verify::Options;
use crate::verify::boundary::Agreement;
use crate::verify::boundary::tests::{agreement, sketch};

const SAMPLES: usize = 60;

#[test]
fn a_spec_agrees_with_itself_and_no_changed_one_is_wrongly_proved() {
    let options = Options {
        timeout: Duration::from_millis(500),
        ..Options::default()
    };
    let (mut proved, mut differing) = (0, 0);
    for seed in chosen_seeds().unwrap_or(0..10) {
        let old = model(seed, &generate::spec(seed));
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
        let differs = matches!(itself, Agreement::Differs(()));
        assert!(!differs || !affected.is_empty(), "seed {seed}");
        proved += usize::from(matches!(itself, Agreement::Proved));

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
            assert!(
                !matches!(decide(&new), Ok(Agreement::Proved)),
                "seed {seed}"
            );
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
        let spec = model(seed, &generate::spec(seed));
        let all = spec.entities.iter().map(|(_, entity)| entity.name.clone());
        for affected in [BTreeSet::new(), all.collect()] {
            let options = Options::default();
            let read = agreement([&spec; 2], &affected, Some(file.path()), "", &options);
            assert!(read.is_ok(), "seed {seed}: {read:?}");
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
