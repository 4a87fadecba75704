//! Stores as graphs: rows as boxes and links as arrows, in the same places at each stage.

use indexmap::{IndexMap, IndexSet};
use maud::{Markup, html};
use unicode_width::UnicodeWidthStr;

use super::layout::{CHARACTER, LINE, Layout, Link, Rect, arrange};
use super::parts::Text;
use crate::findings::{Binding, Row, Value};

const PADDING: usize = 8;
/// Room for the longest tag.
const NARROWEST: usize = 132;

/// The store at one point of a run.
pub struct Stage<'a> {
    title: &'a str,
    rows: &'a [Row],
}

impl<'a> Stage<'a> {
    pub fn new(title: &'a str, rows: &'a [Row]) -> Self {
        Self { title, rows }
    }

    fn row(&self, id: &str) -> Option<&'a Row> {
        self.rows.iter().find(|row| row.id == id)
    }
}

/// What all the stages share.
struct Drawing<'a> {
    /// Each row's width and height.
    sizes: IndexMap<&'a str, (usize, usize)>,
    links: Vec<Link>,
    layout: Layout,
}

/// Draws each stage with its changes from the one before, and blames rows in the last.
pub fn render(stages: &[Stage<'_>], culprits: &[String]) -> Markup {
    let rows = || stages.iter().flat_map(|stage| stage.rows);
    let mut sizes: IndexMap<&str, (usize, usize)> = IndexMap::new();
    for row in rows() {
        let lines = row.fields.iter().map(|field| line(row, field).width() + 1);
        let width = lines.fold(row.id.width(), usize::max) * CHARACTER + 2 * PADDING;
        let height = (row.fields.len() + 1) * LINE + PADDING / 2;
        let size = sizes.entry(&row.id).or_insert((NARROWEST, 0));
        *size = (size.0.max(width), size.1.max(height));
    }
    let links: IndexSet<_> = rows().flat_map(|row| links(row, &sizes)).collect();
    let links: Vec<_> = links.into_iter().collect();
    let layout = arrange(&sizes.values().copied().collect::<Vec<_>>(), &links);
    let drawing = Drawing {
        sizes,
        links,
        layout,
    };
    html! {
        div.stages {
            @for (index, stage) in stages.iter().enumerate() {
                @let culprits = if index + 1 == stages.len() { culprits } else { &[] };
                (drawing.figure(stage, &stages[index.saturating_sub(1)], culprits))
            }
        }
    }
}

fn line(row: &Row, field: &Binding) -> String {
    let stale = if row.stale.contains(&field.name) {
        " + stale key"
    } else {
        ""
    };
    format!("{}: {}{stale}", field.name, field.value)
}

fn links(row: &Row, rows: &IndexMap<&str, (usize, usize)>) -> Vec<Link> {
    let mut links = Vec::new();
    for (field, Binding { name, value }) in row.fields.iter().enumerate() {
        let members = match value {
            Value::Many(members) => members.as_slice(),
            single => std::slice::from_ref(single),
        };
        for member in members {
            if let Value::Row(id) = member
                && let Some(from) = rows.get_index_of(row.id.as_str())
                && let Some(to) = rows.get_index_of(id.as_str())
            {
                // Labels are set smaller than the fields.
                let label_width = name.width() * (CHARACTER - 1);
                links.push(Link {
                    from,
                    field,
                    to,
                    label_width,
                });
            }
        }
    }
    links
}

/// One row at one stage.
struct Node<'a> {
    /// As it last was, if it is deleted.
    row: &'a Row,
    old: Option<&'a Row>,
    change: Option<&'static str>,
    blamed: bool,
}

