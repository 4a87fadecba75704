//! Where boxes and arrows go. Arrows run left to right, and never through a box.

use std::cmp::Reverse;

/// The height of a line of text, and of a box's title.
pub const LINE: usize = 20;
/// The width of a character in the graphs' monospace font, rounded up.
pub const CHARACTER: usize = 8;
const MARGIN: usize = 8;
/// Above each box, where its tags go.
const GAP: usize = 26;
/// Between two arrows that run side by side.
const TRACK: usize = 7;
/// The room for an arrow to bend in.
const BEND: usize = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

/// A link from a field of one box to another box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    pub from: usize,
    pub field: usize,
    pub to: usize,
    pub label_width: usize,
}

pub struct Layout {
    pub width: usize,
    pub height: usize,
    pub boxes: Vec<Rect>,
    /// The corners of each link's arrow, from its tail to its head.
    pub routes: Vec<Vec<(usize, usize)>>,
}

/// The x coordinates of one column, and of the gutter to its right.
struct Column {
    left: usize,
    right: usize,
    /// Where the labels end, and the tracks of the arrows that leave begin.
    labels_end: usize,
    tracks_end: usize,
}

/// Places boxes of the given widths and heights.
pub fn arrange(sizes: &[(usize, usize)], links: &[Link]) -> Layout {
    let members = columns(sizes.len(), links);
    let mut column_of = vec![0; sizes.len()];
    for (column, nodes) in members.iter().enumerate() {
        for &node in nodes {
            column_of[node] = column;
        }
    }
    let direct = |link: &Link| column_of[link.to] == column_of[link.from] + 1;
    // A link that skips a column or goes back takes a lane of its own above the boxes.
    let over = |link: &Link| !direct(link) && link.from != link.to;
    let top = MARGIN + TRACK * links.iter().filter(|link| over(link)).count();

    let mut boxes = vec![Rect::default(); sizes.len()];
    let mut placed = Vec::new();
    let (mut x, mut height) = (MARGIN, top);
    for (column, nodes) in members.iter().enumerate() {
        let arriving = links
            .iter()
            .filter(|link| over(link) && column_of[link.to] == column);
        x += arriving.count() * TRACK + if column == 0 { TRACK } else { BEND / 2 };
        let width = nodes.iter().map(|&node| sizes[node].0).max().unwrap_or(0);
        let mut y = top;
        for &node in nodes {
            boxes[node] = Rect {
                x,
                y: y + GAP,
                width,
                height: sizes[node].1,
            };
            y += GAP + sizes[node].1;
        }
        height = height.max(y);
        let leaving = || links.iter().filter(|link| column_of[link.from] == column);
        let labels = leaving().map(|link| link.label_width + 2 * TRACK).max();
        let labels_end = x + width + labels.unwrap_or(0);
        let tracks_end = labels_end + TRACK * leaving().filter(|link| !direct(link)).count();
        placed.push(Column {
            left: x,
            right: x + width,
            labels_end,
            tracks_end,
        });
        x = tracks_end + if leaving().any(direct) { BEND } else { 0 };
    }

    let route = |(index, link): (usize, &Link)| {
        let (source, target) = (&placed[column_of[link.from]], &placed[column_of[link.to]]);
        let earlier =
            |like: &dyn Fn(&Link) -> bool| links[..index].iter().filter(|l| like(l)).count();
        let start = boxes[link.from].y + (link.field + 1) * LINE + LINE * 3 / 4;
        let tail = (source.right, start);
        let same_column = |a: usize, b: usize| column_of[a] == column_of[b];
        let out =
            source.labels_end + TRACK * earlier(&|l| !direct(l) && same_column(l.from, link.from));
        let to = boxes[link.to];
        if link.from == link.to {
            let end = to.y + LINE / 2;
            return vec![tail, (out, start), (out, end), (source.right, end)];
        }
        // The heads are spread along the target's left side.
        let alike = |l: &Link| l.to == link.to && l.from != l.to;
        let heads = links.iter().filter(|l| alike(l)).count();
        let end = to.y + to.height * (earlier(&alike) + 1) / (heads + 1);
        let head = (target.left, end);
        if direct(link) {
            let turns = [(source.tracks_end, start), (source.tracks_end + BEND, end)];
            return vec![tail, turns[0], turns[1], head];
        }
        let lane = top - TRACK * earlier(&over);
        let down = target.left - TRACK * (2 + earlier(&|l| over(l) && same_column(l.to, link.to)));
        vec![
            tail,
            (out, start),
            (out, lane),
            (down, lane),
            (down, end),
            head,
        ]
    };
    let routes = links.iter().enumerate().map(route).collect();
    Layout {
        width: x + MARGIN,
        height: height + MARGIN,
        boxes,
        routes,
    }
}

/// The boxes of each column, from left to right and top to bottom.
fn columns(count: usize, links: &[Link]) -> Vec<Vec<usize>> {
    let mut depths = vec![Depth::Unseen; count];
    let mut columns: Vec<Vec<usize>> = Vec::new();
    for node in 0..count {
        let depth = depth(node, links, &mut depths).unwrap_or(0);
        columns.resize(columns.len().max(depth + 1), Vec::new());
        columns[depth].push(node);
    }
    // Following the order of the targets keeps crossings few.
    for index in 1..columns.len() {
        let targets = columns[index - 1].clone();
        columns[index].sort_by_cached_key(|&node| {
            let own = links.iter().filter(|link| link.from == node);
            let places = own.filter_map(|link| targets.iter().position(|&to| to == link.to));
            let places: Vec<_> = places.collect();
            (
                places.iter().min().copied(),
                places.iter().max().copied(),
                Reverse(places.len()),
            )
        });
    }
    columns.reverse();
    columns
}

#[derive(Clone, Copy)]
enum Depth {
    Unseen,
    OnPath,
    Known(usize),
}

/// The longest chain of links from a box, leaving out each link that closes a cycle.
fn depth(node: usize, links: &[Link], depths: &mut [Depth]) -> Option<usize> {
    match depths[node] {
        Depth::Known(depth) => return Some(depth),
        Depth::OnPath => return None,
        Depth::Unseen => depths[node] = Depth::OnPath,
    }
    let own = links.iter().filter(|link| link.from == node);
    let deepest = own.filter_map(|link| depth(link.to, links, depths)).max();
    let found = deepest.map_or(0, |depth| depth + 1);
    depths[node] = Depth::Known(found);
    Some(found)
}
