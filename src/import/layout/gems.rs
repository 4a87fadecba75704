//! The gems that an application uses, and the folders of those that it keeps itself.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use ruby_prism::{CallNode, Node, Visit};

use super::exclusions::Exclusions;
use super::{tidy, unreadable};
use crate::source::Diagnostic;

#[derive(Default)]
pub struct Bundle {
    pub versions: BTreeMap<String, String>,
    /// From the application's folder.
    pub local: BTreeSet<String>,
    pub is_locked: bool,
}

/// What one file lists.
#[derive(Default)]
struct Listed {
    versions: BTreeMap<String, String>,
    /// Each is a gem's folder, or a folder of those.
    paths: Vec<String>,
}

pub fn read(app_dir: &Path, exclusions: &Exclusions) -> Result<Bundle, Diagnostic> {
    let contents = |name: &str| match app_dir.join(name) {
        _ if exclusions.cover(name) => Ok(Vec::new()),
        path => match fs::metadata(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Ok(found) if !found.is_file() => Err(unreadable(&path, "it is not a regular file")),
            _ => fs::read(&path).map_err(|error| unreadable(&path, error)),
        },
    };
    let (mut locked, mut wanted) = (Listed::default(), Listed::default());
    for name in ["Gemfile.lock", "gems.locked"] {
        locked.read_lock(&String::from_utf8_lossy(&contents(name)?));
    }
    let own = gemspecs(app_dir);
    let own = own.iter().filter_map(|path| path.file_name()?.to_str());
    for name in ["Gemfile", "gems.rb"].into_iter().chain(own) {
        wanted.visit(&ruby_prism::parse(&contents(name)?).node());
    }

    let paths = locked.paths.iter().chain(&wanted.paths);
    let paths = paths.filter(|path| Path::new(path).is_relative());
    Ok(Bundle {
        is_locked: !locked.versions.is_empty(),
        local: paths.flat_map(|path| gems_at(app_dir, path)).collect(),
        versions: match locked.versions.is_empty() {
            true => wanted.versions,
            false => locked.versions,
        },
    })
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

pub fn gemspecs(folder: &Path) -> Vec<PathBuf> {
    let paths = entries(folder).map(|entry| entry.path());
    Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|end| end == "gemspec")))
}

/// Bundler looks in the folder, and in those directly inside it.
fn gems_at(app_dir: &Path, path: &str) -> Vec<String> {
    let is_gem = |path: &str| !gemspecs(&app_dir.join(path)).is_empty();
    if is_gem(path) || app_dir.join(path).join("lib").is_dir() {
        return vec![tidy(path)];
    }
    let inside =
        entries(&app_dir.join(path)).filter_map(|entry| entry.file_name().into_string().ok());
    let inside = inside.map(|name| tidy(&format!("{path}/{name}")));
    inside.filter(|path| is_gem(path)).collect()
}

impl Listed {
    fn read_lock(&mut self, text: &str) {
        let mut section = "";
        for line in text.lines() {
            let content = line.trim();
            match (line.len() - line.trim_start().len(), section) {
                (0, _) => section = content,
                (2, "PATH") => self
                    .paths
                    .extend(content.strip_prefix("remote: ").map(str::to_owned)),
                (4, "GEM" | "GIT" | "PATH") => {
                    let Some((name, rest)) = content.split_once(" (") else {
                        continue;
                    };
                    // A platform follows a dash.
                    let version = rest.split(['-', ')']).next().unwrap_or_default();
                    self.versions.insert(name.to_owned(), version.to_owned());
                }
                _ => {}
            }
        }
    }
}

impl<'pr> Visit<'pr> for Listed {
    fn visit_call_node(&mut self, call: &CallNode<'pr>) {
        let arguments = call
            .arguments()
            .map(|all| Vec::from_iter(all.arguments().iter()));
        let arguments = arguments.unwrap_or_default();
        let first = arguments.first().and_then(text);
        match call.name().as_slice() {
            b"gem" | b"add_dependency" | b"add_runtime_dependency" => {
                if let Some(name) = first {
                    let mut requirements = arguments.iter().skip(1).filter_map(text);
                    let version = requirements.find_map(|it| version_for(&name, &it));
                    let known = self.versions.entry(name).or_default();
                    *known = version.unwrap_or_else(|| known.clone());
                }
                self.paths.extend(arguments.last().and_then(path_option));
            }
            b"path" if call.receiver().is_none() => self.paths.extend(first),
            _ => {}
        }
        ruby_prism::visit_call_node(self, call);
    }
}

/// The one version that a requirement allows, or for Rails the oldest series.
fn version_for(gem: &str, requirement: &str) -> Option<String> {
    let (operator, version) =
        requirement.split_at(requirement.find(|it: char| it.is_ascii_digit())?);
    let mut numbers = version.trim().split('.');
    let (major, minor) = (numbers.next()?, numbers.next());
    match operator.trim() {
        "" | "=" if minor.is_some() => Some(version.trim().to_owned()),
        // An open range that begins long ago says nothing of what is installed.
        ">=" | ">" if major.parse::<u32>().ok()? < 7 => None,
        "" | "=" | "~>" | ">=" | ">" if matches!(gem, "rails" | "activerecord") => {
            Some(format!("{major}.{}", minor.unwrap_or("0")))
        }
        _ => None,
    }
}

fn text(node: &Node) -> Option<String> {
    let bytes = match node.as_string_node() {
        Some(string) => string.unescaped().to_vec(),
        None => node.as_symbol_node()?.unescaped().to_vec(),
    };
    String::from_utf8(bytes).ok()
}

fn path_option(options: &Node) -> Option<String> {
    let pairs = options.as_keyword_hash_node()?.elements();
    let mut pairs = pairs.iter().filter_map(|pair| pair.as_assoc_node());
    text(
        &pairs
            .find(|pair| text(&pair.key()).as_deref() == Some("path"))?
            .value(),
    )
}
