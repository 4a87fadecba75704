//! A PostgreSQL server of the test's own, which listens only on a socket in a temporary folder.

use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::support::Output;

pub struct Server {
    programs: PathBuf,
    folder: TempDir,
}

/// Debian keeps the server's programs off the path.
fn programs() -> Option<PathBuf> {
    let versions = fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten();
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders = env::split_paths(&path).chain(versions.map(|it| it.path().join("bin")));
    folders.find(|folder| {
        ["initdb", "pg_ctl", "psql", "pg_dump"]
            .iter()
            .all(|it| folder.join(it).is_file())
    })
}

impl Server {
    /// `None` if PostgreSQL is not installed.
    pub fn start() -> Option<Self> {
        let Some(programs) = programs() else {
            let required = env::var("COEXEC_REQUIRE_TOOLS").is_ok_and(|value| value == "1");
            assert!(!required, "PostgreSQL is not installed");
            // The test harness would hide `eprintln!`.
            writeln!(io::stderr(), "skipped a test: PostgreSQL is not installed").unwrap();
            return None;
        };
        let server = Self {
            programs,
            folder: TempDir::new().unwrap(),
        };
        if server.is_root() {
            fs::set_permissions(server.folder.path(), fs::Permissions::from_mode(0o777)).unwrap();
        }
        run(server.as_owner("initdb").args([
            "--no-sync",
            "--no-locale",
            "-E",
            "UTF8",
            "-U",
            "judge",
            "-A",
            "trust",
        ]));
        let options = format!("-F -c listen_addresses='' -k '{}'", server.data().display());
        run(server
            .as_owner("pg_ctl")
            .args(["start", "--wait", "--log", "log", "-o", &options]));
        Some(server)
    }

    /// Only its owner can enter it, and so reach the socket.
    fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    fn is_root(&self) -> bool {
        self.folder.path().metadata().is_ok_and(|it| it.uid() == 0)
    }

    /// The server refuses to run as root.
    fn as_owner(&self, program: &str) -> Command {
        let program = self.programs.join(program);
        let mut command = Command::new(&program);
        if self.is_root() {
            command = Command::new("runuser");
            command.args(["-u", "postgres", "--"]).arg(program);
        }
        command
            .current_dir(self.folder.path())
            .env_remove("PGPORT")
            .arg("-D")
            .arg(self.data());
        command
    }

    fn client(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        // A variable such as `PGHOSTADDR` could lead to another server.
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("PG"))
        {
            command.env_remove(name);
        }
        command
            .args(["-U", "judge", "-d", "postgres", "-h"])
            .arg(self.data());
        command
    }

    /// What the script selects, a row on each line.
    pub fn script(&self, sql: &str) -> String {
        let file = self.folder.path().join("script.sql");
        fs::write(&file, sql).unwrap();
        run(self
            .client("psql")
            .args(["-XqAt", "-v", "ON_ERROR_STOP=1", "-f"])
            .arg(file))
    }

    pub fn dump(&self, schemas: &str) -> String {
        run(self.client("pg_dump").args(["--schema", schemas]))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self
            .as_owner("pg_ctl")
            .args(["stop", "--mode", "immediate"])
            .output();
    }
}

fn run(command: &mut Command) -> String {
    let output = Output::of(command);
    assert_eq!(output.code, 0, "{command:?}: {}", output.stderr);
    output.stdout
}
