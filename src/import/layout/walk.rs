//! Walks an application's folders, finding its roots on the way down.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::exclusions::Exclusions;
use super::gems::{Bundle, gemspecs};
use super::roles::{Role, holds_samples, is_skipped, role};
use super::{tidy, unreadable};
use crate::source::Diagnostic;

/// Links can multiply a tree beyond any walk without forming a loop.
const MOST_WAYS_TO_A_FOLDER: usize = 64;

/// Gives the roots and the files. Local gems are roots wherever they are.
pub fn walk(
    app_dir: &Path,
    bundle: &Bundle,
    exclusions: &Exclusions,
) -> Result<(BTreeSet<String>, BTreeMap<String, Role>), Diagnostic> {
    let mut walker = Walker {
        app_dir,
        bundle,
        exclusions,
        roots: BTreeSet::new(),
        files: BTreeMap::new(),
        ways: BTreeMap::new(),
    };
    walker.tree("")?;
    for gem in &bundle.local {
        if !walker.roots.contains(gem) && !exclusions.cover(gem) {
            walker.tree(gem)?;
        }
    }
    Ok((walker.roots, walker.files))
}

struct Walker<'a> {
    app_dir: &'a Path,
    bundle: &'a Bundle,
    exclusions: &'a Exclusions,
    roots: BTreeSet<String>,
    files: BTreeMap<String, Role>,
    /// How many links have led to each folder.
    ways: BTreeMap<PathBuf, usize>,
}

impl Walker<'_> {
    fn tree(&mut self, root: &str) -> Result<(), Diagnostic> {
        self.roots.insert(root.to_owned());
        let top = self.app_dir.join(root);
        let relative = |path: &Path| {
            let parts = path.strip_prefix(&top).unwrap_or(path).iter();
            let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
            tidy(&format!("{root}/{}", parts.join("/")))
        };
        let walk = WalkDir::new(&top).follow_links(true).min_depth(1);
        let mut entries = walk.sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    if !self.enter(&entry, relative(entry.path()))? {
                        entries.skip_current_dir();
                    }
                }
                Ok(entry) => self.file(&entry, relative(entry.path()))?,
                Err(error) => self.fail(&error, &relative(error.path().unwrap_or(&top)))?,
            }
        }
        Ok(())
    }

    /// Each root that holds the path, innermost first, with the way from there.
    fn ways_from_roots<'p>(&self, path: &'p str) -> impl Iterator<Item = (&'p str, Vec<&'p str>)> {
        let splits = (path.rmatch_indices('/')).map(|(at, _)| (&path[..at], &path[at + 1..]));
        let splits = splits.chain([("", path)]);
        let splits = splits.filter(|(root, _)| self.roots.contains(*root));
        splits.map(|(root, rest)| (root, rest.split('/').collect()))
    }

    fn parts<'p>(&self, path: &'p str) -> Vec<&'p str> {
        let innermost = self.ways_from_roots(path).next();
        innermost.map(|(_, parts)| parts).unwrap_or_default()
    }

    fn is_skipped(&self, path: &str) -> bool {
        is_skipped(&self.parts(path)) || self.exclusions.cover(path)
    }

    /// A root may lie in another's `app`, which then loads the rest of its Ruby.
    fn role(&self, path: &str) -> Option<Role> {
        let ways = self.ways_from_roots(path);
        let mut roles = ways.map(|(root, parts)| role(&parts, root.is_empty()));
        match roles.next()?? {
            Role::Other if roles.any(|outer| outer == Some(Role::Code)) => Some(Role::Code),
            own => Some(own),
        }
    }

    /// Returns whether to look inside.
    fn enter(&mut self, folder: &DirEntry, path: String) -> Result<bool, Diagnostic> {
        if self.is_skipped(&path) {
            return Ok(false);
        }
        let real = |path: &Path| path.canonicalize().map_err(|error| unreadable(path, error));
        // A gem may hold the application that uses it.
        if path.starts_with("..") && real(folder.path())? == real(self.app_dir)? {
            return Ok(false);
        }
        if folder.path_is_symlink() {
            let ways = self.ways.entry(real(folder.path())?).or_default();
            *ways += 1;
            if *ways > MOST_WAYS_TO_A_FOLDER {
                return Err(unreadable(folder.path(), "too many links lead to it"));
            }
        }
        if !holds_samples(&self.parts(&path)) && is_root(folder.path()) {
            let is_gem =
                !gemspecs(folder.path()).is_empty() && !folder.path().join("init.rb").exists();
            // Bundler loads no gem that the lock file leaves out.
            if is_gem
                && self.bundle.is_locked
                && !self.bundle.local.contains(&path)
                && !path.starts_with("lib/")
            {
                return Ok(false);
            }
            self.roots.insert(path);
        }
        Ok(true)
    }

    fn file(&mut self, file: &DirEntry, path: String) -> Result<(), Diagnostic> {
        let Some(role) = self.role(&path).filter(|_| !self.is_skipped(&path)) else {
            return Ok(());
        };
        if !file.file_type().is_file() {
            return Err(unreadable(file.path(), "it is not a regular file"));
        }
        if !self.app_dir.join(&path).exists() {
            return Err(unreadable(file.path(), "its path is not UTF-8"));
        }
        self.files.insert(path, role);
        Ok(())
    }

    /// A link to nothing, such as to a secret that isn't checked in, matters only if it is source.
    fn fail(&self, error: &walkdir::Error, path: &str) -> Result<(), Diagnostic> {
        let full = error.path().unwrap_or(self.app_dir);
        let leads_nowhere = full.is_symlink() && !full.exists();
        if self.is_skipped(path) || leads_nowhere && self.role(path).is_none() {
            return Ok(());
        }
        Err(match error.io_error() {
            Some(cause) => unreadable(full, cause),
            None => unreadable(full, "it is a link to a folder that holds it"),
        })
    }
}

/// Whether a folder has the shape of a gem, a pack, a plugin or an engine.
fn is_root(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).exists();
    let is_in_plugins = || folder.parent().is_some_and(|up| up.ends_with("plugins"));
    let has_engine = || {
        let mut library = WalkDir::new(folder.join("lib")).into_iter().flatten();
        library.any(|entry| entry.file_name() == "engine.rb")
    };
    !gemspecs(folder).is_empty()
        // Packwerk also marks plain folders of code as packages.
        || has("package.yml") && ["app", "lib", "config"].into_iter().any(has)
        || has("init.rb") && is_in_plugins()
        || has_engine()
}
