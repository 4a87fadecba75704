//! Which files a `require` loads. Where its path is computed, that is any which it may name.

use std::rc::Rc;

use globset::GlobBuilder;

use crate::import::eval::{Machine, Value};
use crate::import::layout::Role;
use crate::import::ruby::FileId;

pub fn install(machine: &mut Machine, roles: &Rc<Vec<(FileId, Role)>>) {
    machine.primitive("ending", |m, args| {
        let known = args.name_at(0).map(|it| it.to_string());
        Ok((known.or_else(|| m.known_ending(args.at(0))))
            .map_or(Value::Nil, |it| Value::string(&it)))
    });
    let files = roles.clone();
    // Whether all that the path may name is run at some point, or nil if it names no file.
    machine.primitive("run?", move |m, args| {
        let ending = ending(m, args.at(0)).unwrap_or_default();
        let is_named = |file: FileId| format!("/{}", m.sources[file].path).ends_with(&ending);
        let named = files.iter().filter(|it| is_named(it.0));
        let each = named.map(|it| !matches!(it.1, Role::RoutesPart | Role::Migration));
        Ok(each.reduce(|a, b| a && b).map_or(Value::Nil, Value::truth))
    });
    let files = roles.clone();
    machine.primitive("require", move |m, args| {
        let is_on_load_path = args.name_at(0).is_some() && *args.at(1) != Value::TRUE;
        let folder = if is_on_load_path { "/lib" } else { "" };
        match ending(m, args.at(0)) {
            Some(ending) => load(m, &files, |path, role| {
                let is_by_name = matches!(role, Role::Initializer | Role::Sample);
                (is_code(role) || is_by_name && args.name_at(0).is_some())
                    && path.ends_with(&format!("{folder}{ending}"))
            }),
            None => {
                let start = m.known_beginning(args.at(0)).map(|it| it.to_string());
                let start = start.filter(|it| it.starts_with(char::is_alphanumeric));
                let start = format!("/{}", start.unwrap_or_default());
                load(m, &files, |path, role| {
                    role == Role::Library && path.contains(&start)
                })
            }
        }
        Ok(Value::TRUE)
    });
    let files = roles.clone();
    machine.primitive("require_matching", move |m, args| {
        // One that names no folder could be anywhere.
        let pattern = ending(m, args.at(0)).filter(|it| {
            let folders = it.rsplit_once('/').map_or("", |parts| parts.0);
            folders.contains(char::is_alphanumeric)
        });
        let glob = pattern.and_then(|ending| {
            let whole = match ending.strip_prefix('/') {
                Some(below) => format!("**/{below}"),
                None => format!("**/*{ending}"),
            };
            GlobBuilder::new(&whole)
                .literal_separator(true)
                .build()
                .ok()
        });
        match glob.map(|it| it.compile_matcher()) {
            Some(glob) => load(m, &files, |path, role| is_code(role) && glob.is_match(path)),
            None => load(m, &files, |_, role| role == Role::Library),
        }
        Ok(Value::TRUE)
    });
}

/// What the file's path ends with. That begins with `/` unless the first name is only partly known.
fn ending(machine: &Machine, path: &Value) -> Option<String> {
    let known = match path.name() {
        Some(whole) => format!("/{whole}"),
        None => machine.known_ending(path)?,
    };
    let mut parts: Vec<_> = known.split('/').collect();
    if let Some(up) = parts.iter().rposition(|&it| it == "..") {
        parts.splice(..=up, [""]);
    }
    let (first, rest) = parts.split_first()?;
    let rest = rest.iter().filter(|&&it| !matches!(it, "" | "."));
    let tidy = rest.fold((*first).to_owned(), |path, part| format!("{path}/{part}"));
    Some(format!("{}.rb", tidy.trim_end_matches(".rb")))
}

fn is_code(role: Role) -> bool {
    matches!(role, Role::Library | Role::Other | Role::Code)
}

fn load(machine: &mut Machine, files: &[(FileId, Role)], matches: impl Fn(&str, Role) -> bool) {
    for &(file, role) in files {
        if matches(&format!("/{}", machine.sources[file].path), role) {
            machine.load(file);
        }
    }
}
