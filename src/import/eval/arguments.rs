//! The arguments of a call, and how parameters take them.

use std::borrow::Cow;

use super::heap::Object;
use super::{DataKind, Eval, Item, Machine, Value};
use crate::import::ruby::{Argument, ParamKind, Routine, Sym, sym};

#[derive(Clone, Default)]
pub struct Args {
    pub values: Vec<Value>,
    /// What follows those, from the first that may be absent or be many.
    pub spread: Vec<Item>,
    /// A hash.
    pub keywords: Option<Value>,
    /// Whether the last argument was given as keywords, which it is again if it is passed on.
    pub ends_in_keywords: bool,
    pub block: Option<Value>,
}

impl Args {
    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        Self {
            values: values.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Nil if there is none.
    pub fn at(&self, index: usize) -> &Value {
        self.values.get(index).unwrap_or(&Value::Nil)
    }

    pub fn name_at(&self, index: usize) -> Option<Sym> {
        self.at(index).name()
    }

    /// Without the first.
    pub fn rest(&self) -> Self {
        Self {
            values: self.values.iter().skip(1).cloned().collect(),
            ..self.clone()
        }
    }

    /// As they were given, before a native method passed them on.
    pub(super) fn as_given(&self) -> Cow<'_, Self> {
        if !self.ends_in_keywords {
            return Cow::Borrowed(self);
        }
        let mut args = Self {
            ends_in_keywords: false,
            ..self.clone()
        };
        args.keywords = args
            .spread
            .pop()
            .map(|it| it.value)
            .or_else(|| args.values.pop());
        Cow::Owned(args)
    }

    pub fn push(&mut self, item: Item) {
        self.ends_in_keywords = false;
        match self.spread.is_empty() && item.is_certain() {
            true => self.values.push(item.value),
            false => self.spread.push(item),
        }
    }

    pub fn items(&self) -> Vec<Item> {
        let certain = self
            .values
            .iter()
            .map(|value| Item::one(None, value.clone()));
        certain.chain(self.spread.iter().cloned()).collect()
    }
}

/// A frame, and the parameters in it that are left to their defaults unless they are set.
pub struct Bound {
    pub frame: Object,
    pub defaults: Vec<usize>,
}

impl Machine {
    pub(super) fn arguments(&mut self, nodes: &[Argument]) -> Eval<Args> {
        let mut args = Args::default();
        for argument in nodes {
            let value = self.eval(argument.node())?;
            match argument {
                Argument::Plain(_) => args.push(Item::one(None, value)),
                Argument::Keywords(_) => args.keywords = Some(value),
                Argument::Splat(_) => {
                    let array = match self.is_array(&value) {
                        true => value,
                        false => self.call(&value, "__splat", [])?,
                    };
                    for item in self.items(&array) {
                        self.hold(&item.value);
                        args.push(item);
                    }
                }
            }
        }
        Ok(args)
    }

    /// With the keywords as a last argument, if there are any.
    pub(super) fn without_keywords(&mut self, args: &Args) -> Args {
        let mut args = args.clone();
        if let Some(hash) = args.keywords.take()
            && !self.items(&hash).is_empty()
        {
            args.push(Item::one(None, hash));
            args.ends_in_keywords = true;
        }
        args
    }

    /// Whether the prelude passes on a hash that an optional parameter could take, and that is meant for the keywords.
    fn are_keywords_of(&mut self, routine: &Routine, hash: &Value) -> bool {
        let is_keyword = |pair: &Item| {
            let mut keywords = routine
                .params
                .iter()
                .filter(|it| it.kind == ParamKind::Keyword);
            keywords.any(|it| pair.key == Some(Value::Sym(it.name)))
        };
        !self.is_own_call && self.items(hash).iter().any(is_keyword)
    }

