//! The library's source, without what only its tests compile.

use std::fs;
use std::path::Path;

use syn::{Attribute, Item};

pub fn package() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Module {
    /// From the crate's root, as in `["verify", "driver"]`.
    pub path: Vec<String>,
    pub items: Vec<Item>,
}

pub fn modules() -> Vec<Module> {
    let mut found = Vec::new();
    add(
        Vec::new(),
        items_of(&package().join("src/lib.rs")),
        &mut found,
    );
    found
}

fn add(path: Vec<String>, items: Vec<Item>, found: &mut Vec<Module>) {
    let mut own = Vec::new();
    for item in items {
        match item {
            Item::Mod(inner) if is_conditional(&inner.attrs) => {}
            Item::Mod(inner) => {
                let path = [&path[..], &[inner.ident.to_string()]].concat();
                let items = inner
                    .content
                    .map_or_else(|| items_at(&path), |(_, items)| items);
                add(path, items, found);
            }
            Item::Use(import) if is_conditional(&import.attrs) => {}
            other => own.push(other),
        }
    }
    found.push(Module { path, items: own });
}

fn is_conditional(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|each| each.path().is_ident("cfg"))
}

fn items_at(path: &[String]) -> Vec<Item> {
    let base = package().join("src").join(path.join("/"));
    let files = [base.with_extension("rs"), base.join("mod.rs")];
    items_of(files.iter().find(|file| file.exists()).unwrap())
}

fn items_of(file: &Path) -> Vec<Item> {
    syn::parse_file(&fs::read_to_string(file).unwrap())
        .unwrap()
        .items
}
