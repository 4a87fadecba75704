//! Answers to queries that differ only in their names, as those about two similar tables do.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::{Answer, Request, Response, Solver, Stop, Tactic};

type Key = ([u8; 32], Tactic, u64, u32);

#[derive(Default)]
pub struct Memo(Mutex<FxHashMap<Key, Response>>);

impl Memo {
    /// For a request that reads no values. The solver is given the script without its names, so
    /// the response doesn't depend on which of its like came first.
    pub fn solve(&self, solver: &dyn Solver, request: &Request) -> Response {
        let script = anonymous(&request.script);
        let digest = Sha256::digest(&script).into();
        let key = (digest, request.tactic, request.effort, request.seed);
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(response) = known().get(&key) {
            return response.clone();
        }
        let response = solver.solve(&Request {
            script,
            read: Vec::new(),
            group_sizes: Vec::new(),
            minimise: Vec::new(),
            ..*request
        });
        let repeats = match &response.answer {
            Answer::Unknown(stop) => matches!(stop, Stop::Effort | Stop::GaveUp(_)),
            Answer::Sat(_) | Answer::Unsat => true,
        };
        if repeats {
            known().insert(key, response.clone());
        }
        response
    }
}

/// The script with its own symbols numbered as they come. Each of those has a `$`, a `?` or a `%`.
fn anonymous(script: &str) -> String {
    let mut names = FxHashMap::<&str, String>::default();
    let mut text = String::with_capacity(script.len());
    for piece in script.split_inclusive([' ', '(', ')', '\n']) {
        let word = piece.trim_end_matches([' ', '(', ')', '\n']);
        if word.bytes().any(|byte| matches!(byte, b'$' | b'?' | b'%')) {
            let next = names.len();
            text.push_str(names.entry(word).or_insert_with(|| format!("s${next}")));
            text.push_str(&piece[word.len()..]);
        } else {
            text.push_str(piece);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_are_lost() {
        let script = |sort, first, second| {
            anonymous(&format!(
                "(declare-sort {sort} 0)\n(assert (forall ((x?1 {sort}) (y?2 {sort})) (= {first} {second})))"
            ))
        };
        assert_eq!(
            script("User$1", "x?1", "y?2"),
            script("Post$7", "x?1", "y?2")
        );
        assert_ne!(
            script("User$1", "x?1", "y?2"),
            script("User$1", "x?1", "x?1")
        );
        assert_eq!(anonymous("(not (a$1 shared%2))"), "(not (s$0 s$1))");
    }
}
