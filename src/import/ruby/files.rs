//! Finds and parses an application's Ruby files.

use std::path::Path;

use walkdir::WalkDir;

use super::{Node, Place, parse};
use crate::import::spec::Gap;

/// These hold scripts and templates, which the running application doesn't load.
const NOT_LOADED: [&str; 4] = ["lib/tasks", "lib/generators", "lib/templates", "app/assets"];

/// The tree of each `.rb` file at or under `start`, in the order of their paths.
pub fn parse_under(root: &Path, start: &str, gaps: &mut Vec<Gap>) -> Vec<Node> {
    let relative = |path: &Path| {
        let parts = path.strip_prefix(root).unwrap_or(path).iter();
        let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
        parts.join("/")
    };
    let unreadable = |file: &str| Gap::new(&Place::top_of(file), "a file that can't be read");
    let mut trees = Vec::new();
    if !root.join(start).exists() {
        return trees;
    }
    let walk = WalkDir::new(root.join(start)).follow_links(true);
    let walk = walk.sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| !NOT_LOADED.contains(&&*relative(entry.path()))) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                gaps.push(unreadable(&relative(error.path().unwrap_or(root))));
                continue;
            }
        };
        let file = relative(entry.path());
        if entry.file_type().is_file() && file.ends_with(".rb") {
            let source = std::fs::read(entry.path()).map_err(|_| unreadable(&file));
            match source.and_then(|source| parse(&file, &source)) {
                Ok(tree) => trees.push(tree),
                Err(gap) => gaps.push(gap),
            }
        }
    }
    trees
}
