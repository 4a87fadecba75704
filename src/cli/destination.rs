//! Where a report or a baseline goes.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

use super::exit::Fatal;

/// A file that is replaced whole or not at all.
pub struct Destination {
    given: PathBuf,
    /// With links followed, so that a link is written through and not replaced.
    real: PathBuf,
}

impl Destination {
    /// Refuses at once what would fail after a long run.
    pub fn new(path: &Path) -> Result<Self, Fatal> {
        let destination = Self {
            given: path.to_owned(),
            real: real(path),
        };
        let ends_as_folder = path.to_string_lossy().ends_with(path::is_separator);
        if path.is_dir() || ends_as_folder {
            return Err(destination.refusal("it names a folder"));
        }
        if !destination.is_stream() {
            if !destination.real.parent().is_some_and(Path::is_dir) {
                return Err(destination.refusal("its folder doesn't exist"));
            }
            let drafted = destination.draft();
            drafted.map_err(|error| destination.failure(&error))?;
        }
        Ok(destination)
    }

    /// The same, and refuses to replace what a run reads.
    pub fn for_report(path: &Path, inputs: &[PathBuf]) -> Result<Self, Fatal> {
        let file = Self::new(path)?;
        // No report is of these kinds, and a spec that failed to load doesn't tell what it stands for.
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let reason = match extension.to_str() {
            _ if inputs.iter().any(|input| file.is(input)) => "it is an input of this run",
            Some("yaml" | "yml") if path.is_file() => "it may be a spec",
            Some("rb" | "rake" | "sql") if path.is_file() => "it is source code",
            _ => return Ok(file),
        };
        Err(file.refusal(reason))
    }

    /// Until the result is dropped, no other run gets past this for a file in the same folder.
    pub fn lock(&self) -> Option<File> {
        // The file itself is replaced, and so can't hold the lock.
        let folder = File::open(self.real.parent()?).ok()?;
        folder.lock().ok().map(|()| folder)
    }

    pub fn is(&self, path: &Path) -> bool {
        self.real == real(path)
    }

    pub fn path(&self) -> &Path {
        &self.given
    }

    pub fn write(&self, text: &str) -> Result<(), Fatal> {
        let written = match self.is_stream() {
            true => (OpenOptions::new().append(true).open(&self.given))
                .and_then(|mut stream| stream.write_all(text.as_bytes())),
            false => self.replace(text),
        };
        match written {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(self.failure(&error)),
            _ => Ok(()),
        }
    }

    pub fn refusal(&self, reason: &str) -> Fatal {
        Fatal::new(format!("can't write `{}`: {reason}", self.given.display()))
    }

    fn failure(&self, error: &io::Error) -> Fatal {
        // The error's own text would name the temporary file.
        self.refusal(&error.kind().to_string())
    }

    /// A device or a pipe must be written to, not replaced.
    fn is_stream(&self) -> bool {
        let inherited = ["/dev/stdout", "/dev/stderr", "/dev/fd"];
        inherited.iter().any(|name| self.given.starts_with(name))
            || fs::metadata(&self.given).is_ok_and(|found| !found.is_file())
    }

    fn replace(&self, text: &str) -> io::Result<()> {
        let mut draft = self.draft()?;
        draft.write_all(text.as_bytes())?;
        if let Ok(old) = fs::metadata(&self.real) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&self.real)?;
        Ok(())
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        match fs::metadata(&self.real) {
            Ok(old) if old.permissions().readonly() => {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let folder = self.real.parent().unwrap_or(Path::new("."));
        // Opened like any new file, since a temporary one is private to its owner.
        let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
        tempfile::Builder::new().make_in(folder, create)
    }
}

fn real(path: &Path) -> PathBuf {
    let absolute = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let unborn = || {
        Some(
            absolute
                .parent()?
                .canonicalize()
                .ok()?
                .join(path.file_name()?),
        )
    };
    let found = path.canonicalize().ok().or_else(unborn);
    found.unwrap_or(absolute)
}
