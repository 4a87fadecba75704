//! End-to-end tests of the binary. They are one crate, so that they are linked once.
#![cfg(test)]

mod action;
mod bad_input;
mod baseline;
mod boundary;
mod color;
mod compare;
mod docs;
mod driver;
mod errors;
mod exit_codes;
mod expected;
mod failures;
mod folders;
mod formats;
mod generated_specs;
mod html;
mod induction;
mod json;
mod limits;
mod models;
mod odd_names;
mod outputs;
mod paths;
mod rails;
mod report_schemas;
mod run;
mod saved_files;
mod selection;
mod smt;
mod spec_schema;
mod start;
mod support;
mod text;
mod use_after_delete;
mod watch;
