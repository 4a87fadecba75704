//! What a scan asks of an import, beyond the spec that `coexec import` writes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::place::Place;
use super::rails::Lessons;
use super::schema::{Change, IndexKey, Name, NewForeignKey, NewIndex, OnDelete, Schema};

#[derive(Clone, Debug, Default)]
pub struct Brief {
    /// The words that follow a `.` in the team's rules. Each may be a column, a test or an association.
    pub words: BTreeSet<String>,
    /// The actions that the user asks about, which get more steps.
    pub named: BTreeSet<String>,
    pub trial: Option<Trial>,
}

/// The application as it would be after some edits, which touch no file.
#[derive(Clone, Debug)]
pub struct Trial {
    pub edits: Vec<Edit>,
    /// The only ones that are read.
    pub actions: BTreeSet<String>,
    pub lessons: Lessons,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Puts any number of lines in the place of one.
    Line {
        path: PathBuf,
        line: usize,
        text: String,
    },
    UniqueIndex {
        table: String,
        columns: Vec<String>,
    },
    ForeignKey {
        table: String,
        column: String,
        to_table: String,
        to_column: String,
    },
}

impl Brief {
    pub(super) fn edits(&self) -> &[Edit] {
        self.trial.as_ref().map_or(&[], |trial| &trial.edits)
    }

    /// The bytes of a file, once edited.
    pub(super) fn edited(&self, file: &Path, bytes: Vec<u8>) -> Vec<u8> {
        let lines = bytes.split(|&byte| byte == b'\n').zip(1..);
        let lines = lines.map(|(old, number)| {
            let new = self.edits().iter().find_map(|edit| match edit {
                Edit::Line { path, line, text } if path == file && *line == number => Some(text),
                _ => None,
            });
            new.map_or(old, |text| text.as_bytes())
        });
        Vec::from_iter(lines).join(&b'\n')
    }

    pub(super) fn migrate(&self, schema: &mut Schema) {
        for edit in self.edits().iter().cloned() {
            let change = match edit {
                Edit::Line { .. } => continue,
                Edit::UniqueIndex { table, columns } => Change::AddIndex {
                    table,
                    index: NewIndex {
                        keys: columns.into_iter().map(IndexKey::Column).collect(),
                        is_unique: true,
                        ..NewIndex::default()
                    },
                },
                Edit::ForeignKey {
                    table,
                    column,
                    to_table,
                    to_column,
                } => Change::AddForeignKey {
                    table,
                    key: NewForeignKey {
                        name: Name::default(),
                        columns: vec![column],
                        to_table,
                        to_columns: vec![to_column],
                        on_delete: OnDelete::Restrict,
                        on_update: OnDelete::Restrict,
                        is_deferred: false,
                        is_deferrable: false,
                        is_validated: true,
                    },
                },
            };
            schema.apply(change, &Place::default(), true);
        }
    }
}
