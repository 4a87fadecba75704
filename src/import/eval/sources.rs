//! The files that may be loaded, and which constants each defines.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::import::inflect::underscore;
use crate::import::place::Place;
use crate::import::ruby::{FileId, Kind, Line, Node, Sym, sym};

pub struct Source {
    /// From the application's folder.
    pub path: Arc<str>,
    pub is_prelude: bool,
    /// Whether it is run to set other code up, and so is the home of no class.
    pub is_setup: bool,
    /// `None` if it has a syntax error.
    pub tree: Option<Rc<Node>>,
    pub is_loaded: bool,
}

#[derive(Default)]
pub struct Sources {
    files: Vec<Source>,
    /// By the constant's full name.
    definitions: FxHashMap<Sym, Vec<FileId>>,
}

impl std::ops::Index<FileId> for Sources {
    type Output = Source;

    fn index(&self, id: FileId) -> &Source {
        &self.files[id.0 as usize]
    }
}

impl std::ops::IndexMut<FileId> for Sources {
    fn index_mut(&mut self, id: FileId) -> &mut Source {
        &mut self.files[id.0 as usize]
    }
}

impl Sources {
    pub fn next_id(&self) -> FileId {
        FileId(self.files.len() as u32)
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn add(&mut self, source: Source) -> FileId {
        self.files.push(source);
        FileId(self.files.len() as u32 - 1)
    }

    pub fn is_in_a_method(&self, line: Line) -> bool {
        let mut found = false;
        if let Some(tree) = &self[line.file].tree {
            tree.walk(&mut |node| {
                if let Kind::Def(_, routine) = &node.kind {
                    routine.body.walk(&mut |it| found |= it.line == line);
                }
            });
        }
        found
    }

    pub fn place(&self, line: Line) -> Place {
        Place {
            file: self[line.file].path.clone(),
            line: line.number,
        }
    }

    /// Lets a file be loaded when one of its constants is first named.
    pub fn autoload(&mut self, file: FileId) {
        for name in self.constants(file) {
            self.definitions.entry(name).or_default().push(file);
        }
    }

    /// The full names of the classes, modules and other constants at a file's top and in its namespaces.
    pub fn constants(&self, file: FileId) -> Vec<Sym> {
        let mut found = Vec::new();
        self[file]
            .tree
            .iter()
            .for_each(|tree| gather(tree, "", &mut found));
        found.sort();
        found.dedup();
        found
    }

    /// The other files that are named after the constants which a file opens, the outermost first.
    pub(super) fn namespaces(&self, file: FileId) -> Vec<FileId> {
        let mut names = self.constants(file);
        names.sort_by_cached_key(|name| name.text());
        let is_outer = |name: &Sym| {
            names
                .iter()
                .any(|it| it.text().starts_with(&format!("{name}::")))
        };
        let outer = names.iter().copied().filter(is_outer);
        outer
            .flat_map(|name| self.named_after(name))
            .filter(|&it| it != file)
            .collect()
    }

    pub(super) fn named_after(&self, name: Sym) -> Vec<FileId> {
        let ending = simple(&format!("/{}.rb", underscore(&name.text())));
        let files = self.definitions.get(&name).into_iter().flatten().copied();
        files
            .filter(|&file| simple(&self[file].path).ends_with(&ending))
            .collect()
    }

    /// The file to load for a constant: the one that is named after it, or else all that define it.
    pub(super) fn defining(&self, name: Sym) -> Option<Vec<FileId>> {
        let files = self.definitions.get(&name)?;
        let own = self.named_after(name);
        let folder = simple(&format!("/{}/", underscore(&name.text())));
        let beside = files
            .iter()
            .copied()
            .filter(|&file| !simple(&self[file].path).contains(&folder));
        Some(if own.is_empty() {
            beside.collect()
        } else {
            own
        })
    }
}

/// Acronyms and underscores are the application's to spell.
fn simple(path: &str) -> String {
    path.replace('_', "").to_lowercase()
}

fn written(node: &Node) -> Option<String> {
    match &node.kind {
        Kind::Constant(None, name) => Some(name.to_string()),
        Kind::Constant(Some(outer), name) => Some(format!("{}::{name}", written(outer)?)),
        Kind::TopLevel => Some(String::new()),
        _ => None,
    }
}

fn gather(node: &Node, outer: &str, found: &mut Vec<Sym>) {
    let (name, body) = match &node.kind {
        Kind::Sequence(parts) => return parts.iter().for_each(|part| gather(part, outer, found)),
        Kind::If(parts) => {
            return parts[1..]
                .iter()
                .for_each(|part| gather(part, outer, found));
        }
        Kind::Class(name, _, body) => (&**name, Some(&**body)),
        Kind::Module(parts) => (&parts[0], Some(&parts[1])),
        Kind::Assign(parts) => (&parts[0], None),
        _ => return,
    };
    let Some(name) = written(name) else { return };
    let full = match name.strip_prefix("::") {
        Some(absolute) => absolute.to_owned(),
        None if outer.is_empty() => name,
        None => format!("{outer}::{name}"),
    };
    found.extend(full.match_indices("::").map(|(at, _)| sym(&full[..at])));
    found.push(sym(&full));
    body.into_iter().for_each(|body| gather(body, &full, found));
}
