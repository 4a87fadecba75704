//! A Rails test for each finding, which builds the rows, runs the action and fails.

mod call;
mod values;

use std::path::Path;

use super::Scan;
use crate::findings::scan::{Breach, Finding, FindingKind, ScanReport};
use crate::findings::{Counterexample, Row};
use crate::import::inventory::RuleKind;
use crate::paths;
use crate::source::printable;
use values::{Values, hash, string};

/// How each file starts, so that it can be told from a person's.
const MARK: &str = "# Written by `coexec scan --reproduce`.";
const SUPPORT: &str = "coexec_case";

impl Scan {
    /// Each file's name and text.
    pub fn tests(&self, found: &ScanReport) -> Vec<(String, String)> {
        let tests = found.findings.iter().filter_map(|finding| {
            let name = format!("coexec_{}_test.rb", finding.tracking.id);
            Some((name, self.test(finding, finding.breach.as_ref()?)))
        });
        let mut files = Vec::from_iter(tests);
        if !files.is_empty() {
            let support = format!("{MARK}\n{}", include_str!("coexec_case.rb"));
            files.push((format!("{SUPPORT}.rb"), support));
        }
        files
    }

    /// Whether replacing a file with this text loses nobody's work.
    pub fn is_a_test(text: &str) -> bool {
        text.starts_with(MARK)
    }

    fn test(&self, finding: &Finding, breach: &Breach) -> String {
        let (run, values) = (&breach.run, Values::new(self, &breach.run));
        let has = |file: &str| self.app.join(file).is_file();
        let boot = match has("config/environment.rb") && !has("test/test_helper.rb") {
            true => "ENV[\"RAILS_ENV\"] ||= \"test\"\nrequire \"./config/environment\"",
            false => "require \"test_helper\"",
        };
        let rows = run.before.iter().filter_map(|row| {
            let class = self.inventory.class(self.inventory.root(&row.entity)?);
            Some(format!(
                "      [{class}, {}],\n",
                hash(&values.columns(row, true))
            ))
        });
        let path = Path::new(&finding.location.path);
        let file = path
            .strip_prefix(paths::tidied(&self.app))
            .unwrap_or(path)
            .display()
            .to_string();
        let (call, message) = (self.call(run, &values), string(&finding.message));
        let raises = |error: &str| format!("refute_raises(ActiveRecord::{error}, {message})");
        let rule = self
            .inventory
            .rules
            .get(&finding.property)
            .map(|it| &it.kind);
        let (assertion, rest) = match (rule, &breach.sql) {
            _ if finding.kind == FindingKind::Crash => (
                format!("refute_raises_in({}, {message})", string(&file)),
                String::new(),
            ),
            (Some(RuleKind::ForeignKey), _) => (raises("InvalidForeignKey"), String::new()),
            (Some(RuleKind::NotNull), _) => (raises("NotNullViolation"), String::new()),
            (Some(RuleKind::UniqueIndex), _) => (raises("RecordNotUnique"), String::new()),
            (_, Some(sql)) => (
                format!(
                    "broken = {}\n    assert_no_new_rows(broken, {message})",
                    string(sql)
                ),
                String::new(),
            ),
            (_, None) => {
                let facts = self.lasting_facts(run, &values).join(" &&\n      ");
                (
                    "attempt".to_owned(),
                    format!("    is_broken = {facts}\n    refute is_broken, {message}\n"),
                )
            }
        };
        let doubts = breach
            .doubts
            .iter()
            .map(|it| format!("# It may need more set-up: {}\n", printable(&it.what)));
        format!(
            "{MARK} To keep your changes, delete this line.\n# {}:{}: {}\n{}{boot}\nrequire_relative \"{SUPPORT}\"\n\n\
             class Coexec{}Test < CoexecCase\n  def test_the_rule_holds\n    given(\n{}    )\n\
             \x20   {assertion} do\n      {}\n    end\n{rest}  end\nend\n",
            printable(&file),
            finding.location.line,
            printable(&finding.message),
            String::from_iter(doubts),
            finding.tracking.id,
            String::from_iter(rows),
            call.join("\n      "),
        )
    }

    /// Ruby's tests for each way in which the run leaves the store changed.
    fn lasting_facts(&self, run: &Counterexample, values: &Values<'_>) -> Vec<String> {
        let exists = |row: &Row, columns: &[_]| {
            let class = self.inventory.class(self.inventory.root(&row.entity)?);
            Some(format!("{class}.unscoped.exists?({})", hash(columns)))
        };
        let gone = run
            .before
            .iter()
            .filter(|row| run.row_after(&row.id).is_none());
        let gone = gone.filter_map(|row| Some(format!("!{}", exists(row, &[values.id(row)?])?)));
        let changed = run.after.iter().filter_map(|row| {
            let old = run.row_before(&row.id).map(|it| values.columns(it, false));
            let mut new = values.columns(row, false);
            new.retain(|column| old.as_ref().is_none_or(|old| !old.contains(column)));
            match old {
                Some(_) if new.is_empty() => return None,
                Some(_) => new.push(values.id(row)?),
                None => {}
            }
            exists(row, &new)
        });
        let facts = Vec::from_iter(gone.chain(changed));
        if facts.is_empty() {
            vec!["true".to_owned()]
        } else {
            facts
        }
    }
}
