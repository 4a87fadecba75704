//! The targets for small specs.

use std::fs;
use std::path::Path;

use crate::program::{self, Program, count_unknown};
use crate::{Fallible, Measured, generated};

const REPEATS: usize = 15;

/// The builds take turns, so that a busy moment hurts both.
pub fn startup(specs: &Path, release: Program) -> Fallible<Measured> {
    let (path, mut times) = (specs.join("forum.yaml"), [Vec::new(), Vec::new()]);
    for _ in 0..REPEATS {
        for (program, times) in [Program::own(), release].iter().zip(&mut times) {
            times.push(1000.0 * program.run("check", &path, &[])?.seconds);
        }
    }
    let [new, old] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[REPEATS / 2]
    });
    Ok(Measured {
        value: format!("{:.1}× ({new:.0} ms against {old:.0} ms)", old / new),
        is_met: old / new >= 2.0,
    })
}

pub fn stress(folder: &Path) -> Fallible<Measured> {
    let (path, mut times, mut is_met) = (folder.join("stress.yaml"), Vec::new(), true);
    for text in [generated::ten_loops(), generated::large_enum()] {
        fs::write(&path, text)?;
        let run = program::run("check", &path, &[])?;
        is_met &=
            run.seconds < 2.0 && count_unknown(&run.checks()) + count_unknown(&run.loops()) == 0;
        times.push(format!("{:.2} s", run.seconds));
    }
    let value = times.join(" and ");
    Ok(Measured { value, is_met })
}
