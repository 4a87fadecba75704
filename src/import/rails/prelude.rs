//! The Ruby that says what Ruby's library, Rails and each gem do.

use std::collections::BTreeMap;
use std::rc::Rc;

use include_dir::{Dir, include_dir};

use crate::import::eval::{Source, Sources};
use crate::import::ruby::{FileId, Line, parse};

static PRELUDE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/import/prelude");

/// Lists the files in the order in which they are loaded. Those under `gems` follow, by name.
const ORDER: &str = "order.txt";

const FOR_SCANS: &str = "rails/scan.rb";

/// How a file under `gems` begins, before the names of the gems that it is for.
const FOR_GEMS: &str = "# Gems:";

fn text(path: &str) -> &'static str {
    PRELUDE
        .get_file(path)
        .and_then(|file| file.contents_utf8())
        .unwrap_or_default()
}

/// With no `gems` to go by, an application may use any.
pub fn parse_into(
    sources: &mut Sources,
    gems: &BTreeMap<String, String>,
    is_for_a_scan: bool,
) -> Result<Vec<FileId>, String> {
    let is_used = |path: &String| {
        let names = text(path)
            .lines()
            .next()
            .and_then(|it| it.strip_prefix(FOR_GEMS));
        gems.is_empty()
            || names.is_none_or(|it| it.split_whitespace().any(|name| gems.contains_key(name)))
    };
    let for_gems = PRELUDE.get_dir("gems").into_iter().flat_map(Dir::files);
    let mut for_gems: Vec<_> = for_gems
        .map(|file| file.path().to_string_lossy().into_owned())
        .collect();
    for_gems.sort();
    let paths = text(ORDER)
        .lines()
        .chain(is_for_a_scan.then_some(FOR_SCANS))
        .map(str::to_owned)
        .chain(for_gems.into_iter().filter(is_used));
    let each = paths.map(|path| {
        let tree = parse(
            Line {
                file: sources.next_id(),
                number: 1,
            },
            text(&path).as_bytes(),
        );
        let tree = tree.map_err(|error| {
            format!(
                "the importer's own `{path}` has an error at byte {}: {}",
                error.offset, error.message
            )
        })?;
        Ok(sources.add(Source {
            path: path.into(),
            is_prelude: true,
            is_setup: false,
            tree: Some(Rc::new(tree)),
            is_loaded: false,
        }))
    });
    each.collect()
}
