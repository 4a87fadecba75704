//! Finds or fetches Z3, and links it so that binaries run with no environment variable set.
//! `docs/installing.md` gives the order of the search.

mod wheel;

use std::env;
use std::ffi::OsString;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use walkdir::WalkDir;

/// The oldest Z3 that the `z3` crate supports.
const OLDEST_Z3: &str = "4.13.3";
/// As `pyproject.toml` has them.
const PYTHON_MINORS: std::ops::Range<u32> = 8..20;

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=build");
    // For the digest, and because the compiler doesn't see a new file of the prelude.
    println!("cargo::rerun-if-changed=src");
    match source_digest() {
        Ok(digest) => println!("cargo::rustc-env=COEXEC_SOURCE_DIGEST={digest:x}"),
        Err(error) => {
            eprintln!("cannot read the source: {error}");
            return ExitCode::FAILURE;
        }
    }
    // The `z3` crate links Z3 statically under either feature, but under neither if given both.
    let linked_statically = cfg!(feature = "gh-release") != cfg!(feature = "vendored");
    if linked_statically || setting("DOCS_RS").is_some() {
        return ExitCode::SUCCESS;
    }
    let Err(problem) = link() else {
        return ExitCode::SUCCESS;
    };
    eprintln!(
        "coexec needs the Z3 library: {problem}

do one of these, then build again:
  - install Python 3 with pip (`apt install python3-pip`); the build then fetches Z3 {pinned}
  - install Z3 {OLDEST_Z3} or later, and pkg-config (`brew install z3 pkgconf`)
  - set `Z3_LIBRARY_PATH_OVERRIDE` to a folder that holds the Z3 library
  - pass `--features gh-release` to download a release of Z3 (the way on Windows)
  - pass `--features vendored` to compile Z3 (needs CMake 3.26 and GCC 13)",
        pinned = wheel::VERSION,
    );
    ExitCode::FAILURE
}

/// Keeps one build from trusting what another has put in a `--cache`.
fn source_digest() -> io::Result<u64> {
    let mut hasher = DefaultHasher::new();
    for entry in WalkDir::new("src").sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension() == Some("rs".as_ref()) {
            fs::read(path)?.hash(&mut hasher);
        }
    }
    Ok(hasher.finish())
}

fn link() -> Result<(), String> {
    if cfg!(feature = "wheel") {
        return link_wheel();
    }
    if let Some(folder) = setting("Z3_LIBRARY_PATH_OVERRIDE") {
        return link_named(Path::new(&folder));
    }
    if setting("COEXEC_PINNED_Z3").is_none() && link_system() {
        return Ok(());
    }
    link_wheel()
}

fn link_named(folder: &Path) -> Result<(), String> {
    let holds_z3 = ["libz3.so", "libz3.dylib", "libz3.a", "libz3.lib"]
        .iter()
        .any(|name| folder.join(name).is_file());
    if !folder.is_absolute() || !holds_z3 {
        return Err(format!(
            "`Z3_LIBRARY_PATH_OVERRIDE` is `{}`, which is not the absolute path of a folder with `libz3` in it",
            folder.display()
        ));
    }
    println!("cargo::rustc-link-search=native={}", folder.display());
    load_from(folder);
    Ok(())
}

/// Whether the system's Z3 is new enough. If so, the `z3` crate links it.
fn link_system() -> bool {
    let found = pkg_config::Config::new()
        .atleast_version(OLDEST_Z3)
        .cargo_metadata(false)
        .env_metadata(true)
        .probe("z3");
    if let Some(folder) = found.as_ref().ok().and_then(|z3| z3.link_paths.first()) {
        load_from(folder);
    }
    found.is_ok()
}

fn link_wheel() -> Result<(), String> {
    let z3 = wheel::obtain()?;
    // Cargo shows the loader only search paths inside `target`. With the library there too,
    // `cargo run` and `cargo test` work in crates that depend on this one and set no rpath.
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("`OUT_DIR` is not set")?);
    for name in z3.library_names {
        let (from, to) = (z3.folder.join(name), out.join(name));
        let _ = fs::remove_file(&to);
        fs::hard_link(&from, &to)
            .or_else(|_| fs::copy(&from, &to).map(drop))
            .map_err(|error| format!("cannot copy `{}`: {error}", from.display()))?;
        // A deleted cache is fetched again by the next build.
        println!("cargo::rerun-if-changed={}", from.display());
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    // The `z3` crate's plain `-lz3` may find an old system Z3. This versioned name precedes it.
    println!("cargo::rustc-link-lib={}", z3.link_name);
    println!(
        "cargo::rustc-env=COEXEC_Z3_PROGRAM={}",
        z3.folder.join(wheel::PROGRAM).display()
    );
    match cfg!(feature = "wheel") {
        true => load_from_environment(),
        false => load_from(&z3.folder),
    }
    Ok(())
}

/// A wheel's program goes in a Python environment's `bin`, and that environment's version is not known.
fn load_from_environment() {
    let is_apple = env::var_os("CARGO_CFG_TARGET_VENDOR").is_some_and(|it| it == "apple");
    let origin = if is_apple { "@loader_path" } else { "$ORIGIN" };
    for minor in PYTHON_MINORS {
        for packages in ["site-packages", "dist-packages"] {
            add_rpath(&format!(
                "{origin}/../lib/python3.{minor}/{packages}/z3/lib"
            ));
        }
    }
}

/// Makes this package's binaries load Z3 from `folder`, and tells dependents' build scripts.
fn load_from(folder: &Path) {
    println!("cargo::metadata=z3_dir={}", folder.display());
    add_rpath(&folder.to_string_lossy());
}

fn add_rpath(folder: &str) {
    if env::var_os("CARGO_CFG_UNIX").is_some() {
        // Unlike `-Wl,`, `-Xlinker` does not split a path at its commas.
        for argument in ["-rpath", folder] {
            println!("cargo::rustc-link-arg=-Xlinker");
            println!("cargo::rustc-link-arg={argument}");
        }
    }
}

/// A non-empty environment variable, a change to which reruns this script.
fn setting(name: &str) -> Option<OsString> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty())
}
