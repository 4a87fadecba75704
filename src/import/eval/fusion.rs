//! Makes one object of two that stand in the same place where branches meet.
//!
//! A choice between two records doubles the work of all that is then done with it. But if each is
//! out of reach on the other's side, they may as well have had one id, and then the heaps merge
//! slot by slot. No run changes by that, as it only renames an object.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Edge;
use super::heap::{Heap, Object};
use super::hoisting::RETIRED;
use super::memory::Slot;
use super::{Classes, Eval, Item, Machine, Many, ObjId, Origin, Value};
use crate::import::ruby::Sym;
use crate::import::trace::Term;

/// How far into arrays two objects are compared.
const DEEPEST: usize = 3;
/// A choice among more objects than this is growing, and so is no passing one.
const MOST_PASSING: usize = 3;
/// Values that hold more pairs of objects than this are left as they are.
const MOST_PAIRS: usize = 1_024;

/// An object in a value, with how it is held there.
#[derive(Clone, Copy)]
struct Member<'v> {
    id: ObjId,
    classes: Classes,
    key: Option<&'v Value>,
    form: Option<[bool; 4]>,
    /// Those that a population has an element for.
    rows: Option<Term>,
}

/// What one place holds on each side.
struct Meeting {
    values: [Value; 2],
    /// Whether it is in an object, and so likely to be used again.
    is_lasting: bool,
}

#[derive(Default)]
struct Pairs {
    /// The id that is given up, and the one that takes its place.
    renamed: FxHashMap<ObjId, ObjId>,
    taken: FxHashSet<ObjId>,
    /// Each pair by its sides, and whether both were the same spare of the same owner.
    all: Vec<([ObjId; 2], bool)>,
}

impl Pairs {
    fn name_of(&self, id: ObjId) -> ObjId {
        self.renamed.get(&id).copied().unwrap_or(id)
    }
}

fn members(value: &Value) -> Vec<Member<'_>> {
    let mut found = Vec::new();
    for (_, one) in value.alternatives() {
        match *one {
            Value::Object(id, classes) => found.push(Member {
                id,
                classes,
                key: None,
                form: None,
                rows: None,
            }),
            Value::Items(ref items) => {
                for item in items.iter() {
                    let (key, form) = (item.key.as_ref(), item.many.map(Many::form));
                    let own = members(&item.value).into_iter();
                    let rows = item.many.and_then(|it| it.rows).map(|it| it[0]);
                    found.extend(own.map(|it| Member {
                        key,
                        form,
                        rows,
                        ..it
                    }));
                }
            }
            _ => {}
        }
    }
    found
}

/// The pairs of objects that are held alike, each on its own side only.
fn opposites(values: [&Value; 2]) -> Vec<[Member<'_>; 2]> {
    if !values.iter().all(|it| it.may_hold_objects()) || values[0] == values[1] {
        return Vec::new();
    }
    let all = values.map(members);
    if all[0].len() * all[1].len() > MOST_PAIRS {
        return Vec::new();
    }
    let [ours, theirs] = [0, 1].map(|side| {
        let is_own = |it: &&Member| all[1 - side].iter().all(|other| other.id != it.id);
        Vec::from_iter(all[side].iter().filter(is_own).copied())
    });
    let pairs = ours
        .iter()
        .flat_map(|&a| theirs.iter().map(move |&b| [a, b]));
    pairs
        .filter(|[a, b]| (a.key, a.form) == (b.key, b.form))
        .collect()
}

impl Machine {
    /// Leaves the path anywhere.
    pub(super) fn fuse(&mut self, mut edges: [&mut Edge; 2]) {
        let heaps = edges.each_ref().map(|it| it.state.heap.clone());
        let meetings = self.meetings(&heaps, edges.each_ref().map(|it| &it.value));
        if meetings.is_empty() {
            return;
        }
        let live = edges.each_ref().map(|it| self.live_objects(it));
        let pairs = self.pair_up(&heaps, &live, meetings);
        if pairs.all.is_empty() {
            return;
        }
        for (side, edge) in edges.iter_mut().enumerate() {
            self.run.paths.switch(edge.state.path.clone());
            let heap = &mut edge.state.heap;
            for &(ids, is_spare) in pairs.all.iter().filter(|it| it.0[side] > it.0[1 - side]) {
                let [from, to] = [ids[side], ids[1 - side]];
                self.take_place(heap, &heaps[1 - side], [from, to], is_spare, &pairs);
            }
            for id in live[side].iter().chain(pairs.renamed.values()) {
                self.rename_in(heap, *id, &pairs.renamed);
            }
            edge.value = (self.renamed(&edge.value, &pairs.renamed)).unwrap_or(edge.value.clone());
        }
    }

