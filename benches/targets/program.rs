//! Running the built program, and reading its report.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::Fallible;

/// It grows with the run, to a thousandth of its time.
const POLL: Duration = Duration::from_micros(500);

pub const MIB: f64 = 1024.0 * 1024.0;

/// A build of coexec.
#[derive(Clone, Copy)]
pub struct Program<'a>(pub &'a Path);

impl Program<'_> {
    pub fn own() -> Self {
        Self(Path::new(env!("CARGO_BIN_EXE_coexec")))
    }

    pub fn run(self, command: &str, path: &Path, flags: &[&str]) -> Fallible<Run> {
        run_within(self, command, path, flags, Duration::MAX)?
            .ok_or_else(|| "it was stopped".into())
    }
}

pub struct Run {
    pub seconds: f64,
    /// Known on Linux alone.
    pub peak_bytes: Option<f64>,
    pub report: Value,
    stderr: String,
}

/// A spec's path, an action, and a property or a loop.
pub type Key<'a> = [&'a str; 3];

pub fn run(command: &str, path: &Path, flags: &[&str]) -> Fallible<Run> {
    Program::own().run(command, path, flags)
}

/// `None` if it had to be stopped at the limit.
pub fn run_within(
    program: Program,
    command: &str,
    path: &Path,
    flags: &[&str],
    limit: Duration,
) -> Fallible<Option<Run>> {
    let started = Instant::now();
    let mut child = Command::new(program.0)
        .arg(command)
        .arg(path)
        .args(["--format", "json"])
        .args(flags)
        .env_remove("RUST_LOG")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let readers = [
        thread::spawn(|| drain(stdout)),
        thread::spawn(|| drain(stderr)),
    ];
    let mut peak_bytes = None;
    while !readers.iter().all(|reader| reader.is_finished()) {
        if started.elapsed() >= limit {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        }
        peak_bytes = peak_of(&child).or(peak_bytes);
        thread::sleep(POLL.max(started.elapsed() / 1000));
    }
    let code = child.wait()?.code();
    let seconds = started.elapsed().as_secs_f64();
    let [stdout, stderr] = readers.map(|reader| reader.join().unwrap_or_default());
    if !matches!(code, Some(0 | 1 | 3)) {
        return Err(format!("`coexec {command}` failed: {}", stderr.trim()).into());
    }
    Ok(Some(Run {
        seconds,
        peak_bytes,
        report: serde_json::from_str(&stdout)?,
        stderr,
    }))
}

fn drain(stream: Option<impl Read>) -> String {
    let text = stream.and_then(|stream| std::io::read_to_string(stream).ok());
    text.unwrap_or_default()
}

/// So far. What `wait4` reports would be at least the benchmark's own peak.
fn peak_of(child: &Child) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let line = status.lines().find_map(|it| it.strip_prefix("VmHWM:"))?;
    let kibibytes: f64 = line.split_whitespace().next()?.parse().ok()?;
    Some(1024.0 * kibibytes)
}

impl Run {
    /// The seconds on one line of `--stats`.
    pub fn stat(&self, label: &str) -> Fallible<f64> {
        let mut lines = self.stderr.lines();
        let value = lines.find_map(|line| line.strip_prefix(label)?.strip_prefix(": "));
        let value = value.ok_or_else(|| format!("`--stats` gave no `{label}`"))?;
        Ok(value.trim_end_matches(" s").parse()?)
    }

    /// The verdict on each check that needed a query.
    pub fn checks(&self) -> BTreeMap<Key<'_>, &str> {
        self.verdicts("checks", "property")
    }

    pub fn loops(&self) -> BTreeMap<Key<'_>, &str> {
        self.verdicts("loops", "loop")
    }

    fn verdicts(&self, list: &str, name: &str) -> BTreeMap<Key<'_>, &str> {
        let mut verdicts = BTreeMap::new();
        for spec in items(&self.report["specs"]) {
            for each in items(&spec[list]) {
                let key = [&spec["path"], &each["action"], &each[name]].map(text);
                verdicts.insert(key, text(&each["verdict"]));
            }
        }
        verdicts
    }
}

pub fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn count_unknown(verdicts: &BTreeMap<Key, &str>) -> usize {
    verdicts
        .values()
        .filter(|&&verdict| verdict == "unknown")
        .count()
}
