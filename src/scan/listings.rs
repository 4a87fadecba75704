//! The lines of the files that findings point into.

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Mutex, PoisonError};

use crate::findings::Location;

/// How many lines a finding shows on each side of its own.
const CONTEXT: usize = 3;

#[derive(Default)]
pub struct Listings(Mutex<BTreeMap<String, Vec<String>>>);

impl Listings {
    fn with<T>(&self, path: &str, look: impl FnOnce(&[String]) -> T) -> T {
        let mut files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        look(files.entry(path.to_owned()).or_insert_with(|| {
            let bytes = fs::read(path).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            text.trim_start_matches('\u{feff}')
                .lines()
                .map(str::to_owned)
                .collect()
        }))
    }

    /// Empty if there is none.
    pub fn line(&self, at: &Location) -> String {
        self.with(&at.path, |lines| {
            lines
                .get(at.line.wrapping_sub(1))
                .cloned()
                .unwrap_or_default()
        })
    }

    pub fn context(&self, at: &Location) -> Vec<(usize, String)> {
        self.with(&at.path, |lines| {
            let near = (1_usize..)
                .zip(lines)
                .filter(|it| it.0.abs_diff(at.line) <= CONTEXT);
            near.map(|(number, text)| (number, text.clone())).collect()
        })
    }

    /// What stays of a line when it is moved or indented.
    pub fn gist(&self, at: &Location) -> String {
        Vec::from_iter(self.line(at).split_whitespace()).join(" ")
    }
}
