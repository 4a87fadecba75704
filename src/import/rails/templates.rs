//! Views. One is followed only if it names something that writes.

use std::rc::Rc;

use super::boot::Files;
use crate::import::eval::{Machine, Source, Sources};
use crate::import::layout::Role;
use crate::import::ruby::{FileId, Line, parse};

/// The Ruby in an ERB template, each piece on its own line.
fn embedded_ruby(text: &str) -> String {
    let mut code = String::new();
    let keep_lines = |code: &mut String, text: &str| code.extend(text.matches('\n'));
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("<%") {
        let (tag, later) = after.split_once("%>").unwrap_or((after, ""));
        keep_lines(&mut code, before);
        if tag.trim_start().starts_with(['#', '%']) && !tag.contains('\n') || tag.starts_with('#') {
            keep_lines(&mut code, tag);
        } else {
            code += tag.trim_start_matches(['=', '-']).trim_end_matches('-');
            code.push(';');
        }
        rest = later;
    }
    code
}

/// Those that are in Ruby or ERB, and parse.
pub fn parse_into(files: &Files, sources: &mut Sources) -> Vec<FileId> {
    let mut found = Vec::new();
    for file in files
        .layout
        .files
        .iter()
        .filter(|it| it.role == Role::Template)
    {
        let Ok(bytes) = files.bytes(&file.path) else {
            continue;
        };
        let text = String::from_utf8_lossy(&bytes);
        let code = match file.path.rsplit('.').next() {
            Some("erb") => embedded_ruby(&text),
            Some("jbuilder" | "builder" | "rb" | "ruby" | "rsb") => text.into_owned(),
            _ => continue,
        };
        if let Ok(tree) = parse(
            Line {
                file: sources.next_id(),
                number: 1,
            },
            code.as_bytes(),
        ) {
            found.push(sources.add(Source {
                path: file.path.clone(),
                is_prelude: false,
                is_setup: false,
                tree: Some(Rc::new(tree)),
                is_loaded: false,
            }));
        }
    }
    found
}

/// Has the writes in templates listed among those that no way in is known to reach.
pub fn declare(machine: &mut Machine, views: &[FileId]) {
    for &file in views {
        machine.sources[file].is_loaded = true;
    }
}
