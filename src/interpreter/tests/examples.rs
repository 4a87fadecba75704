//! Sequence against coexecution, on the example specs.

use std::collections::BTreeSet;

use super::*;
use crate::interpreter::explore::seeded;

/// The actions with a loop that interferes on some sampled start. On every other start sequence
/// and coexecution must commit the same stores, and for these actions they must differ on some.
fn interfering_actions(spec: &str, samples: usize, max_rows: usize) -> BTreeSet<String> {
    let model = load(spec);
    let (mut interfering, mut differing) = (BTreeSet::new(), BTreeSet::new());
    for (_, action) in model.actions.iter() {
        let loops = action.loops();
        let mut rng = seeded();
        let mut committing = 0;
        for _ in 0..samples {
            let start = sample_start(&model, action, max_rows, &mut rng).unwrap();
            let interferes = loops.iter().any(|(stmt, _)| {
                let found = find_interference(&model, action, &start, stmt.id, AMPLE);
                assert!(!matches!(found, Search::GaveUp));
                found.is_found()
            });
            let sequence = outcomes(&model, action, &start, AMPLE).unwrap().committed;
            let coexecution = coexecute(&model, action, &start, AMPLE).unwrap().committed;
            committing += usize::from(!sequence.is_empty());
            if interferes {
                interfering.insert(action.name.clone());
            }
            if sequence != coexecution {
                assert!(interferes, "{} from {start:?}", action.name);
                differing.insert(action.name.clone());
            }
        }
        assert!(committing > 0, "{} never commits", action.name);
    }
    assert_eq!(interfering, differing);
    interfering
}

macro_rules! examples {
    ($($spec:ident($samples:literal x $rows:literal): [$($action:literal),*],)*) => {$(
        #[test]
        fn $spec() {
            let spec = include_str!(concat!("../../../specs/", stringify!($spec), ".yaml"));
            assert_eq!(interfering_actions(spec, $samples, $rows), [$($action.to_owned()),*].into());
        }
    )*};
}

examples! {
    blog(60 x 3): ["demote_unless_last"],
    crm(60 x 3): [],
    delta_covers(60 x 3): ["delete_everything_then_create", "create_when_missing", "toggle"],
    forum(60 x 3): [],
    interfering(60 x 3): [
        "seat_the_waiting",
        "fill_the_seats",
        "drop_duplicates",
        "drop_duplicates_with_a_list",
        "drop_guests_after_the_first_seat_goes"
    ],
    teams(60 x 5): ["invite_everyone_from"],
}
