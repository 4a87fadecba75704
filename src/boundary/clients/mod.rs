//! A breadth-first search for the shortest client that tells two versions apart.

mod describe;
mod moves;
mod rows;
mod world;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use rustc_hash::FxHashSet;

use super::BoundaryOptions;
use super::pair::{Pair, ordered};
use super::partition::Version;
use super::privacy::breaches;
use super::shape::{Shape, renaming};
use super::trace::creation;
use crate::findings::{ClientVerdict, Clients};
use crate::interpreter::{Search, broken_rules};
use crate::model::EntityId;
use describe::{History, Turn};
use moves::{Move, calls, resolve, roots};
use rows::Blueprints;
use world::{Reply, World};

/// Each version's possible stores after some calls. Methods that choose can leave several that
/// the client can't tell apart. Neither set is empty.
type Worlds = [BTreeSet<World>; 2];

/// The search's findings and the types that a difference reaches, if affected types have methods.
pub fn search(versions: [Version; 2], options: &BoundaryOptions) -> Option<(Clients, Vec<String>)> {
    let entries = versions.map(|version| {
        let inside = (version.model.entities.iter()).filter(|(id, _)| version.is_affected(*id));
        let methods = inside.flat_map(|(_, entity)| entity.methods.values());
        Vec::from_iter(methods.map(|method| &method.entry))
    });
    if entries.iter().all(Vec::is_empty) {
        return None;
    }
    let is_private = |i: usize| breaches(versions[i], entries[i].iter().copied()).is_empty();
    let reads_tables = (0..2).any(|i| !entries[i].iter().all(|e| versions[i].model.is_local(e)));
    let mut explorer = Explorer {
        versions,
        private: is_private(0) && is_private(1),
        blueprints: Blueprints::new(versions),
        notes: BTreeSet::new(),
        has_called: false,
        complete: true,
    };
    let (roots, deadline) = (roots(versions), options.options.deadline());
    if roots.is_empty() {
        explorer.give_up("no affected type has a method in both versions".to_owned());
    }
    let start: Worlds = explorer
        .blueprints
        .first_worlds()
        .map(|world| [world].into());
    let (mut level, mut seen) = (vec![(start, History::default())], FxHashSet::default());
    let mut depth = 0;
    'levels: for length in 1..=options.depth {
        let mut next = Vec::new();
        for (worlds, history) in &level {
            let [Some(old), Some(new)] = worlds.each_ref().map(BTreeSet::first) else {
                continue;
            };
            let calls = calls(versions, [old, new], &mut explorer.notes);
            // Unless a method reads a table, a client may as well create its objects first.
            let creates = roots
                .iter()
                .filter(|_| reads_tables || !history.has_calls());
            for step in calls.into_iter().chain(creates.map(|r| Move::Create(*r))) {
                if Instant::now() >= deadline {
                    explorer.give_up(format!("time ran out among clients of {length} calls"));
                    break 'levels;
                }
                let after = match explorer.step(worlds, &step) {
                    Ok(after) => after,
                    Err(mismatch) => return Some(history.describe(&mismatch, length)),
                };
                for (worlds, turn) in after {
                    if length < options.depth && seen.insert(worlds.clone()) {
                        next.push((worlds, history.then(turn)));
                    }
                }
            }
        }
        if explorer.complete {
            depth = if next.is_empty() {
                options.depth
            } else {
                length
            };
        }
        if next.is_empty() {
            break;
        }
        level = next;
    }
    let clients = Clients {
        verdict: ClientVerdict::NoDifferenceFound,
        // A search in which the rules let no call be made has got nowhere.
        depth: if explorer.has_called || explorer.notes.is_empty() {
            depth
        } else {
            depth.min(1)
        },
        calls: Vec::new(),
        traces: None,
        notes: explorer.notes.into_iter().collect(),
    };
    Some((clients, Vec::new()))
}

struct Explorer<'a> {
    versions: [Version<'a>; 2],
    private: bool,
    blueprints: Blueprints<'a>,
    notes: BTreeSet<String>,
    /// Whether any call was made.
    has_called: bool,
    /// Whether every move so far was followed.
    complete: bool,
}

