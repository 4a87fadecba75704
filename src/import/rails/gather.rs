//! Which of the evaluated ways in the spec has, and how much of them was read.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::agenda::Share;
use super::entries::{Evaluated, Way};
use crate::import::document::Action;
use crate::import::eval::ClassTable;
use crate::import::place::Place;

#[derive(Default)]
pub struct Read {
    pub actions: Vec<Action>,
    pub gaps: BTreeSet<(Place, String)>,
    pub unreached: BTreeSet<(Place, String)>,
    /// Each is how many were read in full, and how many were not.
    pub controller_counts: [usize; 2],
    pub other_counts: [usize; 2],
    pub loop_counts: [usize; 2],
}

pub fn gather(shares: Vec<Share>, classes: &mut ClassTable) -> Read {
    let mut each = shares.iter().map(|it| it.unreached.clone());
    let unreached = each
        .next()
        .map(|first| each.fold(first, |all, own| &all & &own));
    let mut read = Read {
        unreached: unreached.unwrap_or_default(),
        ..Read::default()
    };
    let destroyed = BTreeSet::from_iter(shares.iter().flat_map(|it| it.destroyed.clone()));
    let mut all = Vec::from_iter(shares.into_iter().flat_map(|it| it.done));
    for (way, evaluated) in &mut all {
        if let Way::Destroy(class) = *way {
            evaluated.action.is_reached = destroyed.iter().any(|&it| classes.is_a(it, class));
        }
    }
    all.sort_by_cached_key(|(way, it)| (!matches!(way, Way::Destroy(_)), it.action.name.clone()));
    let of_filters = all
        .iter()
        .filter(|it| it.0 == Way::Request && it.1.shared_by.is_some())
        .flat_map(|it| &it.1.action.unread);
    let of_filters: BTreeSet<_> = of_filters
        .map(|it| (it.place.clone(), it.what.clone()))
        .collect();
    let (mut filters, mut loops) = (IndexMap::<String, Action>::new(), BTreeMap::new());
    for (
        way,
        Evaluated {
            mut action,
            writes,
            shared_by,
            loops: own,
            turning_away,
            ..
        },
    ) in all
    {
        if let Some(controller) = shared_by.as_ref().filter(|_| way == Way::Request) {
            let name = format!("{controller}.filters");
            let is_taken = filters.values().any(|it| it.name == name);
            let name = if is_taken {
                format!("{name} of {}", action.name)
            } else {
                name
            };
            let text = format!("{:?}{:?}", action.body, action.unread);
            filters.entry(text).or_insert_with(|| Action {
                name,
                routes: Vec::new(),
                ..action.clone()
            });
        }
        // Those runs are the filters' own, and are checked and marked there.
        action.unread.retain(|it| {
            let gap = (it.place.clone(), it.what.clone());
            shared_by.is_some() || !turning_away.contains(&gap) || !of_filters.contains(&gap)
        });
        action.on_demand = way == Way::Unrouted
            || shared_by.is_some()
            || !writes && !matches!(way, Way::Destroy(_));
        if !action.on_demand {
            let counts = match way {
                Way::Request => &mut read.controller_counts,
                Way::Job | Way::Other => &mut read.other_counts,
                Way::Destroy(_) | Way::Unrouted => &mut [0; 2],
            };
            counts[usize::from(!action.unread.is_empty())] += 1;
            own.into_iter()
                .for_each(|(line, is_read)| *loops.entry(line).or_insert(true) &= is_read);
        }
        if writes || !matches!(way, Way::Job | Way::Other) {
            read.actions.push(action);
        }
    }
    read.actions.extend(filters.into_values());
    let checked = read.actions.iter().filter(|it| !it.on_demand);
    read.gaps = checked
        .flat_map(|it| &it.unread)
        .map(|it| (it.place.clone(), it.what.clone()))
        .collect();
    loops
        .into_values()
        .for_each(|is_read| read.loop_counts[usize::from(!is_read)] += 1);
    read
}
