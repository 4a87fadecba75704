use super::figures::{Bound, Figures, Share, SpeedUp};
use crate::Format;
use crate::findings::Answer::{self, Proved, Unknown, Violated};
use crate::findings::{ComparedCheck, Comparison, Effort, Location, Measurement};

fn run((verdict, seconds): (Answer, f64)) -> Measurement {
    let resources = (seconds * 1e6) as u64;
    Measurement {
        verdict,
        effort: Effort { seconds, resources },
        timed_out: verdict == Unknown && seconds > 1.0,
    }
}

/// Half of coexecution's time goes on cover checks.
fn row(name: &str, coexecution: (Answer, f64), sequential: (Answer, f64)) -> ComparedCheck {
    ComparedCheck {
        action: "act".to_owned(),
        property: name.to_owned(),
        location: Location {
            in_spec: None,
            path: "app.yaml".to_owned(),
            line: 1,
            column: 1,
        },
        interfering: false,
        coexecution: run(coexecution),
        cover: run((Proved, coexecution.1 / 2.0)).effort,
        sequential: run(sequential),
        auto: run(coexecution),
        unroll: vec![run((Unknown, 0.25)), run((Unknown, 0.5))],
        contradiction: None,
    }
}

fn comparison(rows: Vec<ComparedCheck>) -> Comparison {
    let errors = Vec::new();
    Comparison { rows, errors }
}

fn mixed() -> Vec<ComparedCheck> {
    vec![
        row("slower", (Violated, 0.5), (Violated, 0.25)),
        row("faster", (Proved, 0.125), (Proved, 1.0)),
        row("hard", (Proved, 0.25), (Unknown, 8.0)),
        row("trivial", (Proved, 0.0), (Unknown, 16.0)),
        row("too_hard", (Unknown, 8.0), (Unknown, 8.0)),
        ComparedCheck {
            interfering: true,
            auto: run((Proved, 0.5)),
            ..row("in_order", (Unknown, 0.125), (Unknown, 8.0))
        },
    ]
}

#[test]
fn the_summary_counts_each_kind_of_row() {
    let figures = Figures::of(&mixed());
    let share = |rows, is_lower_bound| Share {
        rows,
        is_lower_bound,
    };
    let group = &figures.applicable;
    assert_eq!(
        (
            group.rows,
            group.coexecution.unknown,
            group.sequential.unknown
        ),
        (5, 1, 3)
    );
    assert_eq!(
        (figures.interfering.rows, figures.interfering.auto.proved),
        (1, 1)
    );
    assert_eq!(figures.with_cover.at_least_10, share(2, false));
    assert_eq!(figures.without_cover.at_least_10, share(3, false));
    assert_eq!(figures.with_cover.at_least_10000, share(1, true));
    insta::assert_snapshot!(comparison(mixed()).render(Format::Text));
}

#[test]
fn a_median_is_a_bound_only_if_more_time_could_move_it() {
    let median = |rows: &[ComparedCheck]| {
        let SpeedUp { factor, bound } = Figures::of(rows).with_cover.median?;
        Some((factor, bound))
    };
    let rows = mixed();
    assert_eq!(median(&rows[..3]), Some((8.0, Bound::Exact)));
    assert_eq!(median(&rows), Some((20.0, Bound::Lower)));
    assert_eq!(median(&rows[4..]), None);
    let lost = row("lost", (Unknown, 8.0), (Proved, 2.0));
    assert_eq!(median(&[lost]), Some((0.25, Bound::Upper)));
}

#[test]
fn names_stay_text() {
    let names = ["=1+1", "+a", "-a", "@a", " =a", "a,\"b\"\n</title>&\u{1b}"];
    let all = comparison(
        names
            .map(|name| row(name, (Proved, 1.0), (Proved, 1.0)))
            .to_vec(),
    );
    let sheet = all.to_csv();
    let mut reader = csv::Reader::from_reader(sheet.as_bytes());
    let cells: Vec<_> = reader
        .records()
        .map(|record| record.unwrap()[2].to_owned())
        .collect();
    assert_eq!(
        cells,
        [
            "'=1+1",
            "'+a",
            "'-a",
            "'@a",
            "' =a",
            r#"a,"b"\n</title>&\u{1b}"#
        ]
    );
    assert!(
        all.to_svg()
            .contains(r#"a,"b"\n&lt;/title&gt;&amp;\u{1b}</title>"#)
    );
    assert!(!all.render(Format::Text).contains('\u{1b}'));
}

#[test]
fn no_rows_and_no_time_can_be_shown() {
    for rows in [Vec::new(), vec![row("free", (Proved, 0.0), (Proved, 0.0))]] {
        let all = comparison(rows);
        let shown = [all.to_svg(), all.to_csv(), all.render(Format::Text)].concat();
        assert!(!shown.contains("NaN") && !shown.contains("inf"), "{shown}");
    }
}
