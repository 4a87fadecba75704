//! Arrays and hashes.

use crate::import::eval::{Args, DataKind, Eval, Item, Machine, Many, Value};
use crate::import::ruby::{Sym, sym};
use crate::import::trace::Term;

/// An array with more parts that may or may not be there is not searched element by element. A part
/// that stands for many counts double, or treble if they have no rows.
const TANGLED: usize = 5;
/// Nor does `uniq` compare each pair of more elements than this.
const MOST_COMPARED: usize = 10;

pub fn install(machine: &mut Machine) {
    let (array, hash) = (machine.builtin.array, machine.builtin.hash);
    for class in [array, hash] {
        machine.native_on_choice(class, "__size", |m, this, _| {
            let items = m.items(this);
            Ok(m.count(&items))
        });
        machine.native_on_choice(class, "empty?", |m, this, _| {
            let items = m.items(this);
            Ok(Value::Bool(m.is_empty(&items)))
        });
        machine.native_on_choice(class, "__known?", |m, this, _| {
            Ok(Value::truth(m.items(this).iter().all(Item::is_certain)))
        });
        machine.native_on_choice(class, "__replace", |m, this, args| {
            let items = m.items(args.at(0));
            m.set_items(this, items);
            Ok(this.clone())
        });
        machine.native_on_choice(class, "__some", |m, this, _| {
            let items = m.items(this);
            let items = m.some_of(&items);
            Ok(if m.is_hash(this) {
                m.hash(items)
            } else {
                m.array(items)
            })
        });
    }
    machine.native(array, "<<", |m, this, args| {
        m.append(this, args.items());
        Ok(this.clone())
    });
    machine.native(array, "__concat", |m, this, args| {
        let more = m.items(args.at(0));
        m.append(this, more);
        Ok(this.clone())
    });
    machine.native_on_choice(array, "[] slice at", |m, this, args| {
        match (this, &args.values[..]) {
            (&Value::Object(id, _), &[Value::Int(index)])
                if m.get(id, m.slots.is_shuffled) == Value::Unset =>
            {
                let items = m.items(this);
                Ok(m.item_at(&items, index, Value::Nil))
            }
            _ => m.send(this, sym("__part"), args),
        }
    });
    machine.native(array, "__at", |m, this, args| {
        let items = m.items(this);
        m.each_case(args.at(0), |m, index| {
            Ok(match *index {
                Value::Int(index) => m.item_at(&items, index, Value::Nil),
                _ => m.any_item(&items, Value::Nil, *index != Value::Nil)[1].clone(),
            })
        })
    });
    machine.native_on_choice(array, "__tangled?", |m, this, _| {
        Ok(Value::truth(is_tangled(&m.items(this))))
    });
    machine.native_on_choice(array, "__slice", slice);
    machine.native_on_choice(array, "reverse", |m, this, _| {
        let items = m.items(this);
        Ok(m.array(items.into_iter().rev().collect()))
    });
    machine.native_on_choice(array, "__distinct", distinct);
    machine.native_on_choice(array, "__sorted", |m, this, _| {
        let mut items = m.items(this);
        let is_known = items
            .iter()
            .all(|it| it.value.name().is_some() || matches!(it.value, Value::Int(_)));
        items.sort_by_key(|it| {
            (
                if let Value::Int(number) = it.value {
                    number
                } else {
                    0
                },
                it.value.name().map(Sym::text),
            )
        });
        Ok(if is_known { m.array(items) } else { Value::Nil })
    });
    machine.native_on_choice(array, "__has_constant?", |m, this, args| {
        let items = m.items(this);
        if !items
            .iter()
            .all(|it| it.many.is_none() && it.value.is_constant())
        {
            return Ok(Value::Nil);
        }
        Ok(Value::Bool(m.test(args.at(0), |m, wanted| {
            let each = items.iter().map(|it| {
                let is_it = m.equal(&it.value, wanted);
                m.trace.and(it.when, is_it)
            });
            let each: Vec<_> = each.collect();
            if let &Value::Data(_, data) = wanted
                && items.iter().all(|it| matches!(it.value, Value::Str(_)))
            {
                m.listed.insert(
                    data,
                    each.iter()
                        .zip(&items)
                        .map(|(&when, it)| (when, it.value.clone()))
                        .collect(),
                );
            }
            m.trace.either(&each)
        })))
    });
    machine.native_on_choice(hash, "__fetch", |m, this, args| {
        let pairs = m.pairs(this);
        let found = m.lookup(&pairs, args.at(0), Value::Unset);
        let is_absent = m.test(&found, |_, it| Term::truth(*it == Value::Unset));
        m.branch(
            is_absent,
            |m| m.yield_to(args, []),
            |m| Ok(m.unless_unset(found.clone(), |_| Value::Nil)),
        )
    });
    machine.native(hash, "__store", |m, this, args| {
        if m.takes_as_cache(this, args.at(1)) {
            return Ok(args.at(1).clone());
        }
        let new = Item::one(Some(args.at(0).clone()), args.at(1).clone());
        if args.at(0).is_constant() {
            let mut pairs = m.items(this);
            m.put(&mut pairs, new);
            m.set_items(this, pairs);
        } else {
            m.append(this, vec![new]);
        }
        Ok(args.at(1).clone())
    });
    machine.native(hash, "__remove", |m, this, args| {
        let mut pairs = m.items(this);
        for pair in pairs.iter_mut().filter(|it| it.many.is_none()) {
            let is_it = m.equal(pair.key.as_ref().unwrap_or(&Value::Nil), args.at(0));
            pair.when = m.trace.and(pair.when, !is_it);
        }
        pairs.retain(|pair| pair.when != Term::FALSE);
        m.set_items(this, pairs);
        Ok(Value::Nil)
    });
    // An empty array, for an object's slot that has never been set.
    machine.primitive("first_array", |m, args| {
        m.each_case(args.at(0), |m, owner| {
            let keeper = owner
                .object()
                .zip(args.name_at(1).map(|slot| sym(&format!("%{slot}"))));
            Ok(Value::Object(
                m.loaded(keeper, &[(m.slots.items, Value::Items([].into()))]),
                m.builtin.array.into(),
            ))
        })
    });
    machine.native_on_choice(hash, "__open?", |m, this, _| {
        Ok(Value::truth(m.items(this).iter().any(is_open)))
    });
    machine.native_on_choice(hash, "__certain_keys", |m, this, _| {
        let pairs = m
            .items(this)
            .into_iter()
            .filter(|it| !is_open(it))
            .collect();
        Ok(m.hash(pairs))
    });
    machine.native(hash, "__append_open", |m, this, args| {
        let more = m.items(args.at(0)).into_iter().filter(is_open).collect();
        m.append(this, more);
        Ok(this.clone())
    });
    machine.native_on_choice(machine.builtin.object, "__elements", elements);
}

