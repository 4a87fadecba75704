use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::graph::{self, Stage};
use super::layout::{LINE, Link, Rect, arrange};
use crate::findings::{Binding, Row, Value};

/// Whether the rectangle that two points span reaches the inside of a box.
fn enters(a: (usize, usize), b: (usize, usize), it: &Rect) -> bool {
    let across = a.0.max(b.0) > it.x && a.0.min(b.0) < it.x + it.width;
    across && a.1.max(b.1) > it.y && a.1.min(b.1) < it.y + it.height
}

#[test]
fn arrows_join_their_boxes_and_cross_none() {
    for seed in 0..500 {
        let mut dice = Pcg64::seed_from_u64(seed);
        let count = dice.random_range(1..9);
        let sizes: Vec<_> = (0..count)
            .map(|_| (dice.random_range(60..200), 4 * LINE))
            .collect();
        let links: Vec<_> = (0..dice.random_range(0..14))
            .map(|_| Link {
                from: dice.random_range(0..count),
                field: dice.random_range(0..3),
                to: dice.random_range(0..count),
                label_width: dice.random_range(7..90),
            })
            .collect();
        let layout = arrange(&sizes, &links);
        for (index, it) in layout.boxes.iter().enumerate() {
            let corner = (it.x + it.width, it.y + it.height);
            let mut others = layout.boxes[..index].iter();
            assert!(
                !others.any(|other| enters((it.x, it.y), corner, other)),
                "seed {seed}"
            );
            let mut legs = layout.routes.iter().flat_map(|route| route.windows(2));
            assert!(!legs.any(|leg| enters(leg[0], leg[1], it)), "seed {seed}");
        }
        for (link, route) in links.iter().zip(&layout.routes) {
            for (&(x, y), node) in [(&route[0], link.from), (route.last().unwrap(), link.to)] {
                let it = layout.boxes[node];
                assert!([it.x, it.x + it.width].contains(&x), "seed {seed}");
                assert!((it.y..it.y + it.height).contains(&y), "seed {seed}");
            }
            let inside = |&(x, y): &(usize, usize)| x < layout.width && y < layout.height;
            assert!(route.iter().all(inside), "seed {seed}");
        }
    }
}

#[test]
fn each_kind_of_change_is_said_in_words() {
    let row = |id: &str, next: Value| Row {
        id: id.to_owned(),
        entity: "N".to_owned(),
        fields: vec![Binding {
            name: "next".to_owned(),
            value: next,
        }],
        stale: Vec::new(),
    };
    let before = [
        row("N#1", Value::Row("N#2".to_owned())),
        row("N#2", Value::None),
    ];
    let mut after = [
        row("N#1", Value::None),
        row("N#3", Value::Row("N#3".to_owned())),
    ];
    after[0].stale.push("next".to_owned());
    let stages = [Stage::new("Before", &before), Stage::new("After", &after)];
    let page = graph::render(&stages, &["N#1".to_owned()]).into_string();
    let (first, second) = page.split_once("After").unwrap();
    for words in [
        ">✗ breaks it, changed<",
        ">deleted<",
        ">created<",
        "~next: none + stale key<",
    ] {
        assert!(second.contains(words) && !first.contains(words), "{words}");
    }
    let first_box = |svg: &'_ str| {
        svg.split("<rect")
            .nth(1)
            .unwrap()
            .split('>')
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(first_box(first), first_box(second));
}
