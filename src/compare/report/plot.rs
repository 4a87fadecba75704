//! A comparison as SVG: a log-log scatter plot beside a cactus plot.

use super::figures::SHORTEST_SECONDS;
use crate::findings::{Answer, ComparedCheck, Measurement};
use crate::report::xml::escape;

/// Each plot is a square.
const SIDE: f64 = 360.0;
const TOP: f64 = 48.0;
const BOTTOM: f64 = TOP + SIDE;
const SCATTER_LEFT: f64 = 72.0;
const CACTUS_LEFT: f64 = 536.0;
const MOST_TICKS: usize = 8;
// Colours that differ for colour-blind readers too.
const BLUE: &str = "#0072b2";
const ORANGE: &str = "#d55e00";
const GREEN: &str = "#009e73";
const GRID: &str = "#e4e4e4";
const GREY: &str = "#777777";

/// Leaves out the rows with an interfering loop, where coexecution has no time to show.
pub fn render(rows: &[ComparedCheck]) -> String {
    let rows: Vec<_> = rows.iter().filter(|row| !row.interfering).collect();
    let runs = rows
        .iter()
        .flat_map(|row| [row.coexecution, row.sequential]);
    let longest = runs.map(|run| run.effort.seconds).fold(0.01, f64::max);
    let mut canvas = Canvas {
        elements: Vec::new(),
        decades: (longest / SHORTEST_SECONDS).log10().ceil() as u8,
    };
    canvas.scatter(&rows);
    canvas.cactus(&rows);
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='920' height='496' viewBox='0 0 920 496' \
         font-family='DejaVu Sans, Helvetica, Arial, sans-serif' font-size='12'>\n\
         <title>Solver time under coexecution and the sequential model</title>\n\
         <rect width='920' height='496' fill='white'/>\n{}\n</svg>\n",
        canvas.elements.join("\n")
    )
}

type Point = (f64, f64);

struct Canvas {
    elements: Vec<String>,
    /// How many powers of ten an axis of time spans.
    decades: u8,
}

impl Canvas {
    fn scatter(&mut self, rows: &[&ComparedCheck]) {
        let left = SCATTER_LEFT;
        let axes = ["coexecution, with cover checks (s)", "sequential (s)"];
        self.frame(left, "Solver time for each check", axes);
        for (offset, label) in self.ticks() {
            self.line((left + offset, TOP), (left + offset, BOTTOM), GRID);
            self.text((left + offset, BOTTOM + 16.0), "middle", &label);
        }
        for (decade, label) in [(0, "equal"), (1, "10×"), (2, "100×"), (4, "10,000×")] {
            if decade < self.decades {
                let rise = SIDE * f64::from(decade) / f64::from(self.decades);
                self.line((left, BOTTOM - rise), (left + SIDE - rise, TOP), GREY);
                self.text((left + SIDE - rise, TOP - 4.0), "middle", label);
            }
        }
        for row in rows {
            let (ours, theirs) = (&row.coexecution, &row.sequential);
            let x = left + self.offset(ours.effort.seconds);
            let y = BOTTOM - self.offset(theirs.effort.seconds);
            let is_violated = [ours.verdict, theirs.verdict].contains(&Answer::Violated);
            let colour = if is_violated { ORANGE } else { BLUE };
            let fill = if ours.is_decided() && theirs.is_decided() {
                colour
            } else {
                "white"
            };
            let colour = if ours.is_decided() || theirs.is_decided() {
                colour
            } else {
                GREY
            };
            let title = format!("{}: {}: {}", row.location.path, row.action, row.property);
            self.dot((x, y), colour, fill, &title);
        }
        self.key(left, BLUE, BLUE, "proved");
        self.key(left + 76.0, ORANGE, ORANGE, "violated");
        self.key(
            left + 158.0,
            GREY,
            "white",
            "hollow: a model had no verdict",
        );
    }

