//! Reading from disk, and `include`.

use std::fs;

use super::messages;
use crate::model::Model;
use crate::source::Diagnostics;
use crate::typecheck::load;

/// Writes the files, and loads `main.yaml`.
fn load_files(files: &[(&str, &[u8])]) -> Result<Model, Diagnostics> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    load(&folder.path().join("main.yaml"))
}

#[test]
fn a_file_is_included_once_from_beside_its_includer() {
    let model = load_files(&[
        (
            "main.yaml",
            b"include: [sub/a.yaml, sub/b.yaml]\nentities: {Main: {extends: A}}",
        ),
        (
            "sub/a.yaml",
            b"include: [b.yaml, ../sub/b.yaml]\nentities: {A: {extends: B}}",
        ),
        ("sub/b.yaml", b"entities: {B: }"),
    ])
    .unwrap();
    let names: Vec<_> = model
        .entities
        .iter()
        .map(|(_, entity)| &entity.name)
        .collect();
    assert_eq!(names, ["B", "A", "Main"]);
}

#[test]
fn a_name_defined_in_two_files_is_an_error() {
    let all =
        "entities: {A: }\ninvariants: {i: 'true'}\nprocedures: {p: {do: }}\nactions: {a: {do: }}";
    let main = format!("include: [other.yaml]\n{all}");
    let result = load_files(&[
        ("main.yaml", main.as_bytes()),
        ("other.yaml", all.as_bytes()),
    ]);
    let expected = ["A", "i", "p", "a"].map(|name| format!("`{name}` is defined twice"));
    assert_eq!(messages(result), expected);
}

#[test]
fn files_that_cannot_be_read_are_the_only_errors() {
    let result = load_files(&[
        (
            "main.yaml",
            b"include: [gone.yaml, sub, bad.yaml]\ninvariants: {i: some Elsewhere}",
        ),
        ("bad.yaml", b"entities:\n  \xff:"),
    ]);
    assert_eq!(
        messages(result),
        [
            "can't include `gone.yaml`: there is no such file",
            "can't include `sub`: it is not a file",
            "this is not UTF-8 text",
        ]
    );
    let missing = load_files(&[]).unwrap_err().to_string();
    assert!(
        missing.contains("main.yaml`: there is no such file"),
        "{missing}"
    );
}
