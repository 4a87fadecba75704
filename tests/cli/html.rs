//! The HTML report, as a real browser sees it.

use std::io::{ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::{env, fs, io};

use crate::support::{Output, Project, coexec};

const ODD_NAMES: &str = r#"
entities:
  Node:
    fields: {next: Node}
invariants:
  "</title><img src=x> & \"a\" 'b'\nc": forall n in Node | n.next != n
actions:
  "<script>document.title='ran'</script>":
    params: {node: Node}
    do:
      - for: n in node
        name: "\"><b>loop"
        do:
          - set: n.next = n
  unlink:
    params: {node: Node}
    do:
      - set: node.next = none
"#;

/// The document once its script has run, or nothing if there is no browser.
fn loaded(project: &Project, query: &str) -> Option<String> {
    let folder = project.path();
    let mut browser = Command::new("chromium");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
    ]);
    browser.args([
        "--disable-background-networking",
        "--disable-component-update",
    ]);
    browser.args(["--disable-sync", "--enable-logging=stderr", "--dump-dom"]);
    browser.arg(format!("--user-data-dir={}/profile", folder.display()));
    // Chromium doesn't start as root with its sandbox on.
    if fs::metadata(folder).unwrap().uid() == 0 {
        browser.arg("--no-sandbox");
    }
    browser.arg(format!("file://{}/report.html?{query}", folder.display()));
    let required = env::var("COEXEC_REQUIRE_TOOLS").is_ok_and(|value| value == "1");
    let output = match browser.output() {
        Err(error) if error.kind() == ErrorKind::NotFound && !required => {
            // The test harness would hide `eprintln!`.
            writeln!(io::stderr(), "skipped: no `chromium` on the PATH").unwrap();
            return None;
        }
        output => output.expect("`chromium` should be on the PATH"),
    };
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");
    // A script's error and anything that the policy blocks both go to the console.
    assert!(!log.contains(":CONSOLE"), "{log}");
    Some(String::from_utf8(output.stdout).unwrap())
}

#[test]
fn in_a_browser_names_stay_text_and_the_filter_works() {
    let project = Project::with(&[("<i>.yaml", ODD_NAMES), ("bad.yaml", "entities: {<u>: }")]);
    let Output { code, stdout, .. } = project.coexec("check <i>.yaml bad.yaml --format html");
    assert_eq!(code, 2);
    assert!(stdout.contains(r#"<label id="search" hidden>"#));
    fs::write(project.path().join("report.html"), stdout).unwrap();
    let Some(page) = loaded(&project, "filter=UNLINK") else {
        return;
    };

    // Quotes within an attribute are escaped, so this leaves the elements and their text.
    let markup: Vec<_> = page
        .split("=\"")
        .map(|part| part.split_once('"').map_or(part, |(_, rest)| rest))
        .collect();
    let markup = markup.concat();
    assert_eq!(markup.matches("<script").count(), 1);
    for injected in ["<img", "<i>", "<u>", "<b>loop", "<link", "<iframe"] {
        assert!(!markup.contains(injected), "{injected}");
    }
    for shown in [
        "<title>coexec check</title>",
        "<code>&lt;script&gt;document.title='ran'&lt;/script&gt;</code>",
        r#"<code>&lt;/title&gt;&lt;img src=x&gt; &amp; "a" 'b'\nc</code>"#,
        r#"<code>"&gt;&lt;b&gt;loop</code>"#,
        "<h2>&lt;i&gt;.yaml</h2>",
        "&lt;u&gt;",
        "✗ breaks it, changed</text>",
    ] {
        assert!(page.contains(shown), "{shown}\n{page}");
    }

    assert!(page.contains("default-src 'none'"));
    for external in ["src=\"", "url(", "@import", "://"] {
        assert!(!page.contains(external), "{external}");
    }
    assert_eq!(
        page.matches("href=").count(),
        page.matches("href=\"#").count()
    );

    assert!(page.contains(r#"<label id="search">"#));
    assert!(page.contains(r#"<tr class="quiet"><th scope="row" title="unlink">"#));
    assert!(page.contains(r#"hidden=""><th scope="row""#));
}

#[test]
fn each_finding_in_the_table_links_to_its_card() {
    let page = coexec("check specs/forum.yaml --format html").stdout;
    let links: Vec<_> = page.split("href=\"#").skip(1).collect();
    assert!(!links.is_empty());
    for link in links {
        let (id, _) = link.split_once('"').unwrap();
        assert_eq!(page.matches(&format!(" id=\"{id}\"")).count(), 1);
    }
}

#[test]
fn loops_are_shown_with_their_witnesses() {
    let page = coexec("loops specs/blog.yaml --format html").stdout;
    for shown in [">coexecutable<", ">interfering<", "At the loop", "<svg"] {
        assert!(page.contains(shown), "{shown}");
    }
    assert!(!page.contains("Actions and properties"));
}

#[test]
fn a_baseline_marks_findings_as_known_or_new_and_names_stale_entries() {
    let project = Project::with(&[("a.yaml", ODD_NAMES)]);
    project.coexec("check a.yaml --write-baseline known.yaml");
    let report = || {
        project
            .coexec("check a.yaml --baseline known.yaml --format html")
            .stdout
    };
    let page = report();
    assert!(page.contains("<b>0 new</b>, 1 known, 0 stale") && page.contains(">known</span>"));

    let changed = ODD_NAMES.replace("n.next = n\n", "n.next = none\n");
    let changed = changed.replace("node.next = none", "node.next = node");
    fs::write(project.path().join("a.yaml"), changed).unwrap();
    let page = report();
    assert!(page.contains("<b>1 new</b>, 0 known, 1 stale") && page.contains(">new</strong>"));
    assert!(page.contains("stale: <code>&lt;script&gt;"));
}
