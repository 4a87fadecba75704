//! From the paths on the command line to spec files, and to a folder for each one's queries.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use coexec::Spec;
use walkdir::{DirEntry, WalkDir};

use super::exit::Fatal;

/// The files in the order given, each folder's in sorted order, and none twice.
///
/// A file that is named is always listed. One that is found in a folder is left out if it is
/// plainly no spec, or is part of another. What can't be read is listed, so that loading it
/// reports why beside the other results.
pub fn spec_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Fatal> {
    let mut surveys = Surveys::default();
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let mut found = candidates_under(path);
        found.retain(|file| {
            let is_spec = surveys.includes(file).is_some();
            if !is_spec {
                tracing::info!("skipping {}: it is not a spec", file.display());
            }
            is_spec
        });
        if found.is_empty() {
            let help = "a spec is a `.yaml`, `.yml` or `.json` file with `entities`, `invariants` \
                        or `actions`; hidden files and folders are skipped";
            let message = format!("no spec found in `{}`", path.display());
            return Err(Fatal::new(message).help(help.to_owned()));
        }
        files.extend(found);
    }
    let named: BTreeSet<_> = paths.iter().map(|path| identity(path)).collect();
    // It parses each file, which loading will do again.
    let fragments = match paths.iter().any(|path| path.is_dir()) {
        true => surveys.fragments(&files),
        false => BTreeSet::new(),
    };
    let mut seen = BTreeSet::new();
    files.retain(|file| {
        let identity = identity(file);
        if fragments.contains(&identity) && !named.contains(&identity) {
            tracing::info!("skipping {}: another spec includes it", file.display());
            return false;
        }
        seen.insert(identity)
    });
    Ok(files)
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// What [`Spec::survey`] has said of each file.
#[derive(Default)]
struct Surveys(BTreeMap<PathBuf, Option<Vec<PathBuf>>>);

impl Surveys {
    fn includes(&mut self, file: &Path) -> Option<&[PathBuf]> {
        let entry = self.0.entry(identity(file));
        entry.or_insert_with(|| Spec::survey(file)).as_deref()
    }

    /// The identities of all that a file includes, directly or not.
    fn reach(&mut self, file: &Path) -> BTreeSet<PathBuf> {
        let mut reached = BTreeSet::new();
        let mut pending = vec![file.to_owned()];
        while let Some(next) = pending.pop() {
            // A pipe can be read only once, and loading needs that once.
            if next.is_file() {
                let includes = self.includes(&next).unwrap_or_default().iter();
                pending.extend(
                    includes
                        .filter(|each| reached.insert(identity(each)))
                        .cloned(),
                );
            }
        }
        reached
    }

    /// What the files include. A file in a cycle is no fragment, or nothing might report the cycle.
    fn fragments(&mut self, files: &[PathBuf]) -> BTreeSet<PathBuf> {
        let (mut included, mut cyclic) = (BTreeSet::new(), BTreeSet::new());
        for file in files {
            let mut reached = self.reach(file);
            cyclic.extend(reached.take(&identity(file)));
            included.append(&mut reached);
        }
        &included - &cyclic
    }
}

fn candidates_under(folder: &Path) -> Vec<PathBuf> {
    let visible = |entry: &DirEntry| {
        let name = entry.file_name();
        entry.depth() == 0 || !name.as_encoded_bytes().starts_with(b".") && name != "node_modules"
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    walk.into_iter()
        .filter_entry(visible)
        .filter_map(|entry| match entry {
            Ok(entry) => (entry.file_type().is_file() && has_spec_extension(entry.path()))
                .then(|| entry.into_path()),
            Err(error) if error.loop_ancestor().is_some() => None,
            Err(error) => error
                .path()
                .filter(|path| path.is_dir() || has_spec_extension(path))
                .map(Path::to_owned),
        })
        .collect()
}

fn has_spec_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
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
