//! Which files Rails loads though nothing requires them.

use rustc_hash::FxHashSet;

use super::boot::Files;
use crate::import::eval::{Machine, Sources};
use crate::import::inflect::{camelize, underscore};
use crate::import::layout::Role;
use crate::import::ruby::{FileId, Kind, Node, Sym, sym};

fn configuration<'a>(files: &'a Files, sources: &'a Sources) -> impl Iterator<Item = &'a Node> {
    let roles = [Role::Application, Role::Environment, Role::Initializer].into_iter();
    let own = roles.flat_map(|role| files.with_role(role));
    own.filter_map(|file| sources[file].tree.as_deref())
}

fn texts_in(code: &Node) -> Vec<String> {
    let mut found = Vec::new();
    code.walk(&mut |node| {
        if let Kind::Str(text) = node.kind {
            found.push(text.to_string());
        }
    });
    found
}

/// The parts of the strings in some code, if they are read as paths.
fn folders_in(code: &Node) -> Vec<String> {
    let texts = texts_in(code);
    let parts = texts.iter().flat_map(|it| it.split(['/', ' ']));
    parts.map(str::to_owned).collect()
}

/// The files whose constants can be named: those under `app` and `lib`, and in any folder that the
/// configuration names.
pub(super) fn autoloaded(files: &Files, sources: &Sources) -> Vec<FileId> {
    let named = Vec::from_iter(configuration(files, sources).flat_map(folders_in));
    let is_named = |file: FileId| {
        sources[file]
            .path
            .split_once('/')
            .is_some_and(|(folder, _)| folder != "config" && named.iter().any(|it| it == folder))
    };
    // An engine that nothing declares may still be on the load path.
    let is_of_engine = |file: FileId| {
        ["/lib/", "/app/"]
            .iter()
            .any(|it| sources[file].path.contains(it))
    };
    let has_own_constant = |file: FileId| {
        let path = &sources[file].path;
        let own = |name: &Sym| path.ends_with(&format!("lib/{}.rb", underscore(&name.text())));
        sources.constants(file).iter().any(own)
    };
    let wanted = files.roles.iter().filter(|&&(file, role)| {
        matches!(role, Role::Code | Role::Library)
            || role == Role::Sample && has_own_constant(file)
            || role == Role::Other && (is_named(file) || is_of_engine(file))
    });
    wanted.map(|it| it.0).collect()
}

/// The files under `lib`, if the configuration puts it on a path from which any may be loaded.
pub(super) fn libraries_on_the_path(files: &Files, sources: &Sources) -> Vec<FileId> {
    let (mut is_eager, mut is_lazy, mut ignored) = (false, false, Vec::new());
    for tree in configuration(files, sources) {
        tree.walk(&mut |node| {
            let Kind::Call(call) = &node.kind else {
                return;
            };
            let names_lib = || folders_in(tree).iter().any(|it| it == "lib");
            match &*call.name.text() {
                "autoload_lib" | "autoload_lib_once" => {
                    is_eager = true;
                    ignored.extend(texts_in(node));
                }
                "eager_load_paths" | "paths" => is_eager |= names_lib(),
                "autoload_paths" | "autoload_once_paths" => is_lazy |= names_lib(),
                _ => {}
            }
        });
    }
    let is_under = |path: &str, it: &String| path == it || path.starts_with(&format!("{it}/"));
    let mut all = files.with_role(Role::Library);
    all.retain(|&file| {
        let below = sources[file].path.strip_prefix("lib/");
        // A lazy path may hold what is no Ruby, as a template. That is an error once it is named.
        (is_eager || is_lazy && sources[file].tree.is_some())
            && below.is_none_or(|path| !ignored.iter().any(|it| is_under(path, it)))
    });
    all
}

/// A file under `lib` is loaded once a file that is loaded names one of its constants.
pub(super) fn load_named(machine: &mut Machine, autoloaded: &[FileId]) {
    let (mut named, mut seen) = (FxHashSet::<Sym>::default(), FxHashSet::default());
    loop {
        let sources = &machine.sources;
        for file in sources
            .ids()
            .filter(|&it| sources[it].is_loaded && !sources[it].is_prelude && seen.insert(it))
        {
            sources[file].tree.iter().for_each(|tree| {
                tree.walk(&mut |node| match node.kind {
                    Kind::Constant(_, name) => _ = named.insert(name),
                    Kind::Str(text) if text.text().starts_with(char::is_uppercase) => {
                        named.extend(text.text().split("::").map(sym))
                    }
                    _ => {}
                })
            });
        }
        let is_named = |&file: &FileId| {
            let stem = sources[file]
                .path
                .rsplit('/')
                .next()
                .unwrap_or_default()
                .trim_end_matches(".rb");
            let own = camelize(stem);
            let defined = sources
                .constants(file)
                .into_iter()
                .map(|it| it.text().rsplit("::").next().unwrap_or_default().to_owned());
            let mut leaves: Vec<_> = defined.collect();
            if leaves.iter().any(|it| it.eq_ignore_ascii_case(&own)) {
                leaves.retain(|it| it.eq_ignore_ascii_case(&own));
            }
            leaves
                .iter()
                .chain([&own])
                .any(|it| named.contains(&sym(it)))
        };
        let wanted: Vec<_> = autoloaded
            .iter()
            .copied()
            .filter(|&it| !sources[it].is_loaded)
            .filter(is_named)
            .collect();
        if wanted.is_empty() {
            return;
        }
        wanted.into_iter().for_each(|file| machine.load(file));
    }
}
