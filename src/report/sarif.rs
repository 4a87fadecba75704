//! The report as SARIF 2.1.0, for code scanning services and editors.

use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::notices::{self, Level, Notice};
use super::sarif_rules;
use crate::findings::{Location, Report, Step};
use crate::paths;
use crate::source::printable;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

pub fn render(report: &Report) -> String {
    let is_complete = report.errors.is_empty() && !report.is_interrupted();
    log(
        &notices::all(report),
        is_complete,
        report.baseline.is_some(),
    )
}

pub fn log(notices: &[Notice<'_>], is_complete: bool, has_baseline: bool) -> String {
    let rules: IndexSet<_> = notices.iter().map(|notice| notice.rule).collect();
    let results = notices.iter().map(|notice| result(notice, has_baseline));
    super::json::pretty(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "coexec",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(rules.into_iter().map(rule)),
            }},
            "invocations": [{
                "executionSuccessful": is_complete,
            }],
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(results),
        }],
    }))
}

fn rule(id: &str) -> Value {
    let [short, help] = sarif_rules::describe(id);
    json!({
        "id": id,
        "shortDescription": {"text": short},
        "fullDescription": {"text": format!("{short}. {help}")},
        "help": {"text": help},
    })
}

fn result(notice: &Notice<'_>, has_baseline: bool) -> Value {
    let mut result = json!({
        "ruleId": notice.rule,
        "level": match notice.level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "note",
        },
        "message": message(&notice.message()),
        "locations": [location(notice.location)],
        // GitHub goes by the second alone.
        "partialFingerprints": {
            "coexec/v1": notice.id,
            "primaryLocationLineHash": format!("{}:1", notice.id),
        },
    });
    if !notice.related.is_empty() {
        let related = notice.related.iter().enumerate();
        let related = related.map(|(index, (text, place))| {
            let mut related = described(place, text);
            related["id"] = json!(index + 1);
            related
        });
        result["relatedLocations"] = related.collect();
    }
    if !notice.steps.is_empty() {
        let steps: Value = notice.steps.iter().map(step).collect();
        result["codeFlows"] = json!([{"threadFlows": [{"locations": steps}]}]);
    }
    // SARIF wants these on all of a run's results or on none.
    if has_baseline {
        result["baselineState"] = json!(notice.known.map_or("new", |_| "unchanged"));
        let suppression = notice.known.map(|known| {
            let reason = known.reason.as_deref().unwrap_or("listed in the baseline");
            json!({"kind": "external", "status": "accepted", "justification": reason})
        });
        result["suppressions"] = suppression.into_iter().collect();
    }
    result
}

fn step(step: &Step) -> Value {
    let text = match step.effect.as_str() {
        "" => &step.source,
        effect => effect,
    };
    json!({"location": described(&step.location, text), "nestingLevel": step.depth})
}

fn described(place: &Location, text: &str) -> Value {
    let mut described = location(place);
    described["message"] = message(&printable(text));
    described
}

fn location(place: &Location) -> Value {
    let path = paths::in_project(&place.path);
    json!({"physicalLocation": {
        "artifactLocation": {"uri": utf8_percent_encode(&path, ENCODED).to_string()},
        "region": {"startLine": place.line, "startColumn": place.column},
    }})
}

/// In SARIF, braces make placeholders and `[text](target)` makes a link.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({"text": text.replace("](", "\\](")})
}
