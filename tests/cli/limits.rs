//! Past a stated limit comes a refusal, and within them all no stack overflows.

use std::fs::File;
use std::thread;

use coexec::{Options, RunOptions, Spec};

use crate::support::Project;

const USER: &str = "entities: {User: {fields: {boss: User}}}\n";

fn nested(before: &str, middle: &str, after: &str, depth: usize) -> String {
    format!("{}{middle}{}", before.repeat(depth), after.repeat(depth))
}

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|at| line(at, at - 1) + "\n").collect()
}

/// Procedures that each call the one before, and an action that calls the last.
fn calls(length: usize, width: usize, first: &str) -> String {
    let chain = lines(length, |at, before| {
        let body = format!("call: p{before}(),").repeat(width);
        format!("  p{at}: {{do: [{body}]}}")
    });
    format!(
        "procedures:\n  p0: {{do: [{first}]}}\n{chain}actions: {{a: {{do: [call: p{length}()]}}}}"
    )
}

/// What `std::thread::spawn` gives.
fn on_an_ordinary_thread(work: impl FnOnce() + Send) {
    let builder = thread::Builder::new().stack_size(2 << 20);
    thread::scope(|scope| builder.spawn_scoped(scope, work).unwrap().join().unwrap());
}

#[test]
fn past_a_limit_both_the_binary_and_the_library_refuse() {
    let aliases = lines(40, |at, before| {
        format!("- &a{at} [*a{before}, *a{before}]")
    });
    let merges = lines(40, |at, before| {
        format!("- &a{at} {{<<: [*a{before}, *a{before}]}}")
    });
    let wide = format!("require: {}", vec!["true"; 500].join(" or "));
    for (rest, cause) in [
        (
            format!("actions: {}", nested("[", "", "]", 50_000)),
            "nested more than",
        ),
        (
            format!("actions:\n{}x", "- ".repeat(50_000)),
            "nested more than",
        ),
        (
            format!("invariants:\n  i: {}", nested("(", "true", ")", 50_000)),
            "nested more than",
        ),
        (
            format!("actions:\n- &a0 x\n{aliases}"),
            "expand to too much",
        ),
        (
            format!("actions:\n- &a0 {{x: y}}\n{merges}"),
            "expand to too much",
        ),
        (calls(1000, 1, ""), "nested more than"),
        (calls(40, 2, &wide), "too large"),
        (
            format!("invariants:\n{}", lines(300, |at, _| format!("  i{at}: x"))),
            "100 more errors",
        ),
    ] {
        let text = format!("{USER}{rest}");
        let output = Project::with(&[("s.yaml", &text)]).coexec("check s.yaml");
        assert_eq!(output.code, 2, "{cause}");
        assert!(output.stderr.contains(cause), "{cause}\n{}", output.stderr);
        assert!(output.stderr.contains("--> s.yaml:"), "{}", output.stderr);
        on_an_ordinary_thread(|| {
            let errors = Spec::parse("s.yaml", &text).unwrap_err();
            assert!(errors.to_string().contains(cause));
        });
    }
}

#[test]
fn a_huge_file_is_refused() {
    let project = Project::with(&[]);
    let file = File::create(project.path().join("s.yaml")).unwrap();
    file.set_len((64 << 20) + 1).unwrap();
    let output = project.coexec("check s.yaml");
    assert_eq!(output.code, 2);
    assert!(output.stderr.contains("larger than 64 MiB"));
}

#[test]
fn the_deepest_specs_fit_an_ordinary_thread() {
    let negated = format!("assert: {}", nested("not ", "true", "", 98));
    let grouped = format!("require: {}", nested("(", "true", ")", 98));
    let blocks = nested("{if: true, then: [", &grouped, "]}", 60);
    let last = format!("actions: {{a: {{do: [{blocks}]}}}}");
    let negated = format!("{{{negated}, name: deep}}");
    let includes: Vec<_> = (0..64)
        .map(|at| (format!("{at}.yaml"), format!("include: [{}.yaml]", at + 1)))
        .chain([("64.yaml".to_owned(), format!("{USER}{last}"))])
        .chain([(
            "calls.yaml".to_owned(),
            format!("{USER}{}", calls(62, 1, &negated)),
        )])
        .chain([("over.yaml".to_owned(), "include: [0.yaml]".to_owned())])
        .collect();
    let files: Vec<_> = includes.iter().map(|(a, b)| (&**a, &**b)).collect();
    let project = Project::with(&files);
    on_an_ordinary_thread(|| {
        for name in ["0.yaml", "calls.yaml"] {
            let spec = Spec::load(project.path().join(name)).unwrap().clone();
            let report = spec.check(&Options::default()).unwrap();
            assert!(
                report
                    .checks
                    .iter()
                    .all(|check| check.verdict == coexec::findings::CheckVerdict::Proved)
            );
            assert_eq!(spec.run("a", &RunOptions::default()).unwrap().runs.len(), 1);
        }
    });
    let output = project.coexec("check over.yaml");
    assert!(output.stderr.contains("includes nest more than 64 deep"));
}
