//! Reads what a generated spec says about the code that it stands for.

use super::ast::{CodeLine, Name, Unread, Written};
use super::cursor::{Parse, Parser};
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
        let record = self.record(item, "an item of `unread`", &["at", "what", "writes"]);
        let owner = Name::new("unread", item.span);
        self.needed(&record, "at", &owner);
        self.origin(&record, item.span);
        let writes = record.get("writes").map(|node| self.writes(node));
        let what = self.needed(&record, "what", &owner)?;
        Some(Unread {
            what: self.remark(what)?,
            span: item.span,
            writes,
        })
    }

    fn writes(&mut self, node: &Node) -> Vec<Written> {
        // A forgotten list must not pass for the claim that nothing is written.
        if node.scalar().is_some_and(|scalar| scalar.is_null()) {
            self.mismatch(node, "a list of entities and fields");
        }
        let items = self.list(Some(node), "entities and fields").iter();
        let read = |item| self.parsed(item, "`Type` or `Type.field`", Parser::written);
        items.filter_map(read).collect()
    }

    pub fn routes(&mut self, node: Option<&Node>) -> Vec<String> {
        let items = self
            .list(node, "ways in, such as `DELETE /rooms/:id`")
            .iter();
        items.filter_map(|item| self.remark(item)).collect()
    }

    /// `reached`, which says something only of an action that `destroys`.
    pub fn reached(&mut self, record: &Record<'_>) -> bool {
        let reached = self.truth(record, "reached").unwrap_or(true);
        if let Some(entry) = record.entry("reached")
            && !(reached || record.incomplete || record.get("destroys").is_some())
        {
            let message = "`reached: false` is for an action that has `destroys`";
            let help = "to leave an action out unless it is named, write `on_demand: true`";
            self.report(Problem::new(entry.key.span, message).help(help));
        }
        reached
    }

    /// Free text, on one line.
    pub fn remark(&mut self, node: &Node) -> Option<String> {
        let written = self.verbatim(node, "a few words")?;
        Some(Vec::from_iter(written.text.split_whitespace()).join(" "))
    }
}

impl Parser<'_> {
    fn written(&mut self) -> Parse<Written> {
        match self.peek_at(1) {
            "." => self.member().map(Written::Field),
            _ => self.word("an entity's name").map(Written::Rows),
        }
    }
}