    fn cactus(&mut self, rows: &[&ComparedCheck]) {
        let left = CACTUS_LEFT;
        let across = format!("checks decided, of {}", rows.len());
        self.frame(
            left,
            "Checks decided within a time",
            [&across, "solver time for one check (s)"],
        );
        let x = |count: usize| left + SIDE * count as f64 / rows.len().max(1) as f64;
        for count in (0..=rows.len()).step_by(rows.len().div_ceil(MOST_TICKS).max(1)) {
            self.line((x(count), TOP), (x(count), BOTTOM), GRID);
            self.text((x(count), BOTTOM + 16.0), "middle", &count.to_string());
        }
        let time =
            |run: &Measurement, less: f64| run.is_decided().then_some(run.effort.seconds - less);
        let series = |time: &dyn Fn(&ComparedCheck) -> Option<f64>| {
            let mut times: Vec<f64> = rows.iter().filter_map(|row| time(row)).collect();
            times.sort_by(f64::total_cmp);
            times
        };
        let curves = [
            (
                -30.0,
                ORANGE,
                "sequential",
                series(&|row| time(&row.sequential, 0.0)),
            ),
            (
                68.0,
                BLUE,
                "coexecution",
                series(&|row| time(&row.coexecution, 0.0)),
            ),
            (
                176.0,
                GREEN,
                "without its cover checks",
                series(&|row| time(&row.coexecution, row.cover.seconds)),
            ),
        ];
        for (indent, colour, name, times) in curves {
            let points: Vec<Point> = (times.iter().enumerate())
                .map(|(index, &seconds)| (x(index + 1), BOTTOM - self.offset(seconds)))
                .collect();
            for pair in points.windows(2) {
                self.line(pair[0], pair[1], colour);
            }
            for point in points {
                self.dot(point, colour, colour, name);
            }
            self.key(left + indent, colour, colour, name);
        }
    }

    /// A title, the names of both axes, and a scale of time up the left side.
    fn frame(&mut self, left: f64, title: &str, [across, up]: [&str; 2]) {
        let centre = left + SIDE / 2.0;
        for (offset, label) in self.ticks() {
            self.line(
                (left, BOTTOM - offset),
                (left + SIDE, BOTTOM - offset),
                GRID,
            );
            self.text((left - 6.0, BOTTOM - offset + 4.0), "end", &label);
        }
        self.text((centre, BOTTOM + 38.0), "middle", across);
        self.elements.push(format!(
            "<text x='{centre}' y='20' text-anchor='middle' font-size='14' font-weight='bold'>{title}</text>\n\
             <text transform='translate({} {}) rotate(-90)' text-anchor='middle'>{up}</text>",
            left - 50.0,
            TOP + SIDE / 2.0
        ));
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let times = (0..=self.decades).map(|decade| SHORTEST_SECONDS * 10_f64.powi(decade.into()));
        times
            .map(|time| (self.offset(time), (time as f32).to_string()))
            .collect()
    }

    /// How far along an axis a time lies.
    fn offset(&self, seconds: f64) -> f64 {
        SIDE * (seconds / SHORTEST_SECONDS).max(1.0).log10() / f64::from(self.decades)
    }

    fn key(&mut self, x: f64, colour: &str, fill: &str, name: &str) {
        self.dot((x, BOTTOM + 64.0), colour, fill, name);
        self.text((x + 9.0, BOTTOM + 68.0), "start", name);
    }

    fn line(&mut self, (x1, y1): Point, (x2, y2): Point, colour: &str) {
        self.elements.push(format!(
            "<path d='M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}' stroke='{colour}'/>"
        ));
    }

    fn dot(&mut self, (x, y): Point, colour: &str, fill: &str, title: &str) {
        self.elements.push(format!(
            "<circle cx='{x:.1}' cy='{y:.1}' r='3' stroke='{colour}' fill='{fill}' \
             fill-opacity='0.6'><title>{}</title></circle>",
            escape(title)
        ));
    }

    fn text(&mut self, (x, y): Point, anchor: &str, text: &str) {
        self.elements.push(format!(
            "<text x='{x:.1}' y='{y:.1}' text-anchor='{anchor}'>{}</text>",
            escape(text)
        ));
    }
}