    /// The places where there may be something to fuse, with those of spares first.
    fn meetings(&self, heaps: &[Heap; 2], results: [&Value; 2]) -> VecDeque<Meeting> {
        let (mut found, none) = (VecDeque::new(), Pairs::default());
        let mut meet = |values: [&Value; 2], is_lasting: bool| {
            let is_lasting = is_lasting
                || values
                    .iter()
                    .any(|it| it.alternatives().count() > MOST_PASSING);
            let is_promising = opposites(values).into_iter().any(|pair| {
                (is_lasting || self.is_worth_fusing(heaps, pair))
                    && self.are_alike(heaps, pair, &none, DEEPEST)
                    || self.are_holders(heaps, pair)
            });
            if is_promising {
                self.add_meeting(&mut found, values, is_lasting);
            }
        };
        meet(results, false);
        let mut compare = |id, a: &Object, b: &Object| {
            for (slot, value) in a.0.iter().filter(|it| it.1.may_hold_objects()) {
                if let Some(other) = b.get(*slot).filter(|_| !self.is_spent(id, a)) {
                    meet([value, other], a.get(self.slots.this).is_none());
                }
            }
        };
        heaps[0].own.differences(&heaps[1].own, &mut compare);
        heaps[0]
            .changes
            .differences(&heaps[1].changes, &mut compare);
        found
    }

    fn add_meeting(&self, all: &mut VecDeque<Meeting>, values: [&Value; 2], is_lasting: bool) {
        let at = match self.is_spare(values[0]) {
            true => all.partition_point(|it| self.is_spare(&it.values[0])),
            false => all.len(),
        };
        let values = values.map(Value::clone);
        all.insert(at, Meeting { values, is_lasting });
    }

    fn pair_up(
        &self,
        heaps: &[Heap; 2],
        live: &[FxHashSet<ObjId>; 2],
        mut meetings: VecDeque<Meeting>,
    ) -> Pairs {
        let (mut pairs, fixed) = (Pairs::default(), self.fixed_objects());
        while let Some(Meeting { values, is_lasting }) = meetings.pop_front() {
            let is_spare = values.iter().all(|it| self.is_spare(it));
            for pair in opposites(values.each_ref()) {
                let ids = pair.map(|it| it.id);
                let is_free = (0..2).all(|side| {
                    let id = &ids[side];
                    (is_spare || live[side].contains(id))
                        && !live[1 - side].contains(id)
                        && !pairs.taken.contains(id)
                        && !fixed.contains(id)
                });
                if !is_free {
                    continue;
                }
                let is_fused = self.are_alike(heaps, pair, &pairs, DEEPEST)
                    && (is_lasting || self.is_worth_fusing(heaps, pair));
                if is_fused {
                    pairs.renamed.insert(ids[0].max(ids[1]), ids[0].min(ids[1]));
                    pairs.all.push((ids, is_spare));
                } else if !self.are_holders(heaps, pair) {
                    continue;
                }
                pairs.taken.extend(ids);
                for (slot, value) in heaps[0].slots(ids[0]) {
                    let other = heaps[1].slot(ids[1], *slot);
                    if let Some(other) = other.filter(|_| is_fused || !self.is_spare(value)) {
                        self.add_meeting(&mut meetings, [value, other], is_fused);
                    }
                }
            }
        }
        pairs
    }

