//! Any bytes as a spec file: decoded, parsed and type-checked, with the errors rendered.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs, process};

use coexec::Spec;
use libfuzzer_sys::{Corpus, fuzz_target};

/// The only file in its folder, and so all that an `include` can find.
static FILE: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = env::temp_dir().join(format!("coexec-fuzz-{}", process::id()));
    fs::create_dir(&folder).expect("a new scratch folder");
    folder.join("spec.yaml")
});

/// Whether a YAML escape such as `\x2f` could spell a `/`, in UTF-8 or UTF-16.
fn may_escape_a_slash(bytes: &[u8]) -> bool {
    let narrow: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != 0).collect();
    let mut pairs = narrow.windows(2);
    narrow.contains(&b'\\') && pairs.any(|pair| pair.eq_ignore_ascii_case(b"2f"))
}

fuzz_target!(|bytes: &[u8]| -> Corpus {
    // With no `/`, no path leaves the scratch folder.
    if may_escape_a_slash(bytes) {
        return Corpus::Reject;
    }
    let confined = |&byte: &u8| if byte == b'/' { b'_' } else { byte };
    let bytes: Vec<u8> = bytes.iter().map(confined).collect();
    fs::write(&*FILE, bytes).expect("a writable scratch folder");
    if let Err(errors) = Spec::load(&*FILE) {
        assert!(errors.render(true).contains("spec.yaml"));
    }
    Corpus::Keep
});
