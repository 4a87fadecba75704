//! The Ruby process that generates applications and runs them.

use std::env;
use std::io::{BufRead, BufReader, Lines};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use tempfile::TempDir;

const GEMS: [&str; 12] = [
    "railties",
    "activerecord",
    "actionpack",
    "activejob",
    "activestorage",
    "actiontext",
    "actioncable",
    "actionmailbox",
    "rake",
    "sqlite3",
    "pundit",
    "paranoia",
];

pub struct Rails {
    ruby: Child,
    seeds: Mutex<Lines<BufReader<ChildStdout>>>,
    folder: TempDir,
}

impl Rails {
    /// `None` where Ruby or a gem is missing, and the test may be skipped.
    pub fn start(first: u64, count: u64) -> Option<Self> {
        let mut probe = Command::new("ruby");
        probe.args(["-e", "ARGV.each { gem _1 }"]).args(GEMS);
        if !probe.output().is_ok_and(|output| output.status.success()) {
            let reason = format!("no `ruby` with the gems {}", GEMS.join(", "));
            let required = env::var("COEXEC_REQUIRE_TOOLS").is_ok_and(|value| value == "1");
            assert!(!required, "{reason}");
            super::say(format!("skipped the applications on Rails: {reason}"));
            return None;
        }
        let folder = TempDir::new().unwrap();
        let mut ruby = Command::new("ruby")
            .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rails/conformance/main.rb"))
            .arg(folder.path())
            .args([first.to_string(), count.to_string()])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let seeds = Mutex::new(BufReader::new(ruby.stdout.take().unwrap()).lines());
        Some(Self {
            ruby,
            seeds,
            folder,
        })
    }

    /// Waits for an application to have run, and gives its seed and its folder.
    pub fn next_application(&self) -> Option<(u64, PathBuf)> {
        let seed = self.seeds.lock().unwrap().next()?.unwrap();
        Some((seed.parse().unwrap(), self.folder.path().join(seed)))
    }
}

impl Drop for Rails {
    fn drop(&mut self) {
        // It has ended already, unless the test has failed.
        self.ruby.kill().ok();
        self.ruby.wait().ok();
    }
}
