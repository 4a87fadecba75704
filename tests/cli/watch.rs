//! `check --watch`. Each step waits for the output that it causes, and never for a length of time.
#![cfg(unix)]

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::support::{FORUM, Project, command};

/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

struct Watcher {
    project: Project,
    child: Child,
    lines: Receiver<String>,
}

impl Watcher {
    fn start(files: &[(&str, &str)], arguments: &str) -> Self {
        let project = Project::with(files);
        let (reader, writer) = io::pipe().unwrap();
        let mut command = command(project.path(), arguments);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        let child = command.spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let mut output = BufReader::new(reader).lines().map_while(Result::ok);
        thread::spawn(move || output.try_for_each(|line| sender.send(line)));
        Self {
            project,
            child,
            lines,
        }
    }

    /// The very next check prints this.
    fn prints(&self, text: &str) {
        let lines = std::iter::repeat_with(|| self.lines.recv_timeout(PATIENCE).unwrap());
        let run: String = lines
            .take_while(|line| !line.starts_with("watching"))
            .collect();
        assert!(run.contains(text), "no `{text}` in: {run}");
    }

    /// Replaces the file, as many editors do.
    fn save(&self, name: &str, text: &str) {
        let draft = self.project.path().join(".draft");
        fs::write(&draft, text).unwrap();
        fs::rename(draft, self.project.path().join(name)).unwrap();
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn each_change_is_checked_until_an_interrupt() {
    let known = Project::with(&[("a.yaml", "entities: {User: {}}")]);
    known.coexec("check a.yaml --write-baseline known.yaml");
    let known = fs::read_to_string(known.path().join("known.yaml")).unwrap();
    let files = [
        ("specs/app.yaml", "include: [../forum.yaml]"),
        ("known.yaml", known.as_str()),
    ];
    let arguments = "check --watch specs --baseline known.yaml --report json=specs/report.json";
    let mut watcher = Watcher::start(&files, arguments);
    watcher.prints("can't include");
    watcher.save("forum.yaml", "entities: {User: {feilds: {}}}");
    watcher.prints("feilds");
    watcher.save("forum.yaml", FORUM);
    watcher.prints("destroy_user_only");
    watcher.save("specs/new.yaml", &FORUM.replace("_only", "_alone"));
    watcher.prints("destroy_user_alone");
    fs::remove_file(watcher.project.path().join("forum.yaml")).unwrap();
    watcher.prints("can't include");

    watcher.save("known.yaml", "version: 99");
    watcher.prints("known.yaml:1");

    // SAFETY: it signals the child, which has not been waited for.
    unsafe { libc::kill(watcher.child.id() as i32, libc::SIGINT) };
    assert_eq!(watcher.child.wait().unwrap().code(), Some(130));
}
