//! The text that `coexec init` gives an application's team to start from.

use super::Scan;
use crate::import::inventory::{Column, ColumnKind, Content, Ground};
use crate::import::underscore;

/// The roles that somebody must have, or nobody can give them to others.
const IN_CHARGE: [&str; 5] = ["admin", "administrator", "owner", "superuser", "is_admin"];

const HEADING: &str = "\
# This application's own rules, which `coexec scan` checks for every action.
# To take up a suggestion, remove the `# ` before it.

# Files that are not to be read, as paths or globs from this folder.
exclude: []
";

impl Scan {
    /// It says nothing until a line is taken out of its comment.
    pub fn suggestions(&self) -> String {
        let mut text = HEADING.to_owned();
        text += "\n# Rules that the code seems to mean, and that nothing states. An adopted one is checked as any\n";
        text += "# other is. List those that are wrong under `dismiss`.\nadopt:\n";
        for (name, rule) in self
            .inventory
            .rules
            .iter()
            .filter(|it| self.guesses.contains(it.0))
            // Only a scan's verdicts tell which sense of a guard is meant, if either.
            .filter(|it| it.1.guessed_from != Some(Ground::CommonGuard))
        {
            text += &format!(
                "  # - {name}  # {}\n",
                crate::source::printable(&rule.place.to_string())
            );
        }
        text += "dismiss:\n\n# A rule can name models, columns, associations and tests as Ruby does.\ninvariants:\n";
        for (entity, table) in &self.inventory.tables {
            let (class, own) = (self.inventory.class(entity), underscore(entity));
            for (role, test) in table.columns.values().flat_map(roles) {
                text += &format!(
                    "  # some_{own}_is_{role}: some {class} implies exists row in {class} | row.{test}\n"
                );
            }
        }
        text
    }
}

/// Each of those that a column can give, with the test for it.
fn roles(column: &Column) -> Vec<(&str, String)> {
    let Some(field) = column.field.as_deref() else {
        return Vec::new();
    };
    let all = match &column.content {
        Content::Enum(members) => Vec::from_iter(
            members
                .keys()
                .map(|it| (it.as_str(), format!("{field} == {it}"))),
        ),
        _ if column.kind == ColumnKind::Boolean => vec![(field, field.to_owned())],
        _ => Vec::new(),
    };
    all.into_iter()
        .filter(|it| IN_CHARGE.contains(&it.0))
        .collect()
}
