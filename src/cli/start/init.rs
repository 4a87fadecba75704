//! `coexec init`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf, is_separator};

use clap::Args;
use coexec::Scan;

use crate::cli::exit::{Exit, Fatal};
use crate::cli::{output, scan};

const STARTER: &str = include_str!("starter.yaml");
const FILE_NAME: &str = "spec.yaml";

#[derive(Args)]
pub struct InitArgs {
    /// The file to create, or a folder to create spec.yaml or coexec.yaml in [default: .]
    path: Option<PathBuf>,
}

pub fn init(args: &InitArgs) -> Result<Exit, Fatal> {
    let app = args.path.as_deref().unwrap_or(Path::new(""));
    if app.join("app/models").is_dir() && app.join("db").is_dir() {
        return init_application(app);
    }
    let path = file_for(args.path.as_deref().unwrap_or(Path::new(FILE_NAME)));
    require_absent(&path)?;
    create(&path, STARTER)?;
    let (shown, argument) = (path.display(), shell_word(&path));
    output::print(&format!(
        "created `{shown}`, a small spec with one bug\nto find the bug, run: coexec check {argument}\n"
    ))?;
    Ok(Exit::Success)
}

/// `app` is empty for the working directory.
fn init_application(app: &Path) -> Result<Exit, Fatal> {
    let path = app.join(Scan::RULES);
    require_absent(&path)?;
    let is_here = app.as_os_str().is_empty();
    let read = scan::read(if is_here { Path::new(".") } else { app }, &[], &[]);
    let Ok(scan) = read.inspect_err(output::diagnose) else {
        return Ok(Exit::BadInput);
    };
    create(&path, &scan.suggestions())?;
    let (shown, command) = (path.display(), format!("coexec scan {}", shell_word(app)));
    output::print(&format!(
        "created `{shown}`, with rules that this application may have\ntake up those that it has, then run: {}\n",
        command.trim_end()
    ))?;
    Ok(Exit::Success)
}

fn require_absent(path: &Path) -> Result<(), Fatal> {
    if path.symlink_metadata().is_ok() {
        let help = "`init` never overwrites; give it another path".to_owned();
        return Err(Fatal::new(format!("`{}` already exists", path.display())).help(help));
    }
    Ok(())
}

/// A path with no extension is taken for a folder, since a search of folders would skip such a file.
fn file_for(path: &Path) -> PathBuf {
    let is_folder = path.is_dir()
        || path.to_string_lossy().ends_with(is_separator)
        || path.extension().is_none() && !path.exists();
    if is_folder {
        path.join(FILE_NAME)
    } else {
        path.to_owned()
    }
}

fn create(path: &Path, text: &str) -> Result<(), Fatal> {
    let failure = |error| Fatal::new(format!("can't create `{}`: {error}", path.display()));
    write_new(path, text).map_err(failure)
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let written = File::create_new(path)?.write_all(text.as_bytes());
    if written.is_err() {
        // Half a file would make the next attempt refuse.
        let _ = fs::remove_file(path);
    }
    written
}

/// The path as one argument that can be pasted into a shell.
fn shell_word(path: &Path) -> String {
    let mut word = path.to_string_lossy().into_owned();
    if word.starts_with('-') {
        word.insert_str(0, "./");
    }
    let is_plain = |c: char| c.is_alphanumeric() || is_separator(c) || "._-".contains(c);
    if word.chars().all(is_plain) {
        word
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
