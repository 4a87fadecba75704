//! Names for a file that don't depend on the working directory.

use std::env;
use std::path::{self, Component, Path, PathBuf};

/// The absolute path, with the links among its folders followed. The file need not exist.
pub fn resolved(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = |folder: &Path| {
        let rest = path.strip_prefix(folder).ok()?;
        Some(folder.canonicalize().ok()?.join(rest))
    };
    let found = path.ancestors().skip(1).find_map(real);
    found.unwrap_or(path)
}

/// The way to `path` from a resolved folder, with `/` between its parts on every system.
pub fn relative(path: &Path, folder: &Path) -> String {
    let path = resolved(path);
    let way = pathdiff::diff_paths(&path, folder).unwrap_or(path);
    let parts = way.components().filter(|part| *part != Component::RootDir);
    let parts: Vec<_> = parts
        .map(|part| part.as_os_str().to_string_lossy())
        .collect();
    parts.join("/")
}

/// From the top of the file's Git repository, or outside one from the working directory.
pub fn in_project(path: &str) -> String {
    let path = resolved(Path::new(path));
    let repository = path.ancestors().find(|each| each.join(".git").exists());
    let working = || env::current_dir().and_then(|folder| folder.canonicalize());
    let top = repository.map_or_else(|| working().unwrap_or_default(), Path::to_owned);
    relative(&path, &top)
}

/// The same file, named with no `.`, and with no `..` after a folder that is not a link.
pub fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() && !tidy.is_symlink() => {
                tidy.pop();
            }
            _ => tidy.push(part),
        }
    }
    tidy
}
