//! From the paths on the command line to spec files, and to a folder for each one's queries.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::exit::Fatal;

/// The files in the order given, each folder's in sorted order, and none twice.
///
/// What can't be read is listed too, so that loading it reports why beside the other results.
pub fn spec_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Fatal> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let found = specs_under(path);
        if found.is_empty() {
            let help = "a spec is a `.yaml` or `.yml` file; hidden files and folders are skipped";
            let message = format!("no spec found in `{}`", path.display());
            return Err(Fatal::new(message).help(help.to_owned()));
        }
        files.extend(found);
    }
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    Ok(files)
}

fn specs_under(folder: &Path) -> Vec<PathBuf> {
    let visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    walk.into_iter()
        .filter_entry(visible)
        .filter_map(|entry| match entry {
            Ok(entry) => {
                (entry.file_type().is_file() && is_yaml(entry.path())).then(|| entry.into_path())
            }
            Err(error) if error.loop_ancestor().is_some() => None,
            Err(error) => error
                .path()
                .filter(|path| path.is_dir() || is_yaml(path))
                .map(Path::to_owned),
        })
        .collect()
}

fn is_yaml(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("yaml") || extension.eq_ignore_ascii_case("yml")
}

/// Hands out folder names after the specs' file names, numbering those that repeat.
#[derive(Default)]
pub struct FolderNames(BTreeSet<String>);

impl FolderNames {
    pub fn next(&mut self, spec: &Path) -> String {
        let stem = spec.file_stem().unwrap_or_default().to_string_lossy();
        // The stem of `...yaml` would name the parent folder.
        let stem = match stem.trim_start_matches('.') {
            "" => "spec",
            stem => stem,
        };
        let mut name = stem.to_owned();
        let mut number = 1;
        // Some file systems ignore case.
        while !self.0.insert(name.to_lowercase()) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        name
    }
}
