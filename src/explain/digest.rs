//! Which steps of a long run are worth telling.
//!
//! Most of a generated action only works out variables, which stand for nothing in the code.

use crate::interpreter::{Event, EventKind};

/// A run with no more events than this is told in full.
const SHORT: usize = 100;

/// For each event, whether it does something or makes a choice, or encloses one that does something.
/// `is_choice` says whether a branch was free.
pub fn worth_telling(events: &[Event], is_choice: impl Fn(&Event) -> bool) -> Vec<bool> {
    let mut told = vec![events.len() <= SHORT; events.len()];
    let mut enclosing: Vec<usize> = Vec::new();
    for (at, event) in events.iter().enumerate() {
        enclosing.retain(|&outer| events[outer].depth < event.depth);
        enclosing.push(at);
        match event.kind {
            _ if at + 1 == events.len() => {}
            // A replay needs every choice.
            EventKind::Branched(_) | EventKind::Picked(..) => {
                told[at] |= matches!(event.kind, EventKind::Picked(..)) || is_choice(event);
                continue;
            }
            EventKind::Assigned(..)
            | EventKind::Called(_)
            | EventKind::Checked(true)
            | EventKind::Entered
            | EventKind::LoopReached(0) => continue,
            _ => {}
        }
        enclosing.iter().for_each(|&each| told[each] = true);
    }
    told
}