    /// Whether one object could stand for both, and lose nothing that is worth knowing.
    fn are_alike(&self, heaps: &[Heap; 2], pair: [Member; 2], pairs: &Pairs, depth: usize) -> bool {
        let floor = self.run.watches.last().map_or(0, |watch| watch.floor);
        let is_own = |side: usize| pair[side].id.0 >= floor && heaps[side].has(pair[side].id);
        if pair[0].classes != pair[1].classes || !is_own(0) || !is_own(1) {
            return false;
        }
        let slot = |name: Sym| {
            [0, 1].map(|side| (heaps[side].slot(pair[side].id, name)).unwrap_or(&Value::Unset))
        };
        let link = |name| slot(name).map(|it| it.object().map(|id| pairs.name_of(id)));
        let is_same = |[a, b]: [Option<ObjId>; 2]| a == b;
        let links = [self.slots.population, self.slots.prototype];
        if !links.into_iter().all(|it| is_same(link(it))) {
            return false;
        }
        let rows = slot(self.slots.row);
        let stages = rows.map(|row| {
            [true, false].map(|has| row.alternatives().any(|it| it.1.term().is_some() == has))
        });
        if stages[0] != stages[1] || link(self.slots.population)[0].is_some() && rows[0] != rows[1]
        {
            return false;
        }
        if let Some([.., has_lost_rows]) = pair[0].form {
            // A pattern over the rows of one table says nothing of another's.
            let [ours, theirs] = pair.map(|it| it.rows.map(|rows| self.trace.entities_of(rows)));
            return !has_lost_rows
                && ours == theirs
                && match slot(self.slots.value) {
                    [Value::Object(_, a), Value::Object(_, b)] => a == b,
                    [Value::Data(a, _), Value::Data(b, _)] => a == b,
                    _ => false,
                };
        }
        match slot(self.slots.items) {
            [Value::Items(a), Value::Items(b)] if [a, b].into_iter().any(|it| is_tuple(it)) => {
                let is_matched = |(a, b): (&Item, &Item)| {
                    let is_fused = |inner| self.are_alike(heaps, inner, pairs, depth - 1);
                    a == b
                        || a.when == b.when
                            && (opposites([&a.value, &b.value]).into_iter()).any(is_fused)
                };
                depth > 0 && a.len() == b.len() && a.iter().zip(b.iter()).all(is_matched)
            }
            // Which keys go together matters only where they are known.
            held if pair[0].classes == self.builtin.hash.into() => {
                held.into_iter().all(has_no_known_key)
            }
            _ => true,
        }
    }

    /// Ruby's and the prelude's own objects mostly pass quickly, and cost little as a choice.
    fn is_worth_fusing(&self, heaps: &[Heap; 2], pair: [Member; 2]) -> bool {
        pair[0].classes == self.builtin.spare.into()
            || (0..2).any(|side| self.holds_own_object(&heaps[side], pair[side], DEEPEST))
    }

    /// Whether it is, or has among its elements, an object of one of the application's classes.
    fn holds_own_object(&self, heap: &Heap, member: Member, depth: usize) -> bool {
        let class = self.class_of(&Value::Object(member.id, member.classes));
        let slot = match member.form {
            Some(_) => self.slots.value,
            None => self.slots.items,
        };
        self.classes[class].origin == Origin::Application
            || depth > 0
                && heap.slot(member.id, slot).is_some_and(|held| {
                    (members(held).into_iter()).any(|it| self.holds_own_object(heap, it, depth - 1))
                })
    }

    /// Two of the application's objects that stay apart, though what they hold need not.
    fn are_holders(&self, heaps: &[Heap; 2], pair: [Member; 2]) -> bool {
        let is_holder = |side: usize| {
            let Member { id, classes, .. } = pair[side];
            let class = &self.classes[self.class_of(&Value::Object(id, classes))];
            class.origin == Origin::Application && class.entity.is_none() && heaps[side].has(id)
        };
        pair[0].classes != pair[1].classes && is_holder(0) && is_holder(1)
    }

    /// Moves an object to the id of one that is out of reach here. `other` is that one's heap.
    fn take_place(
        &mut self,
        heap: &mut Heap,
        other: &Heap,
        [from, to]: [ObjId; 2],
        is_spare: bool,
        pairs: &Pairs,
    ) {
        let is_paired = |spare| (pairs.all.iter()).any(|it| it.1 && it.0.contains(&spare));
        // A spare has to be unused on all the runs on which its owner has not loaded it.
        for (_, value) in other.slots(to).filter(|it| self.is_spare(&it.1)) {
            if let Some(spare) = value.object().filter(|&it| !is_paired(it) && heap.has(it)) {
                self.retire(heap, spare);
            }
        }
        let [mut own, mut changes] = [&heap.own, &heap.changes].map(|trie| {
            let mut object = trie.get(from).cloned().unwrap_or_default();
            object
                .0
                .retain(|it| !self.is_spare(&it.1) || it.1.object().is_some_and(is_paired));
            object
        });
        let mark = self.is_hoisted(&own).then(|| own.0.remove(0).1);
        if other.own.get(to).is_some_and(|it| self.is_hoisted(it)) {
            let mark = mark.filter(|_| is_spare).unwrap_or(RETIRED);
            own.0.insert(0, (self.slots.hoisted, mark));
            heap.changes.insert(to, changes);
        } else {
            for (slot, value) in changes.0.drain(..) {
                let before = own.get(slot).cloned().unwrap_or(Value::Unset);
                own.set(slot, self.unless_unset(value, |_| before));
            }
        }
        heap.own.insert(to, own);
    }

