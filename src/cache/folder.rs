//! A folder of entries that any number of runs can share. Whatever goes wrong here is a miss.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::Fingerprint;

const EXTENSION: &str = "coexec-cache";
const MOST_BYTES: u64 = 256 << 20;
/// What a small file takes on a disk.
const BLOCK_BYTES: u64 = 4096;

#[derive(Clone, Copy)]
pub struct Folder<'a>(pub &'a Path);

impl Folder<'_> {
    /// An entry is a checksum on a line, and then JSON.
    pub fn read<T: DeserializeOwned>(self, key: Fingerprint) -> Option<T> {
        let path = self.path(key);
        let text = fs::read_to_string(&path).ok()?;
        let (checksum, json) = text.split_once('\n')?;
        let is_whole = checksum == Fingerprint::of(&(key, json)).to_string();
        let entry = serde_json::from_str(is_whole.then_some(json)?).ok()?;
        // Pruning goes by this time. A folder that can only be read is of use all the same.
        let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(entry)
    }

    pub fn write(self, key: Fingerprint, entry: &impl Serialize) {
        let replace = || -> io::Result<()> {
            let json = serde_json::to_string(entry)?;
            let text = format!("{}\n{json}", Fingerprint::of(&(key, json.as_str())));
            fs::create_dir_all(self.0)?;
            let mut file = NamedTempFile::with_suffix_in(format!(".{EXTENSION}"), self.0)?;
            file.write_all(text.as_bytes())?;
            file.persist(self.path(key))?;
            Ok(())
        };
        if let Err(error) = replace() {
            tracing::warn!(folder = ?self.0, %error, "the cache can't be written");
        }
    }

    /// Deletes the entries that were used longest ago, until the rest fit. It leaves other files be.
    pub fn prune(self) {
        self.prune_to(MOST_BYTES);
    }

    fn prune_to(self, most_bytes: u64) {
        let files = fs::read_dir(self.0).into_iter().flatten().flatten();
        let ours = files.filter(|file| file.path().extension() == Some(EXTENSION.as_ref()));
        let mut entries = Vec::from_iter(ours.filter_map(|file| {
            let about = file.metadata().ok()?;
            Some((about.modified().ok()?, about.len(), file.path()))
        }));
        entries.sort();
        let mut bytes = 0;
        for (_, length, path) in entries.into_iter().rev() {
            bytes += length.next_multiple_of(BLOCK_BYTES);
            if bytes > most_bytes {
                // Another run may have got there first.
                let _ = fs::remove_file(path);
            }
        }
    }

    fn path(self, key: Fingerprint) -> PathBuf {
        self.0.join(format!("{key}.{EXTENSION}"))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn any_damage_is_a_miss() {
        let home = tempfile::tempdir().unwrap();
        let (folder, [key, other]) = (Folder(home.path()), [1, 2].map(|n| Fingerprint::of(&n)));
        folder.write(key, &[10, 20]);
        assert_eq!(folder.read(key), Some([10, 20]));
        let whole = fs::read(folder.path(key)).unwrap();
        fs::write(folder.path(other), &whole).unwrap();
        assert_eq!(folder.read::<Vec<u8>>(other), None);
        for place in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[place] ^= 1;
            for damaged in [&whole[..place], &flipped] {
                fs::write(folder.path(key), damaged).unwrap();
                assert_eq!(folder.read::<Vec<u8>>(key), None);
            }
        }
    }

    #[test]
    fn pruning_keeps_what_was_used_last_and_what_is_not_ours() {
        let home = tempfile::tempdir().unwrap();
        let (folder, keys) = (Folder(home.path()), [0, 1, 2].map(|n| Fingerprint::of(&n)));
        for (seconds, key) in (1..).zip(keys) {
            folder.write(key, &true);
            let written = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
            File::open(folder.path(key))
                .unwrap()
                .set_modified(written)
                .unwrap();
        }
        fs::write(home.path().join("notes.txt"), vec![0; 100_000]).unwrap();
        assert_eq!(folder.read(keys[0]), Some(true));
        folder.prune_to(2 * BLOCK_BYTES);
        assert_eq!(
            keys.map(|key| folder.path(key).exists()),
            [true, false, true]
        );
        assert!(home.path().join("notes.txt").exists());
    }
}
