//! `--emit-smt`: saving each query as a file.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::solver::Request;
use crate::source::{Diagnostic, Diagnostics};

const LONGEST_NAME: usize = 60;

pub struct Emitter {
    folder: Option<PathBuf>,
    /// How many files each stem has. Different names can share a stem.
    counts: Mutex<BTreeMap<String, u32>>,
    failure: OnceLock<Diagnostic>,
}

impl Emitter {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self {
            folder,
            counts: Mutex::default(),
            failure: OnceLock::new(),
        }
    }

    /// Writes `ACTION.TOPIC.KIND.N.smt2`.
    pub fn save(&self, names: [&str; 3], request: &Request) {
        let Some(folder) = &self.folder else { return };
        let stem = names.map(file_name_part).join(".");
        let number = {
            let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
            let count = counts.entry(stem.to_lowercase()).or_default();
            *count += 1;
            *count
        };
        let path = folder.join(format!("{stem}.{number}.smt2"));
        let written =
            fs::create_dir_all(folder).and_then(|()| fs::write(&path, request.standalone()));
        if let Err(error) = written {
            self.failure.get_or_init(|| {
                Diagnostic::in_file(&path, format!("cannot write this file: {error}"))
            });
        }
    }

    pub fn finish(&self) -> Result<(), Diagnostics> {
        match self.failure.get() {
            Some(failure) => Err(failure.clone().into()),
            None => Ok(()),
        }
    }
}

fn file_name_part(name: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    name.chars().take(LONGEST_NAME).map(safe).collect()
}
