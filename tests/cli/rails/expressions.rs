//! Single expressions, held against what Ruby and ActiveRecord make of them.

use std::fs;
use std::process::Command;

use super::{copy_of, has_ruby_with, import, source};
use crate::support::Output;

/// Each line's action has a run that breaks this, so it must be found, or the action be partial.
const PROPERTY: &str = "Perch.canary.resolves";

fn keeps_the_real_run_of_each_line(name: &str) {
    if !has_ruby_with(&[
        "action_controller",
        "active_job",
        "active_record",
        "sqlite3",
    ]) {
        return;
    }
    let list = source("expressions").join(name);
    let mut ruby = Command::new("ruby");
    let controller = Output::of(ruby.arg(source("expressions.rb")).arg(&list));
    assert_eq!(controller.code, 0, "{}", controller.stderr);
    let project = copy_of("expressions/app");
    project.write("shop/app/models/lines_controller.rb", &controller.stdout);
    import(&project);
    let command =
        format!("check shop.yaml --property {PROPERTY} --all --format json --timeout 120");
    let report = &project.coexec(&command).json()["specs"][0];
    let listed = |key: &str| report[key].as_array().cloned().unwrap_or_default();
    let mut found = listed("checks");
    found.retain(|check| check["verdict"] == "violated");
    let partial = listed("partial_actions");
    let lines = fs::read_to_string(list).unwrap();
    let lost = lines.lines().zip(1..).filter(|(_, number)| {
        let action = format!("LinesController#line{number}");
        found
            .iter()
            .chain(&partial)
            .all(|it| it["action"] != action)
    });
    let lost = Vec::from_iter(lost.map(|it| it.0));
    assert!(lost.is_empty(), "{}", lost.join("\n"));
    assert!(partial.len() * 10 < lines.lines().count(), "{partial:?}");
}

#[test]
fn collections_and_control_flow_keep_their_real_runs() {
    keeps_the_real_run_of_each_line("collections.txt");
}

#[test]
fn objects_and_strings_keep_their_real_runs() {
    keeps_the_real_run_of_each_line("objects.txt");
}

#[test]
fn records_and_relations_keep_their_real_runs() {
    keeps_the_real_run_of_each_line("records.txt");
}

#[test]
fn callbacks_options_and_errors_keep_their_real_runs() {
    keeps_the_real_run_of_each_line("declarations.txt");
}

#[test]
fn jobs_and_writes_through_associations_keep_their_real_runs() {
    keeps_the_real_run_of_each_line("writes.txt");
}

#[test]
fn records_that_are_reached_in_two_ways_keep_their_real_runs() {
    keeps_the_real_run_of_each_line("aliases.txt");
}

#[test]
fn numbers_times_and_strings_keep_their_real_runs() {
    keeps_the_real_run_of_each_line("values.txt");
}

#[test]
fn the_parts_of_a_request_keep_their_real_runs() {
    keeps_the_real_run_of_each_line("params.txt");
}
