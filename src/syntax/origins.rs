//! Reads what a generated spec says about the code that it stands for.

use super::ast::{CodeLine, Name, Unread};
use super::reader::{Reader, Record};
use super::yaml::Node;
use crate::source::{Problem, Span};

impl Reader<'_> {
    /// Notes the record's `at`, if it has one, as the origin of all that is written in `extent`.
    pub fn origin(&mut self, record: &Record<'_>, extent: Span) {
        if let Some(line) = record.get("at").and_then(|at| self.code_line(at)) {
            self.origins.push((extent, line));
        }
    }

    fn code_line(&mut self, node: &Node) -> Option<CodeLine> {
        let written = self.verbatim(node, "`PATH:LINE`")?;
        let parsed = written.text.rsplit_once(':').and_then(|(path, line)| {
            let line = line.parse::<u32>().ok().filter(|&line| line > 0)? as usize;
            let path = path.to_owned();
            let is_path = !path.is_empty() && !path.contains(char::is_control);
            is_path.then_some(CodeLine { path, line })
        });
        if parsed.is_none() {
            let help = "write a path and a line counted from 1, as in `app/models/user.rb:12`";
            self.report(Problem::new(node.span, "expected `PATH:LINE`").help(help));
        }
        parsed
    }

    pub fn unread(&mut self, node: Option<&Node>) -> Vec<Unread> {
        let items = self.list(node, "places, each with `at` and `what`").iter();
        items.filter_map(|item| self.unread_item(item)).collect()
    }

    fn unread_item(&mut self, item: &Node) -> Option<Unread> {
        let record = self.record(item, "an item of `unread`", &["at", "what"]);
        let owner = Name::new("unread", item.span);
        self.needed(&record, "at", &owner);
        self.origin(&record, item.span);
        let what = self.needed(&record, "what", &owner)?;
        Some(Unread {
            what: self.remark(what)?,
            span: item.span,
        })
    }

    /// Free text, on one line.
    pub fn remark(&mut self, node: &Node) -> Option<String> {
        let written = self.verbatim(node, "a few words")?;
        Some(Vec::from_iter(written.text.split_whitespace()).join(" "))
    }
}
