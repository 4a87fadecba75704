//! The importer's routing language, held against ActionPack's.

use std::ffi::OsStr;
use std::process::Command;

use serde::Deserialize;

use super::{has_ruby_with, source};
use crate::support::Output;

/// One line from `routes_agree.rb`.
#[derive(Deserialize)]
struct Comparison {
    name: String,
    routes: usize,
    missed: Vec<String>,
    extra: Vec<String>,
}

fn compare(arguments: &[&OsStr]) -> Option<Vec<Comparison>> {
    if !has_ruby_with(&["action_controller"]) {
        return None;
    }
    let mut ruby = Command::new("ruby");
    let output = Output::of(ruby.arg(source("routes_agree.rb")).args(arguments));
    assert_eq!(output.code, 0, "{}", output.stderr);
    let parse = |line| serde_json::from_str(line).unwrap();
    Some(output.stdout.lines().map(parse).collect())
}

#[test]
fn every_form_and_random_files_give_the_routes_of_action_pack() {
    let Some(all) = compare(&[source("routes/forms.rb").as_os_str(), "100".as_ref()]) else {
        return;
    };
    for Comparison {
        name,
        missed,
        extra,
        ..
    } in &all
    {
        assert!(missed.is_empty(), "{name}\nmissed {missed:?}");
        assert!(extra.is_empty(), "{name}\nextra {extra:?}");
    }
    assert!(all.iter().map(|each| each.routes).sum::<usize>() > 1000);
}

#[test]
fn the_routes_of_other_gems_are_found() {
    let Some(all) = compare(&["--alone".as_ref(), source("routes/gems.rb").as_os_str()]) else {
        return;
    };
    let found = &all[0].extra;
    for route in [
        "ANY /users people/sessions#*",
        "ANY /users devise/passwords#*",
        "ANY /admin/staff admin/sessions#*",
        "DELETE /quit people/sessions#destroy",
        "PATCH /console consoles#update",
        "GET  landing#show",
        "ANY  oauth_applications#*",
        "ANY  auth/tokens#*",
    ] {
        assert!(found.iter().any(|each| each == route), "{route}: {found:?}");
    }
}
