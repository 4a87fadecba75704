//! The page's table of folders is complete, and each imports only from the rows above it.

use std::collections::BTreeSet;

use syn::visit::{self, Visit};
use syn::{ItemUse, UseTree};
use walkdir::WalkDir;

use crate::sources::{Module, modules, package};

const PAGE: &str = include_str!("../../docs/architecture.md");

/// The names in the first column of the table under a heading.
fn rows(heading: &str) -> Vec<&'static str> {
    let (_, rest) = PAGE.split_once(&format!("\n## {heading}\n")).unwrap();
    let section = rest.split("\n## ").next().unwrap();
    let cells = section
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split_once(" |"));
    cells
        .flat_map(|(cell, _)| cell.split(", "))
        .map(|name| name.trim_matches('`'))
        .collect()
}

/// Each path that a module names, as far as its segments go.
#[derive(Default)]
struct Paths(Vec<Vec<String>>);

impl Paths {
    fn import(&mut self, mut prefix: Vec<String>, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => {
                prefix.push(path.ident.to_string());
                return self.import(prefix, &path.tree);
            }
            UseTree::Group(group) => {
                return (group.items.iter()).for_each(|each| self.import(prefix.clone(), each));
            }
            UseTree::Name(name) => prefix.push(name.ident.to_string()),
            UseTree::Rename(rename) => prefix.push(rename.ident.to_string()),
            UseTree::Glob(_) => {}
        }
        self.0.push(prefix);
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.import(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(
            path.segments
                .iter()
                .map(|each| each.ident.to_string())
                .collect(),
        );
        visit::visit_path(self, path);
    }
}

fn paths(module: &Module) -> Vec<Vec<String>> {
    let mut paths = Paths::default();
    module.items.iter().for_each(|item| paths.visit_item(item));
    paths.0
}

/// The name under the crate's root that a path leads through, if it leaves its own folder.
fn folder_of<'a>(module: &Module, path: &'a [String]) -> Option<&'a str> {
    let ups = path
        .iter()
        .take_while(|segment| *segment == "super")
        .count();
    let name = match path.first()?.as_str() {
        "crate" => path.get(1),
        _ if ups == module.path.len() => path.get(ups),
        _ => None,
    };
    name.map(String::as_str)
}

#[test]
fn a_folder_imports_only_from_the_rows_above_it() {
    let layers = rows("The layers");
    let rank = |name: &str| {
        layers
            .iter()
            .position(|row| row.trim_end_matches(".rs") == name)
    };
    let (mut checked, mut upward) = (0, BTreeSet::new());
    for module in modules().iter().filter(|module| !module.path.is_empty()) {
        let own = rank(&module.path[0]).unwrap();
        for path in paths(module) {
            if let Some(folder) = folder_of(module, &path) {
                checked += 1;
                if rank(folder).is_none_or(|other| other > own) {
                    upward.insert(format!(
                        "{} uses {}",
                        module.path.join("::"),
                        path.join("::")
                    ));
                }
            }
        }
    }
    assert!(checked > 0 && upward.is_empty(), "{upward:#?}");
}

#[test]
fn only_the_solver_names_the_solvers_crates() {
    let names_one = |module: &Module| {
        let crates = ["z3", "z3_sys", "batsat"].map(String::from);
        paths(module)
            .iter()
            .any(|path| path.len() > 1 && crates.contains(&path[0]))
    };
    let users = modules()
        .into_iter()
        .filter(names_one)
        .map(|module| module.path[0].clone());
    assert_eq!(BTreeSet::from_iter(users), ["solver".to_owned()].into());
}

#[test]
fn the_page_lists_every_folder_and_no_other() {
    let src = package().join("src");
    let entries = WalkDir::new(&src).min_depth(1).into_iter();
    let entries = entries
        .filter_entry(|entry| entry.file_name() != "tests" && entry.file_name() != "snapshots");
    let mut present = BTreeSet::new();
    for entry in entries.map(Result::unwrap) {
        let name = entry.path().strip_prefix(&src).unwrap().to_str().unwrap();
        let is_root = ["lib.rs", "main.rs"].contains(&name);
        if entry.file_type().is_dir() || entry.depth() == 1 && !is_root {
            present.insert(name.replace('\\', "/"));
        }
    }
    let listed = [rows("The layers"), rows("Folders inside them")].concat();
    let listed = BTreeSet::from_iter(listed.into_iter().map(String::from));
    let odd = Vec::from_iter(present.symmetric_difference(&listed));
    assert!(odd.is_empty(), "{odd:?}");
}
