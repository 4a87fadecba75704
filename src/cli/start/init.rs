//! `coexec init`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf, is_separator};

use clap::Args;

use crate::cli::exit::{Exit, Fatal};
use crate::cli::output;

const STARTER: &str = include_str!("starter.yaml");
const FILE_NAME: &str = "spec.yaml";

#[derive(Args)]
pub struct InitArgs {
    /// The file to create, or a folder to create spec.yaml in
    #[arg(default_value = FILE_NAME)]
    path: PathBuf,
}

pub fn init(args: &InitArgs) -> Result<Exit, Fatal> {
    let path = file_for(&args.path);
    let shown = path.display();
    if path.symlink_metadata().is_ok() {
        let help = "`init` never overwrites; give it another path".to_owned();
        return Err(Fatal::new(format!("`{shown}` already exists")).help(help));
    }
    create(&path).map_err(|error| Fatal::new(format!("can't create `{shown}`: {error}")))?;
    let argument = shell_word(&path);
    output::print(&format!(
        "created `{shown}`, a small spec with one bug\nto find the bug, run: coexec check {argument}\n"
    ))?;
    Ok(Exit::Success)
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

fn create(path: &Path) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let written = File::create_new(path)?.write_all(STARTER.as_bytes());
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
