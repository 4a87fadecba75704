//! Finds where to add an option to a call.

use ruby_prism::{self as prism, CallNode, Visit};

struct Search<'a> {
    line: usize,
    names: &'a [&'a str],
    end: Option<usize>,
}

impl<'pr> Visit<'pr> for Search<'_> {
    fn visit_call_node(&mut self, call: &CallNode<'pr>) {
        let is_named = self
            .names
            .iter()
            .any(|it| it.as_bytes() == call.name().as_slice());
        if is_named && usize::try_from(call.location().start_line()) == Ok(self.line) {
            self.end = call.arguments().map(|it| it.location().end() as usize);
        }
        prism::visit_call_node(self, call);
    }
}

/// For a call of one of these names that starts on a line: the line that its arguments end on, and
/// how many bytes of that follow them.
pub fn end_of_arguments(source: &[u8], line: usize, names: &[&str]) -> Option<(usize, usize)> {
    let mut search = Search {
        line,
        names,
        end: None,
    };
    search.visit(&prism::parse(source).node());
    let (head, tail) = source.split_at_checked(search.end?)?;
    let rest = tail
        .iter()
        .take_while(|byte| !b"\r\n".contains(byte))
        .count();
    Some((head.split(|&byte| byte == b'\n').count(), rest))
}
