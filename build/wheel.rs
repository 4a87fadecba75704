//! Fetches the pinned `z3-solver` wheel, which Z3's makers publish, into a per-user folder.

use std::env;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use crate::setting;

pub const VERSION: &str = "5.5.0.0";
pub const PROGRAM: &str = "z3";

/// A wheel's library and program, side by side.
pub struct Unpacked {
    pub folder: PathBuf,
    pub library_names: &'static [&'static str],
    /// The argument to `rustc-link-lib` that names this version and no other.
    pub link_name: &'static str,
}

struct Wheel {
    platform: &'static str,
    sha256: &'static str,
}

/// The Windows wheels are of no use, as they have no import library.
fn wheel_for(os: &str, arch: &str, libc: &str) -> Option<Wheel> {
    let (platform, sha256) = match (os, arch, libc) {
        ("linux", "x86_64", "gnu") => (
            "manylinux_2_27_x86_64",
            "fd14a8733748c4e5a6f8aa458ab592753436c97ee0900a17bcfd6f618bc7d060",
        ),
        ("linux", "aarch64", "gnu") => (
            "manylinux_2_38_aarch64",
            "c5b8e9128dc835a341ab603541e8439af2c8643ee90900f77dc37e8edd6442f4",
        ),
        ("linux", "riscv64", "gnu") => (
            "manylinux_2_38_riscv64",
            "239cde079c115b0ae0cc5fea8c1d4e03c2ed769730080465ee8ae0a94205af1f",
        ),
        ("macos", "aarch64", _) => (
            "macosx_13_0_arm64",
            "e891d3a0e31f5899d3beed8345b4565787cb59d9e2bb205ec86a776674096e89",
        ),
        ("macos", "x86_64", _) => (
            "macosx_13_0_x86_64",
            "a48f023c77cbd15a9b1a91289e72a4cf186670478a06434e1bc77c98c76b2374",
        ),
        _ => return None,
    };
    Some(Wheel { platform, sha256 })
}

/// Returns the cached Z3, fetching it first if it is missing or incomplete.
pub fn obtain() -> Result<Unpacked, String> {
    let target = |key| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let (os, arch) = (target("OS"), target("ARCH"));
    let wheel = wheel_for(&os, &arch, &target("ENV")).ok_or_else(|| {
        let triple = env::var("TARGET").unwrap_or_default();
        format!("none is installed, and there is no wheel to fetch for `{triple}`")
    })?;
    let (library_names, link_name): (&[&str], _) = match os.as_str() {
        "macos" => (&["libz3.dylib", "libz3.5.5.dylib"], "dylib=z3.5.5"),
        _ => (
            &["libz3.so", "libz3.so.5.5"],
            "dylib:+verbatim=libz3.so.5.5",
        ),
    };
    let home = home()?;
    let z3 = Unpacked {
        folder: home.join(format!("z3-{VERSION}-{}", wheel.platform)),
        library_names,
        link_name,
    };
    let is_complete = || {
        let mut names = library_names.iter().chain([&PROGRAM]);
        names.all(|name| z3.folder.join(name).is_file())
    };
    if !is_complete() {
        let cannot_write = |error| format!("cannot write in `{}`: {error}", home.display());
        fs::create_dir_all(&z3.folder).map_err(cannot_write)?;
        let scratch = tempfile::tempdir_in(&home).map_err(cannot_write)?;
        fetch(&wheel, scratch.path())?;
        publish(scratch.path(), &z3).map_err(cannot_write)?;
    }
    Ok(z3)
}

/// A data folder, not a cache that cleaners empty: installed binaries load Z3 from it.
fn home() -> Result<PathBuf, String> {
    let from = |name| {
        env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    if let Some(named) = setting("COEXEC_Z3_HOME").map(PathBuf::from) {
        if named.is_relative() {
            return Err(format!(
                "`COEXEC_Z3_HOME` is `{}`, which is not absolute",
                named.display()
            ));
        }
        return Ok(named);
    }
    from("XDG_DATA_HOME")
        .or_else(|| Some(from("HOME")?.join(".local/share")))
        .map(|data| data.join("coexec"))
        .ok_or_else(|| "there is no home folder to keep it in; set `COEXEC_Z3_HOME`".to_owned())
}

/// Downloads the wheel, which pip holds to its hash, and extracts it in `scratch`.
fn fetch(wheel: &Wheel, scratch: &Path) -> Result<(), String> {
    let requirements = scratch.join("requirements.txt");
    let pin = format!("z3-solver=={VERSION} --hash=sha256:{}\n", wheel.sha256);
    fs::write(&requirements, pin)
        .map_err(|error| format!("cannot write `{}`: {error}", requirements.display()))?;

    let mut download = python("pip");
    download.args([
        "download",
        "--quiet",
        "--disable-pip-version-check",
        "--no-input",
    ]);
    download.args(["--no-deps", "--only-binary=:all:", "--require-hashes"]);
    download
        .arg("--requirement")
        .arg(requirements)
        .arg("--dest")
        .arg(scratch);
    // In a native build pip picks the platform, and so refuses a wheel that can't run here.
    if env::var_os("HOST") != env::var_os("TARGET") {
        download.args(["--platform", wheel.platform]);
    }
    run(download)?;

    let file = scratch.join(format!(
        "z3_solver-{VERSION}-py3-none-{}.whl",
        wheel.platform
    ));
    let mut extract = python("zipfile");
    extract.arg("--extract").arg(file).arg(scratch);
    run(extract)
}

/// Moves each file into place by a rename, so that racing builds see it whole or not at all.
fn publish(scratch: &Path, z3: &Unpacked) -> io::Result<()> {
    let program = scratch.join(format!("z3_solver-{VERSION}.data/data/bin/{PROGRAM}"));
    #[cfg(unix)]
    fs::set_permissions(
        &program,
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )?;
    fs::rename(program, z3.folder.join(PROGRAM))?;
    for name in z3.library_names {
        let library = scratch.join("z3/lib").join(name);
        // Cargo would take a watched file that is newer than this run for a reason to rerun.
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        File::open(&library)?.set_modified(long_ago)?;
        fs::rename(library, z3.folder.join(name))?;
    }
    Ok(())
}

fn python(module: &str) -> Command {
    let mut command = Command::new(env::var_os("PYTHON").unwrap_or_else(|| "python3".into()));
    command.args(["-m", module]).stdin(Stdio::null());
    command
}

fn run(mut command: Command) -> Result<(), String> {
    let problem = match command.output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => format!("cannot run `{}`: {error}", command.get_program().display()),
    };
    Err(format!(
        "no usable one is installed, and fetching one with pip failed:\n{problem}"
    ))
}
