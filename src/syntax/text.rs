//! From a file's bytes to its text, in the encodings that YAML allows.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::source::{Diagnostic, Diagnostics, Problem, SourceMap, Span};

const MAX_FILE_BYTES: usize = 64 << 20;

/// Text, with U+FFFD for whatever its encoding does not allow.
pub struct Decoded {
    pub text: String,
    encoding: &'static str,
    /// Where in `text` the first such replacement is.
    flaw: Option<usize>,
}

impl Decoded {
    /// The text, if nothing had to be replaced. If not, it joins `sources` for the error to quote.
    pub fn intact(self, path: &Path, sources: &mut SourceMap) -> Result<String, Problem> {
        let Some(at) = self.flaw else {
            return Ok(self.text);
        };
        let file = sources.add(path, &self.text);
        let start = (at - (self.text.len() - sources.contents(file).len())) as u32;
        let end = start + char::REPLACEMENT_CHARACTER.len_utf8() as u32;
        let message = format!("this is not {} text", self.encoding);
        Err(Problem::new(Span { file, start, end }, message).help("save the file as UTF-8"))
    }
}

/// The text of a file, or the reason why not, for a caller that words its own error.
pub fn read_file(path: &Path) -> Result<String, String> {
    let mut sources = SourceMap::default();
    read_whole(path)?
        .intact(path, &mut sources)
        .map_err(|problem| format!("at {}, {}", sources.location(problem.span), problem.message))
}

/// The text of a file that the user named.
pub fn load_text(path: &Path) -> Result<String, Diagnostics> {
    let decoded = read_whole(path).map_err(|reason| {
        Diagnostic::in_file(path, format!("can't read `{}`: {reason}", path.display()))
    })?;
    let mut sources = SourceMap::default();
    let text = decoded.intact(path, &mut sources);
    text.map_err(|problem| Diagnostics::locate(&sources, vec![problem]))
}

/// All of a file, or the reason why not.
pub fn read_whole(path: &Path) -> Result<Decoded, String> {
    let bytes = read_start(path, MAX_FILE_BYTES + 1).map_err(|error| reason(&error))?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20));
    }
    Ok(decode(&bytes))
}

pub fn read_start(path: &Path, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(length as u64)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn reason(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        io::ErrorKind::IsADirectory => "it is a folder".to_owned(),
        _ => error.to_string().to_lowercase(),
    }
}

/// Tells the encoding by a byte order mark, or by the zeros in an ASCII first character.
pub fn decode(bytes: &[u8]) -> Decoded {
    match bytes {
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0xff, ..] => utf32(bytes, u32::from_be_bytes),
        [0xff, 0xfe, 0, 0, ..] | [1..=0xff, 0, 0, 0, ..] => utf32(bytes, u32::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0xff, ..] => utf16(bytes, u16::from_be_bytes),
        [0xff, 0xfe, ..] | [1..=0xff, 0, ..] => utf16(bytes, u16::from_le_bytes),
        _ => Decoded {
            text: String::from_utf8_lossy(bytes).into_owned(),
            encoding: "UTF-8",
            flaw: str::from_utf8(bytes).err().map(|error| error.valid_up_to()),
        },
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Decoded {
    let (units, rest) = bytes.as_chunks();
    let characters = char::decode_utf16(units.iter().copied().map(unit));
    gather("UTF-16", characters.map(Result::ok), rest)
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Decoded {
    let (units, rest) = bytes.as_chunks();
    let characters = units.iter().copied().map(unit).map(char::from_u32);
    gather("UTF-32", characters, rest)
}

/// `rest` is the bytes at the end that are too few for a unit.
fn gather(
    encoding: &'static str,
    characters: impl Iterator<Item = Option<char>>,
    rest: &[u8],
) -> Decoded {
    let (mut text, mut flaw) = (String::new(), None);
    for character in characters.chain(rest.first().map(|_| None)) {
        if character.is_none() {
            flaw.get_or_insert(text.len());
        }
        text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    Decoded {
        text,
        encoding,
        flaw,
    }
}
