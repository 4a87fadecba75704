//! The keys of an application's YAML files.

use std::path::{Component, Path};

use indexmap::IndexMap;
use serde::de::IgnoredAny;

use super::boot::Files;
use crate::import::eval::{Item, Machine, Value};

/// Ruby reads these as something other than strings.
const SPECIAL: [&str; 7] = ["true", "false", "yes", "no", "on", "off", "null"];

pub fn install(machine: &mut Machine, files: &Files) {
    let (root, exclusions) = (files.root.to_owned(), files.layout.exclusions.clone());
    machine.primitive("settings_in", move |m, args| {
        let keys = args
            .name_at(0)
            .map(|path| path.text())
            .filter(|path| !exclusions.cover(path))
            .and_then(|path| keys_in(&root, Path::new(&*path)));
        Ok(keys.map_or(Value::Nil, |keys| {
            let items = keys.iter().map(|key| Item::one(None, Value::string(key)));
            m.array(items.collect())
        }))
    });
}

/// `None` unless the file is in the application, and is a mapping whose keys are plain names.
fn keys_in(root: &Path, path: &Path) -> Option<Vec<String>> {
    let is_inside = path
        .components()
        .all(|it| matches!(it, Component::Normal(_)));
    let bytes = is_inside.then(|| std::fs::read(root.join(path)))?.ok()?;
    let mapping: IndexMap<String, IgnoredAny> = serde_saphyr::from_slice(&bytes).ok()?;
    let is_name = |key: &String| key.starts_with(char::is_lowercase) && !SPECIAL.contains(&&**key);
    let keys: Vec<_> = mapping.into_keys().collect();
    (!keys.is_empty() && keys.iter().all(is_name)).then_some(keys)
}