    pub(super) fn bind(&mut self, routine: &Routine, args: &Args, is_block: bool) -> Bound {
        let count = |kind| routine.params.iter().filter(|it| it.kind == kind).count();
        let (positional, has_rest) = (count(ParamKind::Positional), count(ParamKind::Rest) > 0);
        let required = routine
            .params
            .iter()
            .filter(|it| it.kind == ParamKind::Positional && it.default.is_none())
            .count();
        let takes_keywords = count(ParamKind::Keyword) + count(ParamKind::KeywordRest) > 0;
        let keeps_keywords = args.keywords.is_none()
            || takes_keywords && (args.values.len() >= required || !args.spread.is_empty());
        let mut args = match keeps_keywords {
            true => Cow::Borrowed(args),
            false => Cow::Owned(self.without_keywords(args)),
        };
        // Keywords that went through a `*args` come as a hash.
        if takes_keywords
            && args.keywords.is_none()
            && let Some(last) = args.values.last().filter(|_| args.values.len() > required)
            && self.is_hash(last)
            && match has_rest {
                true => count(ParamKind::Keyword) > 0,
                false => args.values.len() > positional || self.are_keywords_of(routine, last),
            }
        {
            args.to_mut().keywords = args.to_mut().values.pop();
        }
        if is_block
            && args.values.len() == 1
            && args.spread.is_empty()
            && positional + usize::from(has_rest) > 1
        {
            args = Cow::Owned(Args {
                block: args.block.clone(),
                ..self.taken_apart(&args.values[0], positional, has_rest)
            });
        }
        let mut bound = Bound {
            frame: Object(Vec::with_capacity(routine.params.len() + 4)),
            defaults: Vec::new(),
        };
        let (mut next, mut optional) = (0, args.values.len().saturating_sub(required));
        let mut pairs = args
            .keywords
            .as_ref()
            .map(|hash| self.items(hash))
            .unwrap_or_default();
        let mut still_required = required;
        for (index, param) in routine.params.iter().enumerate() {
            let value = match param.kind {
                ParamKind::Positional
                    if param.default.is_some() && optional == 0 && args.spread.is_empty() =>
                {
                    Value::Unset
                }
                ParamKind::Positional => {
                    optional -= usize::from(param.default.is_some() && optional > 0);
                    still_required -= usize::from(param.default.is_none());
                    next += 1;
                    match args.values.get(next - 1) {
                        Some(value) => value.clone(),
                        None => self.item_at(
                            &args.spread,
                            (next - 1 - args.values.len()) as i64,
                            Value::Unset,
                        ),
                    }
                }
                ParamKind::Rest => {
                    let end = args.values.len().saturating_sub(still_required).max(next);
                    let certain = args.values.get(next..end).unwrap_or_default().iter();
                    let mut items: Vec<_> = certain.map(|it| Item::one(None, it.clone())).collect();
                    let spread = if next > args.values.len() {
                        self.some_of(&args.spread)
                    } else {
                        args.spread.clone()
                    };
                    items.extend(spread);
                    next = end;
                    self.array(items)
                }
                ParamKind::Keyword => {
                    let key = Value::Sym(param.name);
                    let value = self.lookup(&pairs, &key, Value::Unset);
                    pairs.retain(|pair| pair.key.as_ref() != Some(&key));
                    value
                }
                ParamKind::KeywordRest => self.hash(pairs.clone()),
                ParamKind::Block => args.block.clone().unwrap_or(Value::Nil),
            };
            if param.default.is_some() && value.alternatives().any(|it| *it.1 == Value::Unset) {
                bound.defaults.push(index);
            }
            bound.frame.0.push((param.name, value));
        }
        bound
    }

    /// The first elements of an array, or else the value and nils.
    pub(super) fn taken_apart(&mut self, value: &Value, wanted: usize, has_rest: bool) -> Args {
        let value = self.narrow(value);
        let mut args = Args::default();
        // The items of a choice of arrays have lost their positions.
        if self.is_array(&value) && (has_rest || !matches!(value, Value::Choice(_))) {
            self.items(&value)
                .into_iter()
                .for_each(|item| args.push(item));
            return args;
        }
        for index in 0..wanted {
            let each = value.alternatives().map(|(when, it)| {
                let part = match *it {
                    _ if self.is_array(it) => {
                        let items = self.items(it);
                        self.item_at(&items, index as i64, Value::Nil)
                    }
                    Value::Data(kind, _) if kind >= DataKind::Param => self.unknown(kind),
                    Value::Object(..)
                        if (self.classes.find(self.class_of(it), sym("to_ary"))).is_some() =>
                    {
                        self.unknown(DataKind::Unknown)
                    }
                    _ if index == 0 => it.clone(),
                    _ => Value::Nil,
                };
                (when, part)
            });
            let each = each.collect();
            args.values.push(self.combine(each));
        }
        args
    }

    pub(super) fn fill_defaults(&mut self, routine: &Routine, defaults: &[usize]) -> Eval<()> {
        for param in defaults.iter().map(|&index| &routine.params[index]) {
            let (frame, given) = (self.scope.frame, self.peek(self.scope.frame, param.name));
            let is_unset = self.test(&given, |_, it| {
                crate::import::trace::Term::truth(*it == Value::Unset)
            });
            self.when(is_unset, |this| {
                let value = param
                    .default
                    .as_ref()
                    .map_or(Ok(Value::Nil), |node| this.eval(node))?;
                this.set(frame, param.name, value);
                Ok(Value::Nil)
            })?;
        }
        Ok(())
    }

    /// What a bare `super` passes on.
    pub(super) fn own_arguments(&mut self, routine: &Routine) -> Args {
        let frame = self.method_frame();
        let (mut args, mut pairs) = (Args::default(), Vec::new());
        for param in &routine.params {
            let value = self.get(frame, param.name);
            let value = self.unless_unset(value, |_| Value::Nil);
            match param.kind {
                ParamKind::Positional => args.push(Item::one(None, value)),
                ParamKind::Rest => self
                    .items(&value)
                    .into_iter()
                    .for_each(|item| args.push(item)),
                ParamKind::Keyword => pairs.push(Item::one(Some(Value::Sym(param.name)), value)),
                ParamKind::KeywordRest => pairs.extend(self.items(&value)),
                ParamKind::Block => {}
            }
        }
        args.keywords = (!pairs.is_empty()).then(|| self.hash(pairs));
        args
    }
}
