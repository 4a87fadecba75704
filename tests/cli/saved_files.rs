//! Files as people save them give the same result as a clean one.

use std::fs;

use serde_json::Value;

use crate::support::{Output, Project, column, command, items};

const CLEAN: &str = "\
entities:
  Café:
  Crème:
    fields:
      café: {type: Café, required: true}
invariants:
  fermé: no Crème or some Café
actions:
  ouvrir:
    do: [create: Café]
  démolir:
    params: {là: Café}
    do: [delete: là]
";

/// The last merge has an action that loses to a key of the mapping's own, and one to an earlier map.
const MERGED: &str = "\
entities:
  Café:
  Crème:
    fields:
      café:
        required: true
        <<: {type: Café, required: false}
invariants:
  fermé: no Crème or some Café
actions:
  <<:
    - ouvrir: &ouvrir {do: [create: Café]}
    - {ouvrir: {do: [delete: Café]}, démolir: *ouvrir}
  démolir:
    <<: [{params: {là: Café}}, *ouvrir]
    do: [delete: là]
";

const JSON: &str = r#"{
	"entities":{"Caf\u00e9":null,"Crème":{"fields":{"café":{"type":"Café","required":true}}}},
	"invariants": {"fermé": "no Cre\u0300me or some Caf\u00e9"},
	"actions": {
		"ouvrir": {"do": [{"create": "Café"}]},
		"démolir": {"params": {"là": "Café"}, "do": [{"delete": "là"}]}
	}
}"#;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn verdicts(spec: &Value) -> Vec<Vec<&str>> {
    let keys = ["action", "property", "verdict"];
    keys.map(|key| column(&spec["checks"], key)).into()
}

#[test]
fn every_way_of_saving_gives_the_same_verdicts() {
    let marked = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    let formula = |text| CLEAN.replace("no Crème or some Café", text).into();
    let utf32 = marked.chars().flat_map(|c| u32::from(c).to_le_bytes());
    let files: [(&str, Vec<u8>); 15] = [
        ("a clean one.yml", CLEAN.into()),
        ("bom and crlf.YAML", marked.clone().into()),
        ("cr.yaml", CLEAN.replace('\n', "\r").into()),
        ("le.yaml", utf16(CLEAN, u16::to_le_bytes)),
        ("be.yaml", utf16(CLEAN, u16::to_be_bytes)),
        ("le bom.yaml", utf16(&marked, u16::to_le_bytes)),
        ("be bom.yaml", utf16(&marked, u16::to_be_bytes)),
        ("utf32.yaml", utf32.collect()),
        (
            "markers.yaml",
            format!("%YAML 1.2\n---\n{CLEAN}...\n---\n").into(),
        ),
        ("folded.yaml", formula(">\n    no Crème\n    or some Café")),
        ("quoted.yaml", formula("'no Crème or some Café' # why")),
        ("merged.yaml", MERGED.into()),
        ("nfd.yaml", CLEAN.replace('é', "e\u{301}").into()),
        ("mixed.yaml", CLEAN.replacen('é', "e\u{301}", 2).into()),
        ("spec.json", JSON.into()),
    ];
    let project = Project::with(&[]);
    let folder = project.path().join("my specs");
    fs::create_dir(&folder).unwrap();
    for (name, bytes) in &files {
        fs::write(folder.join(name), bytes).unwrap();
    }
    let output = Output::of(command(project.path(), "check --format json").arg("my specs"));
    assert_eq!(output.code, 1, "{}", output.stderr);
    let report = output.json();
    let specs = items(&report["specs"]);
    assert_eq!(specs.len(), files.len());
    let clean = verdicts(&specs[0]);
    assert!(clean[1].contains(&"fermé") && clean[2].contains(&"violated"));
    for spec in specs {
        assert_eq!(verdicts(spec), clean, "{}", spec["path"]);
    }
}

#[test]
fn a_store_is_read_as_a_spec_is() {
    let project = Project::with(&[("spec.yaml", CLEAN)]);
    let store = "Cafe\u{301}: [the\u{301}]\nCrème:\n  a: &a {café: thé}\n  b: {<<: *a}\n";
    let store = utf16(store, u16::to_le_bytes);
    fs::write(project.path().join("store.yaml"), store).unwrap();
    let output = project.coexec("run spec.yaml démolir --store store.yaml --arg là=thé");
    assert_eq!(output.code, 1, "{}", output.stderr);
}

#[test]
fn an_include_keeps_the_accents_of_its_path() {
    let project = Project::with(&[
        ("cafe\u{301} menu.yaml", CLEAN),
        ("main.yaml", "include: [cafe\u{301} menu.yaml]"),
    ]);
    assert_eq!(project.coexec("loops main.yaml").code, 0);
}