/// A reply that one version can give and the other can't, beside one that the other gives.
struct Mismatch<'a> {
    pair: Pair<'a>,
    replies: [Reply<'a>; 2],
}

impl<'a> Explorer<'a> {
    fn give_up(&mut self, note: String) -> Vec<(Worlds, Turn)> {
        self.complete = false;
        self.notes.insert(note);
        Vec::new()
    }

    /// A client keeps every rule, so the search is still complete without this one.
    fn leave_out(&mut self, rule: &str) -> Vec<(Worlds, Turn)> {
        self.notes
            .insert(format!("clients that break `{rule}` are left out"));
        Vec::new()
    }

    /// Where a move can lead, one entry for each thing that the client can see of it.
    fn step(
        &mut self,
        worlds: &Worlds,
        step: &Move<'a>,
    ) -> Result<Vec<(Worlds, Turn)>, Box<Mismatch<'a>>> {
        let (pair, arguments) = match step {
            Move::Call(pair, arguments) => (*pair, arguments),
            Move::Create(entity) => return Ok(self.create(worlds, *entity)),
        };
        let name = &pair.actions[0].name;
        let mut replies: [Vec<Reply>; 2] = Default::default();
        for side in [0, 1] {
            for mut world in worlds[side].iter().cloned() {
                let arguments = resolve(arguments, side, &mut world, &self.blueprints);
                let (version, entry) = (self.versions[side], pair.actions[side]);
                if let Some(&rule) = broken_rules(version.model, &world.store).first() {
                    return Ok(self.leave_out(&version.model.rules[rule].claim.name));
                }
                let Some(more) = world.call(version, entry, arguments, self.private) else {
                    let why = "recursed too deep or had too many runs";
                    return Ok(self.give_up(format!("a call of `{name}` {why}")));
                };
                replies[side].extend(more);
            }
        }
        self.has_called = true;
        let views = (replies.each_ref())
            .map(|all| BTreeSet::from_iter(all.iter().map(|reply| &reply.seen)));
        if views[0] != views[1] || replies.iter().flatten().any(|reply| reply.is_ambiguous) {
            for side in [0, 1] {
                let is_alone = |own: &Reply| {
                    let mut others = replies[1 - side].iter();
                    others
                        .all(|other| renaming(&own.unnumbered, &other.unnumbered) == Search::Absent)
                };
                if let Some(own) = replies[side].iter().position(is_alone) {
                    let [own, other] = [(side, own), (1 - side, 0)]
                        .map(|(side, index)| replies[side].swap_remove(index));
                    let replies = ordered(side, own, other);
                    return Err(Box::new(Mismatch { pair, replies }));
                }
            }
            let why = "gives several new objects that could not be paired off";
            return Ok(self.give_up(format!("a call of `{name}` {why}")));
        }
        let mut after: BTreeMap<Shape, (Worlds, Turn)> = BTreeMap::new();
        for (side, replies) in replies.into_iter().enumerate() {
            for reply in replies {
                if let Some(world) = reply.next {
                    let (worlds, turn) = after.entry(reply.seen).or_default();
                    worlds[side].insert(world);
                    turn[side] = reply.trace;
                }
            }
        }
        Ok(after.into_values().collect())
    }

    fn create(&mut self, worlds: &Worlds, entity: [EntityId; 2]) -> Vec<(Worlds, Turn)> {
        let (mut after, mut turn) = <(Worlds, Turn)>::default();
        for (side, version) in self.versions.into_iter().enumerate() {
            for mut world in worlds[side].iter().cloned() {
                let before = broken_rules(version.model, &world.store);
                let object = world.create(entity[side]);
                let broken = broken_rules(version.model, &world.store);
                if let Some(&rule) = broken.iter().find(|rule| !before.contains(rule)) {
                    let (name, rule) = (version.name(object.entity), &version.model.rules[rule]);
                    let rule = &rule.claim.name;
                    if world.store.objects_of(object.entity).count() > 1 {
                        return self.leave_out(rule);
                    }
                    return self.give_up(format!("a `{name}` with empty fields breaks `{rule}`"));
                }
                turn[side] = creation(version, &object, None).into();
                after[side].insert(world);
            }
        }
        vec![(after, turn)]
    }
}