fn is_tangled(items: &[Item]) -> bool {
    let weights = items.iter().map(|it| match it.many {
        Some(many) => 2 + usize::from(many.rows.is_none()),
        None => usize::from(!it.is_certain() && !it.value.is_constant()),
    });
    weights.sum::<usize>() > TANGLED
}

/// Whether it isn't known which keys a pair of a hash may have.
fn is_open(pair: &Item) -> bool {
    pair.many.is_some()
        || pair
            .key
            .iter()
            .flat_map(Value::alternatives)
            .any(|it| matches!(it.1, Value::Data(..)))
}

/// `length` elements from `start`, or with no `length` all the rest.
fn slice(machine: &mut Machine, this: &Value, args: &Args) -> Eval {
    let items = machine.items(this);
    let (count, known) = (
        items.len() as i64,
        items.iter().take_while(|it| it.is_certain()).count() as i64,
    );
    let range = match (args.at(0), args.at(1)) {
        (&Value::Int(start), &Value::Nil) if (0..=known).contains(&start) => Some((start, count)),
        (&Value::Int(start), &Value::Int(length)) if start >= 0 && start + length <= known => {
            Some((start, start + length))
        }
        (&Value::Int(start), length @ (Value::Nil | Value::Int(_))) if known == count => {
            let start = if start < 0 {
                (count + start).max(0)
            } else {
                start
            };
            Some((
                start,
                if let &Value::Int(length) = length {
                    start + length
                } else {
                    count
                },
            ))
        }
        _ => None,
    };
    let items = match range {
        Some((start, end)) => items
            .get(start as usize..end.clamp(0, count) as usize)
            .unwrap_or_default()
            .to_vec(),
        None => machine.some_of(&items),
    };
    Ok(machine.array(items))
}

/// `uniq`. Elements that stand for many are kept, as they may all differ.
fn distinct(machine: &mut Machine, this: &Value, _: &Args) -> Eval {
    let (mut kept, items) = (Vec::<Item>::new(), machine.items(this));
    if is_tangled(&items) && items.len() > MOST_COMPARED {
        let some = machine.some_of(&items);
        return Ok(machine.array(some));
    }
    for mut item in items {
        if let Some(many) = item.many {
            let is_by_row = item
                .value
                .object()
                .is_some_and(|it| machine.is_its_own_row(it));
            match is_by_row {
                true => {
                    item.many = Some(Many {
                        repeats: false,
                        ..many
                    })
                }
                false => {
                    let (is_there, some) = (
                        machine.presence(&item),
                        machine.some_of(std::slice::from_ref(&item)),
                    );
                    let sample = machine.sample(&item)[1].clone();
                    kept.push(Item {
                        when: is_there,
                        ..Item::one(None, sample)
                    });
                    kept.extend(some);
                    continue;
                }
            }
        }
        for earlier in kept
            .iter()
            .filter(|it| it.many.is_none() && item.many.is_none())
        {
            let is_same = machine.equal(&earlier.value, &item.value);
            let is_repeat = machine.trace.and(earlier.when, is_same);
            item.when = machine.trace.and(item.when, !is_repeat);
        }
        kept.extend((item.when != Term::FALSE).then_some(item));
    }
    Ok(machine.array(kept))
}

/// Data as an array, or given `true` as a hash, of elements like itself.
fn elements(machine: &mut Machine, this: &Value, args: &Args) -> Eval {
    let kinds = this.alternatives().map(|it| {
        if let Value::Data(kind, _) = it.1 {
            *kind
        } else {
            DataKind::Plain
        }
    });
    let (kind, is_hash) = (
        kinds.max().unwrap_or(DataKind::Plain),
        *args.at(0) == Value::TRUE,
    );
    let when = match *this {
        Value::Data(DataKind::Param, term) => !machine
            .trace
            .ask(crate::import::trace::Question::IsBlank, &[term]),
        _ => machine.unknown_truth(),
    };
    let items = vec![machine.unknown_items(kind, is_hash, when)];
    Ok(if is_hash {
        machine.hash(items)
    } else {
        machine.array(items)
    })
}

impl Machine {
    /// Whether each element of a population is the record of its row, or the id of that.
    pub fn is_its_own_row(&mut self, population: crate::import::eval::ObjId) -> bool {
        use crate::import::trace::Op;
        let value = self.get(population, self.slots.value);
        let row = match value {
            Value::Data(_, term) if self.trace.op(term) == Op::Key => {
                Some(self.trace.args(term)[0])
            }
            _ => self.slot(&value, self.slots.row).term(),
        };
        row.is_some_and(|row| self.trace.op(row) == Op::Element)
    }
}
