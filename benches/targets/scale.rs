//! The targets for a whole application. The rows share three runs.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use coexec::Spec;

use crate::program::{self, MIB, Program, Run, count_unknown};
use crate::{Fallible, Measured, generated};

/// The run without shortcuts is stopped when it has taken this many times as long.
const FAR_SLOWER: f64 = 12.0;

pub struct Scale {
    small_path: PathBuf,
    large_path: PathBuf,
    small: OnceCell<Run>,
    large: OnceCell<Run>,
    large_in_one_job: OnceCell<Run>,
}

impl Scale {
    pub fn new(folder: &Path) -> Self {
        Self {
            small_path: folder.join("app_60.yaml"),
            large_path: folder.join("app_600.yaml"),
            small: OnceCell::new(),
            large: OnceCell::new(),
            large_in_one_job: OnceCell::new(),
        }
    }

    /// Writes the two applications into the folder.
    pub fn generated(folder: &Path) -> Fallible<Self> {
        let scale = Self::new(folder);
        std::fs::write(&scale.small_path, generated::application(60))?;
        std::fs::write(&scale.large_path, generated::application(600))?;
        Ok(scale)
    }

    pub fn against(&self, release: Program) -> Fallible<Measured> {
        let new = self.large()?;
        let old = release.run("check", &self.large_path, &["--jobs", "2"])?;
        let (factor, agree) = (
            old.seconds / new.seconds,
            old.checks() == new.checks() && old.loops() == new.loops(),
        );
        let verdicts = if agree { "the same" } else { "different" };
        Ok(Measured {
            value: format!(
                "{factor:.1}× ({:.1} s against {:.1} s), {verdicts} verdicts",
                new.seconds, old.seconds
            ),
            is_met: factor >= 4.0 && agree,
        })
    }

    pub fn verdicts(&self) -> Fallible<Measured> {
        let (mut checked, mut wrong, mut unknown) = (0, 0, 0);
        for (path, run) in [
            (&self.small_path, self.small()?),
            (&self.large_path, self.large()?),
        ] {
            let mut buggy = Spec::load(path)?.action_names();
            buggy.retain(|name| name.starts_with("buggy_"));
            let checks = run.checks();
            let violated = checks.iter().filter(|(_, verdict)| **verdict == "violated");
            let blamed: BTreeSet<_> = violated.map(|(key, _)| key[1].to_owned()).collect();
            checked += checks.len();
            wrong += buggy.symmetric_difference(&blamed).count();
            unknown += count_unknown(&checks) + count_unknown(&run.loops());
        }
        Ok(Measured {
            value: format!(
                "{checked} checks with a query; {wrong} actions misjudged, {unknown} `unknown`"
            ),
            is_met: wrong == 0 && unknown == 0,
        })
    }

    pub fn time(&self) -> Fallible<Measured> {
        let (small, large) = (self.small()?.seconds, self.large()?.seconds);
        Ok(Measured {
            value: format!("{:.1}× ({large:.1} s against {small:.1} s)", large / small),
            is_met: large / small <= 15.0,
        })
    }

    pub fn memory(&self) -> Fallible<Measured> {
        let peak = |run: &Run| {
            run.peak_bytes
                .ok_or("peak memory is measured on Unix alone")
        };
        let (small, large) = (peak(self.small()?)? / MIB, peak(self.large()?)? / MIB);
        Ok(Measured {
            value: format!(
                "{:.1}× ({large:.0} MiB against {small:.0} MiB)",
                large / small
            ),
            is_met: large / small <= 15.0 && large < 1024.0,
        })
    }

    pub fn shortcuts(&self) -> Fallible<Measured> {
        let fast = self.small()?.seconds;
        let limit = Duration::from_secs_f64(fast * FAR_SLOWER);
        let flags = ["--jobs", "2", "--no-shortcuts"];
        Ok(
            match program::run_within(Program::own(), "check", &self.small_path, &flags, limit)? {
                Some(Run { seconds, .. }) => Measured {
                    value: format!(
                        "{:.1}× ({fast:.1} s against {seconds:.1} s)",
                        seconds / fast
                    ),
                    is_met: seconds / fast >= 10.0,
                },
                None => Measured {
                    value: format!(
                        "over {FAR_SLOWER}×, a lower bound ({fast:.1} s against a run stopped at {limit:.1?})"
                    ),
                    is_met: true,
                },
            },
        )
    }

    pub fn jobs(&self) -> Fallible<Measured> {
        let (one, two) = (self.large_in_one_job()?, self.large()?);
        let (factor, agree) = (one.seconds / two.seconds, one.report == two.report);
        let reports = agreement(agree);
        Ok(Measured {
            value: format!(
                "{factor:.2}× ({:.1} s against {:.1} s), {reports}",
                two.seconds, one.seconds
            ),
            is_met: factor >= 1.7 && agree,
        })
    }

    pub fn cache(&self) -> Fallible<Measured> {
        let (cold, folder) = (self.large()?, tempfile::tempdir()?);
        let flags = ["--jobs", "2", "--cache", &folder.path().to_string_lossy()];
        program::run("check", &self.large_path, &flags)?;
        let warm = program::run("check", &self.large_path, &flags)?;
        let (factor, agree) = (cold.seconds / warm.seconds, cold.report == warm.report);
        Ok(Measured {
            value: format!(
                "{factor:.0}× ({:.1} s against {:.1} s), {}",
                warm.seconds,
                cold.seconds,
                agreement(agree)
            ),
            is_met: factor >= 10.0 && agree,
        })
    }

    /// With one job, the time in Z3 is a part of the wall time.
    pub fn overhead(&self) -> Fallible<Measured> {
        let run = self.large_in_one_job()?;
        let outside = run.seconds - run.stat("time in Z3")?;
        let share = 100.0 * outside / run.seconds;
        Ok(Measured {
            value: format!(
                "{share:.1}% ({outside:.1} s of {:.1} s, one job)",
                run.seconds
            ),
            is_met: share <= 25.0,
        })
    }

    fn small(&self) -> Fallible<&Run> {
        once(&self.small, &self.small_path, "2")
    }

    fn large(&self) -> Fallible<&Run> {
        once(&self.large, &self.large_path, "2")
    }

    fn large_in_one_job(&self) -> Fallible<&Run> {
        once(&self.large_in_one_job, &self.large_path, "1")
    }
}

fn once<'a>(slot: &'a OnceCell<Run>, path: &Path, jobs: &str) -> Fallible<&'a Run> {
    if let Some(run) = slot.get() {
        return Ok(run);
    }
    let run = program::run("check", path, &["--jobs", jobs, "--stats"])?;
    Ok(slot.get_or_init(|| run))
}

fn agreement(agree: bool) -> &'static str {
    match agree {
        true => "the same report",
        false => "different reports",
    }
}
