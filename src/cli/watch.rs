//! `--watch`.
//!
//! Each check is a process of its own. It then behaves exactly as it would without `--watch`, and
//! a query that Z3 doesn't give up can't pile up behind later ones.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, io, slice, thread};

use coexec::Spec;
use tempfile::TempDir;

use super::args::Common;
use super::exit::{Exit, Fatal};
use super::interrupt::Trap;
use super::output;
use super::paths::spec_files;

const POLL: Duration = Duration::from_millis(250);
const CHILD_POLL: Duration = Duration::from_millis(20);

/// A hash of each readable file. Contents, unlike times and inodes, tell an edit from a mere save.
type Snapshot = BTreeMap<PathBuf, u64>;

pub fn run(common: &Common, inputs: impl Fn() -> Vec<PathBuf>) -> Result<Exit, Fatal> {
    let trap = Trap::set();
    let failed = |error| Fatal::new(format!("can't run the check: {error}"));
    let own_cache = (common.cache.is_none().then(tempfile::tempdir).transpose()).map_err(failed)?;
    let arguments = arguments(own_cache.as_ref().map(TempDir::path));
    let mut checked = None;
    while !trap.is_sprung() {
        // Taken before the check, so that an edit made during it is not missed.
        let seen = snapshot(common, inputs());
        if checked.as_ref() != Some(&seen) {
            if checked.replace(seen).is_some() {
                output::complain(&"\nchecking again\n");
            }
            check(&arguments, &trap).map_err(failed)?;
            if !trap.is_sprung() {
                output::complain(&"\nwatching for changes; Ctrl-C stops");
            }
        }
        thread::sleep(POLL);
    }
    Ok(Exit::Interrupted)
}

/// The check's own reports are no specs, so they set off no other.
pub fn specs(common: &Common) -> Vec<PathBuf> {
    // A path that has no spec now is the check's to report, and may have one later.
    let specs = |path| spec_files(slice::from_ref(path)).unwrap_or_default();
    common.paths.iter().flat_map(specs).collect()
}

fn snapshot(common: &Common, mut pending: Vec<PathBuf>) -> Snapshot {
    pending.extend(common.reports.baseline.clone());
    let mut snapshot = Snapshot::new();
    while let Some(file) = pending.pop() {
        if let Some((identity, hash)) = fingerprint(&file)
            && snapshot.insert(identity, hash).is_none()
            && file.extension().is_none_or(|it| it != "rb" && it != "erb")
        {
            pending.extend(Spec::survey(&file).unwrap_or_default());
        }
    }
    snapshot
}

fn fingerprint(file: &Path) -> Option<(PathBuf, u64)> {
    // Reading a pipe would take its text from the check.
    let identity = file.canonicalize().ok().filter(|file| file.is_file())?;
    let mut hasher = DefaultHasher::new();
    fs::read(&identity).ok()?.hash(&mut hasher);
    Some((identity, hasher.finish()))
}

fn check(arguments: &[OsString], trap: &Trap) -> io::Result<()> {
    let mut child = Command::new(env::current_exe()?).args(arguments).spawn()?;
    while child.try_wait()?.is_none() {
        if trap.is_sprung() {
            child.kill()?;
        }
        thread::sleep(CHILD_POLL);
    }
    Ok(())
}

/// This process's arguments, with a cache for the flag. It comes before any path of the same name.
fn arguments(cache: Option<&Path>) -> Vec<OsString> {
    let mut arguments: Vec<_> = env::args_os().skip(1).collect();
    if let Some(at) = arguments.iter().position(|argument| argument == "--watch") {
        let flags = cache.map(|folder| ["--cache".into(), folder.into()]);
        arguments.splice(at..=at, flags.into_iter().flatten());
    }
    arguments
}
