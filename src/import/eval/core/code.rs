//! Code in strings.

use crate::import::eval::call::Binding;
use crate::import::eval::{Args, ClassId, DataKind, Eval, Machine, Value};
use crate::import::ruby::{Kind, Node, parse};
use crate::import::trace::Op;

pub fn install(machine: &mut Machine) {
    machine.native_on_choice(machine.builtin.object, "eval", |m, _, args| {
        m.each_case(args.at(0), Machine::eval_here)
    });
    // Text that is computed, and that Ruby would read as a value.
    machine.primitive("literal", |m, _| {
        let text = m.trace.unknown_text();
        Ok(Value::Data(
            DataKind::Text,
            m.trace
                .data(Op::Tidied(crate::import::ruby::sym(LITERAL)), &[text]),
        ))
    });
}

const LITERAL: &str = "inspect";

impl Machine {
    /// The text, if all that is computed in it is numbers and other literals.
    fn code(&mut self, text: &Value) -> Option<String> {
        let whole = self.data_term(text);
        let parts = if self.trace.op(whole) == Op::Joined {
            self.trace.args(whole)
        } else {
            &[whole]
        };
        let each = parts.iter().map(|&part| match self.trace.op(part) {
            Op::Literal(known) => Some(known.to_string()),
            Op::Key | Op::Number => Some("(::Coexec.number)".to_owned()),
            Op::Tidied(name) if name.is(LITERAL) => Some("(::Coexec.unknown)".to_owned()),
            _ => None,
        });
        each.collect()
    }

    /// Runs code as the body of a class.
    pub(super) fn eval_text(&mut self, class: ClassId, text: &Value) -> Eval {
        let line = self.site.map(|site| site.line).filter(|_| self.is_booting);
        match line
            .zip(self.code(text))
            .and_then(|(line, code)| parse(line, code.as_bytes()).ok())
        {
            Some(tree) => self.body(class, &tree),
            None => self.unread("code in a string"),
        }
    }

    /// Runs code as a block that is given the variables in scope, none of which it may assign.
    fn eval_here(&mut self, text: &Value) -> Eval {
        let class = self.class_of(text);
        if self.is_marked(class, "Script") {
            return Ok(self.unknown(DataKind::Unknown));
        }
        let (mut names, mut values, mut frame) = (Vec::new(), Vec::new(), Some(self.scope.frame));
        while let Some(id) = frame {
            for name in self.slot_names(id) {
                if name.text().starts_with(|c: char| c.is_lowercase()) && !names.contains(&name) {
                    names.push(name);
                    values.push(self.get(id, name));
                }
            }
            frame = self.frame_above(id);
        }
        let params = names
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(", ");
        let source = self.site.zip(self.code(text));
        let tree = source.and_then(|(site, code)| {
            parse(site.line, format!("->({params}) {{ {code}\n}}").as_bytes()).ok()
        });
        let is_plain = |tree: &Node| {
            let mut is_plain = true;
            tree.walk(&mut |node| match &node.kind {
                Kind::Assign(parts) => is_plain &= !matches!(parts[0].kind, Kind::Local(name, _) if names.contains(&name)) && !matches!(parts[0].kind, Kind::Array(_)),
                Kind::Return(_) => is_plain = false,
                _ => {}
            });
            is_plain
        };
        let Some(tree) = tree.filter(is_plain) else {
            return self.unread("code in a string");
        };
        let values: Vec<_> = values
            .into_iter()
            .map(|it| self.unless_unset(it, |_| Value::Nil))
            .collect();
        let block = self.eval(&tree)?;
        self.call_bound(&block, &Args::of(values), &Binding::default())
    }
}