    fn rename_in(&mut self, heap: &mut Heap, id: ObjId, names: &FxHashMap<ObjId, ObjId>) {
        for trie in [&mut heap.own, &mut heap.changes] {
            let slots = trie.get(id).into_iter().flat_map(|object| &object.0);
            let changed = slots.filter_map(|(slot, it)| Some((*slot, self.renamed(it, names)?)));
            for (slot, value) in changed.collect::<Vec<_>>() {
                trie.set(id, slot, value);
            }
        }
    }

    /// `None` if it names none of them.
    fn renamed(&mut self, value: &Value, names: &FxHashMap<ObjId, ObjId>) -> Option<Value> {
        let mut is_affected = false;
        value.each_object(&mut |id| is_affected |= names.contains_key(&id));
        if !is_affected {
            return None;
        }
        let mut map = |it: &Value| self.renamed(it, names).unwrap_or_else(|| it.clone());
        Some(match value {
            Value::Object(id, classes) => Value::Object(*names.get(id)?, *classes),
            Value::Items(items) => Value::Items(
                (items.iter())
                    .map(|item| Item {
                        key: item.key.as_ref().map(&mut map),
                        value: map(&item.value),
                        ..*item
                    })
                    .collect(),
            ),
            Value::Choice(all) => {
                let mapped: Vec<_> = all.iter().map(|it| (it.0, map(&it.1))).collect();
                let mut distinct: Vec<(_, Value)> = Vec::new();
                for (when, value) in mapped {
                    match distinct.iter_mut().find(|it| it.1 == value) {
                        Some(same) => same.0 = self.trace.or(same.0, when),
                        None => distinct.push((when, value)),
                    }
                }
                self.choice(distinct)
            }
            _ => return None,
        })
    }

    /// Where a summary has left a slot with a new object or an older one, lets the two meet.
    pub(super) fn fuse_newcomers(&mut self, slots: &[Slot], floor: u32, mut result: Value) -> Eval {
        for &(id, slot) in slots {
            let value = self.peek(id, slot);
            let all = members(&value);
            let is_older = |it: &&Member| it.id.0 < floor && self.run.heap.has(it.id);
            let older = Vec::from_iter(all.iter().filter(is_older).map(|it| it.classes));
            let is_newcomer = |it: &Value| matches!(it, Value::Object(id, classes) if id.0 >= floor && older.contains(classes));
            let newcomers = value.alternatives().filter(|it| is_newcomer(it.1));
            let when = self.trace.either(&Vec::from_iter(newcomers.map(|it| it.0)));
            if when == Term::FALSE {
                continue;
            }
            let side = |this: &mut Self, is_new: bool| {
                let own = value
                    .alternatives()
                    .filter(|it| is_newcomer(it.1) == is_new);
                let own = this.choice(own.map(|it| (it.0, it.1.clone())).collect());
                this.set(id, slot, own);
                Ok(result.clone())
            };
            result = self.branch(when, |this| side(this, true), |this| side(this, false))?;
        }
        Ok(result)
    }
}

/// Whether the positions of its items mean something, which merging two such lists would lose.
fn is_tuple(items: &[Item]) -> bool {
    items.len() > 1 && items.iter().all(|it| it.is_certain() && it.key.is_none())
}

fn has_no_known_key(held: &Value) -> bool {
    let is_unknown = |it: &Item| it.many.is_some() || matches!(it.key, Some(Value::Data(..)));
    matches!(held, Value::Items(pairs) if pairs.iter().all(is_unknown))
}
