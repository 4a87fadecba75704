//! The examples in the README and in `docs/`, held against the binary.
//!
//! Each page runs from top to bottom in a folder of its own, which starts with a copy of `specs/`
//! and, in `library/`, a Rails application.
//!
//! - A `yaml` block that starts with `# NAME.yaml` is written to that file. With
//!   `# NAME.yaml, continued` its other lines are appended, and with `# from PATH` they must
//!   occur in that file.
//! - An `sql` block that starts with `-- NAME.sql` is written to that file.
//! - A `diff` block that starts with `# NAME.yaml` replaces its `-` lines in that file by its `+` lines.
//! - In a `console` block, each `$ coexec …` runs, and must print the lines below it: standard
//!   error, then standard output. A line `...` stands for any lines. `$ echo $?` gives the exit code.
//!
//! `COEXEC_UPDATE_DOCS=1 cargo test --test cli docs` rewrites the output that differs.

use std::fs;
use std::path::Path;

use similar::{Algorithm, TextDiff, capture_diff_slices};

use crate::support::{Project, files_under, package};

const ELISION: &str = "...";

/// The folder in which one page's examples run.
struct Shell {
    project: Project,
    last_code: Option<i32>,
}

impl Shell {
    fn new() -> Self {
        let project = Project::with(&[]);
        for spec in files_under(&package().join("specs"), "yaml") {
            let copy = project.path().join(spec.strip_prefix(package()).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(&spec, copy).unwrap();
        }
        let library = Project::unpack(&package().join("tests/rails/scan/library.txt"));
        for file in files_under(library.path(), "rb") {
            let copy = project
                .path()
                .join("library")
                .join(file.strip_prefix(library.path()).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(&file, copy).unwrap();
        }
        let last_code = None;
        Self { project, last_code }
    }

    fn yaml(&self, block: &[&str]) {
        let Some(title) = block.first().and_then(|line| line.strip_prefix("# ")) else {
            return;
        };
        let path = |name: &str| self.project.path().join(name);
        let read = |name: &str| fs::read_to_string(path(name)).unwrap();
        let body = text(&block[1..]);
        if let Some(name) = title.strip_prefix("from ") {
            assert!(read(name).contains(&body), "{name} lacks:\n{body}");
        } else if let Some(name) = title.strip_suffix(", continued") {
            fs::write(path(name), read(name) + &body).unwrap();
        } else if title.ends_with(".yaml") {
            fs::write(path(title), text(block)).unwrap();
        }
    }

    fn sql(&self, block: &[&str]) {
        if let Some(name) = block.first().and_then(|line| line.strip_prefix("-- ")) {
            self.project.write(name, &text(block));
        }
    }

    fn diff(&self, block: &[&str]) {
        let (title, lines) = block.split_first().unwrap();
        let path = self.project.path().join(title.strip_prefix("# ").unwrap());
        let [old, new] = ['-', '+'].map(|sign| {
            let side = lines
                .iter()
                .filter_map(|line| line.strip_prefix([sign, ' ']));
            text(&side.collect::<Vec<_>>())
        });
        let before = fs::read_to_string(&path).unwrap();
        assert!(before.contains(&old), "{path:?} lacks:\n{old}");
        fs::write(path, before.replacen(&old, &new, 1)).unwrap();
    }

    /// The block as it should read.
    fn console(&mut self, block: &[&str]) -> String {
        let mut result = String::new();
        for exchange in block.chunk_by(|_, next| !next.starts_with("$ ")) {
            let (command, shown) = exchange.split_first().unwrap();
            let printed = self.run(command);
            let printed: Vec<_> = printed.trim_end().lines().map(str::trim_end).collect();
            result += &text(&[command]);
            result += &text(&corrected(shown, &printed));
        }
        result
    }

    fn run(&mut self, command: &str) -> String {
        if command == "$ echo $?" {
            return self.last_code.unwrap().to_string();
        }
        let Some(arguments) = command.strip_prefix("$ coexec ") else {
            panic!("can't run `{command}`; use an `sh` block for other programs");
        };
        let output = self.project.coexec(arguments);
        self.last_code = Some(output.code);
        output.stderr + &output.stdout
    }
}

fn text(lines: &[&str]) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

fn is_elision(line: &str) -> bool {
    line.trim() == ELISION
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((first, rest)) if is_elision(first) => {
            (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..]))
        }
        Some((first, rest)) => printed.first() == Some(first) && matches(rest, &printed[1..]),
    }
}

/// Lines that match `printed`, and keep the elisions of `shown` where they can.
fn corrected<'a>(shown: &[&'a str], printed: &[&'a str]) -> Vec<&'a str> {
    if matches(shown, printed) {
        return shown.to_vec();
    }
    let mut lines = Vec::new();
    for change in capture_diff_slices(Algorithm::Myers, shown, printed) {
        let (old, new) = (&shown[change.old_range()], &printed[change.new_range()]);
        match old.iter().position(|line| is_elision(line)) {
            Some(at) if old.len() <= new.len() => {
                lines.extend(&new[..at]);
                lines.push(old[at]);
                lines.extend(&new[new.len() - (old.len() - at - 1)..]);
            }
            _ => lines.extend(new),
        }
    }
    lines
}

/// The page as it should read.
fn refreshed(page: &str) -> String {
    let mut shell = Shell::new();
    let mut result = String::new();
    let mut lines = page.lines();
    while let Some(line) = lines.next() {
        result += &text(&[line]);
        let Some(language) = line.strip_prefix("```") else {
            continue;
        };
        let block: Vec<_> = lines.by_ref().take_while(|line| *line != "```").collect();
        match language {
            "yaml" => shell.yaml(&block),
            "sql" => shell.sql(&block),
            "diff" => shell.diff(&block),
            _ => {}
        }
        result += &match language {
            "console" => shell.console(&block),
            _ => text(&block),
        };
        result += "```\n";
    }
    result
}

/// How the page differs from what it should be, unless it has been rewritten.
fn staleness(path: &Path) -> Option<String> {
    let page = fs::read_to_string(path).unwrap();
    let fresh = refreshed(&page);
    if page.lines().eq(fresh.lines()) {
        return None;
    }
    if std::env::var_os("COEXEC_UPDATE_DOCS").is_some() {
        fs::write(path, fresh).unwrap();
        return None;
    }
    let diff = TextDiff::from_lines(&page, &fresh);
    Some(format!("{}\n{}", path.display(), diff.unified_diff()))
}

#[test]
fn the_output_shown_is_real() {
    let mut pages = files_under(&package().join("docs"), "md");
    pages.push(package().join("README.md"));
    let stale: String = pages.iter().filter_map(|page| staleness(page)).collect();
    assert!(
        stale.is_empty(),
        "{stale}\nCOEXEC_UPDATE_DOCS=1 rewrites these"
    );
}

#[test]
fn wrong_output_is_corrected() {
    let page = |code| {
        format!("```console\n$ coexec check specs/forum.yaml\n...\n$ echo $?\n{code}\n```\n")
    };
    assert_eq!(refreshed(&page(0)), page(1));
}

#[test]
fn only_an_elision_skips_lines() {
    let printed = ["a", "b", "c", "d"];
    assert!(matches(&["a", "...", "d"], &printed));
    assert!(!matches(&["a", "d"], &printed));
    assert!(!matches(&["...", "c"], &printed));
    assert_eq!(corrected(&["a", "...", "x"], &printed), ["a", "...", "d"]);
}