impl Drawing<'_> {
    fn figure(&self, stage: &Stage<'_>, previous: &Stage<'_>, culprits: &[String]) -> Markup {
        let node = |id: &str| {
            let (now, old) = (stage.row(id), previous.row(id));
            let change = match (old, now) {
                (Some(_), None) => Some("deleted"),
                (None, Some(_)) => Some("created"),
                _ => (old != now).then_some("changed"),
            };
            let blamed = culprits.iter().any(|culprit| culprit == id);
            now.or(old).map(|row| Node {
                row,
                old,
                change,
                blamed,
            })
        };
        let nodes: Vec<_> = self.sizes.keys().map(|id| node(id)).collect();
        let held = |stage: &Stage<'_>| -> IndexSet<Link> {
            stage
                .rows
                .iter()
                .flat_map(|row| links(row, &self.sizes))
                .collect()
        };
        let (now, before) = (held(stage), held(previous));
        let described: Vec<_> = nodes.iter().flatten().map(Node::description).collect();
        let Layout {
            width,
            height,
            boxes,
            routes,
        } = &self.layout;
        let mut labelled = IndexSet::new();
        html! {
            figure tabindex="0" {
                figcaption { (stage.title) }
                @if described.is_empty() { p.muted { "no rows" } } @else {
                    svg width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
                        role="img" aria-label=(Text(described.join(". "))) {
                        @for (link, route) in self.links.iter().zip(routes).filter(|(link, _)| now.contains(*link)) {
                            @let field = nodes[link.from].as_ref().and_then(|node| node.row.fields.get(link.field));
                            @let label = field.filter(|_| labelled.insert((link.from, link.field)));
                            (arrow(route, label, !before.contains(link)))
                        }
                        @for (node, place) in nodes.iter().zip(boxes) {
                            @if let Some(node) = node { (node.draw(*place)) }
                        }
                    }
                }
            }
        }
    }
}

fn arrow(route: &[(usize, usize)], label: Option<&Binding>, is_new: bool) -> Markup {
    let ([(left, top), ..], [.., (bend, _), (x, y)]) = (route, route) else {
        return html! {};
    };
    let points: Vec<_> = route.iter().map(|(x, y)| format!("{x},{y}")).collect();
    let back = if bend < x { -8 } else { 8 };
    html! {
        g.link.new[is_new] {
            polyline points=(points.join(" ")) {}
            path d=(format!("M{x} {y}l{back} -4v8z")) {}
            @if let Some(field) = label { text x=(left + 7) y=(top - 4) { (Text(&field.name)) } }
        }
    }
}

impl Node<'_> {
    fn tags(&self) -> String {
        let tags = [self.blamed.then_some("✗ breaks it"), self.change];
        tags.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// For those who can't see the picture.
    fn description(&self) -> String {
        let mut parts = vec![self.row.id.clone(), self.tags()];
        parts.extend(self.row.fields.iter().map(|field| line(self.row, field)));
        parts.retain(|part| !part.is_empty());
        parts.join(", ")
    }

    fn draw(
        &self,
        Rect {
            x,
            y,
            width,
            height,
        }: Rect,
    ) -> Markup {
        let Self { row, old, .. } = self;
        let baseline = |line: usize| y + line * LINE + LINE * 3 / 4;
        html! {
            g.row.(self.change.unwrap_or("kept")).culprit[self.blamed] {
                rect x=(x) y=(y) width=(width) height=(height) rx="5" {}
                text.tag x=(x) y=(y - 6) { (self.tags()) }
                text.id x=(x + PADDING) y=(baseline(0)) { (Text(&row.id)) }
                @for (index, field) in row.fields.iter().enumerate() {
                    @let now = line(row, field);
                    @let was = old.and_then(|old| Some(line(old, old.fields.get(index)?)));
                    @let was = was.filter(|was| *was != now);
                    text.field.differs[was.is_some()].stale[row.stale.contains(&field.name)]
                        x=(x + PADDING) y=(baseline(index + 1)) {
                        @if let Some(was) = was { title { "was " (Text(was)) } "~" }
                        (Text(now))
                    }
                }
            }
        }
    }
}
