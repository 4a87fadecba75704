//! Evaluates SMT-LIB text in a structure, failing on any name that is used before it is declared.

use std::collections::HashMap;

use super::naive::Structure;
use crate::logic::Script;

enum Sexp<'a> {
    Word(&'a str),
    List(Vec<Sexp<'a>>),
}

impl<'a> Sexp<'a> {
    fn word(&self) -> &'a str {
        match self {
            Self::Word(word) => word,
            Self::List(items) => items[0].word(),
        }
    }

    fn items(&self) -> &[Self] {
        match self {
            Self::Word(_) => std::slice::from_ref(self),
            Self::List(items) => items,
        }
    }

    fn sort(&self) -> Option<usize> {
        ["A$1", "B$1"].iter().position(|&name| name == self.word())
    }
}

/// Whether all the assertions hold.
pub fn satisfies(structure: &Structure, script: &Script) -> bool {
    let spaced = script.text.replace('(', " ( ").replace(')', " ) ");
    let mut open = vec![Vec::new()];
    for token in spaced.split_whitespace() {
        let item = match token {
            "(" => {
                open.push(Vec::new());
                continue;
            }
            ")" => Sexp::List(open.pop().unwrap()),
            word => Sexp::Word(word),
        };
        open.last_mut().unwrap().push(item);
    }
    assert_eq!(open.len(), 1, "unbalanced parentheses");
    let mut reader = Reader {
        structure,
        symbols: HashMap::new(),
    };
    let mut results = Vec::new();
    for command in open[0].iter().map(Sexp::items) {
        if command[0].word() == "assert" {
            results.push(reader.value(&command[1], &mut Vec::new()) == 1);
        } else {
            assert!(reader.symbols.insert(command[1].word(), command).is_none());
        }
    }
    assert_eq!(results.len(), script.assertions);
    !results.contains(&false)
}

struct Reader<'a> {
    structure: &'a Structure,
    symbols: HashMap<&'a str, &'a [Sexp<'a>]>,
}

type Scope<'a> = Vec<(&'a str, u32)>;

impl<'a> Reader<'a> {
    fn value(&self, sexp: &Sexp<'a>, scope: &mut Scope<'a>) -> u32 {
        let (head, args) = (sexp.word(), &sexp.items()[1..]);
        match head {
            "forall" => return (!self.can_be(0, args[0].items(), &args[1], scope)).into(),
            "exists" => return self.can_be(1, args[0].items(), &args[1], scope).into(),
            "let" => {
                let mut inner = scope.clone();
                for binding in args[0].items() {
                    inner.push((binding.word(), self.value(&binding.items()[1], scope)));
                }
                return self.value(&args[1], &mut inner);
            }
            _ => {}
        }
        let values: Vec<u32> = args.iter().map(|arg| self.value(arg, scope)).collect();
        match head {
            "true" => 1,
            "false" => 0,
            "not" => 1 - values[0],
            "and" => (!values.contains(&0)).into(),
            "or" => values.contains(&1).into(),
            "=" => (values[0] == values[1]).into(),
            name => match scope.iter().rfind(|(bound, _)| *bound == name) {
                Some(&(_, value)) => value,
                None => self.apply(self.symbols[name], values),
            },
        }
    }

    fn apply(&self, command: &[Sexp<'a>], args: Vec<u32>) -> u32 {
        let last = command.last().unwrap();
        if command[0].word() != "define-fun" {
            assert!(last.word() == "Bool" || self.symbols.contains_key(last.word()));
            return self.structure.entry(command[1].word(), &args, last.sort());
        }
        let params = command[2].items();
        assert_eq!(params.len(), args.len());
        self.value(last, &mut params.iter().map(Sexp::word).zip(args).collect())
    }

    fn can_be(
        &self,
        wanted: u32,
        vars: &[Sexp<'a>],
        body: &Sexp<'a>,
        scope: &mut Scope<'a>,
    ) -> bool {
        let Some((var, rest)) = vars.split_first() else {
            return self.value(body, scope) == wanted;
        };
        (0..self.structure.sizes[var.items()[1].sort().unwrap()]).any(|individual| {
            scope.push((var.word(), individual));
            let found = self.can_be(wanted, rest, body, scope);
            scope.pop();
            found
        })
    }
}
