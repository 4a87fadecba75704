"""Tests compare_builds.py on programs that play the two builds. Run `python3 -m unittest discover scripts`."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).with_name("compare_builds.py")

BUILD = """#!{python}
import pathlib, signal, sys
if sys.argv[1] == "import":
    if sys.argv[3].endswith("broken"):
        sys.exit("error: no models")
    pathlib.Path(sys.argv[5]).write_text({spec!r})
    print("                 read  not read\\nmodels              2         0\\nwriting actions {tally}", file=sys.stderr)
elif "--all" in sys.argv:
    if {waits}:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        signal.sigwait([signal.SIGINT])
    print({report!r})
    sys.exit(130 if {waits} else 1)
"""

OLD_SPEC = """
entities:
  User:
  Post:
    fields:
      user: {type: User, on_delete: dangle}
      state: [draft, live]
invariants:
  titled: {that: 'true'}
actions:
  User.destroy: {do: [delete: User]}
"""
NEW_SPEC = OLD_SPEC.replace("dangle", "restrict").replace("state", "status") + "  Job#perform: {do: []}\n"


class CompareBuilds(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for name in ("shop", "broken"):
            (self.folder / "apps" / name).mkdir(parents=True)
        self.build("old", OLD_SPEC, "1 3", {"verdict": "proved"})
        self.build("new", NEW_SPEC, "5 0", {"verdict": "violated"})

    def build(self, name: str, spec: str, tally: str, verdict: dict[str, str]) -> None:
        report = json.dumps({"specs": [{"checks": [{"action": "User.destroy", "property": "titled", **verdict}]}]})
        text = BUILD.format(python=sys.executable, spec=spec, tally=tally, report=report, waits="reason" in verdict)
        (self.folder / name).write_text(text, encoding="utf-8")
        (self.folder / name).chmod(0o755)

    def compare(self, *flags: str) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, str(SCRIPT), "old", "new", "apps", *flags]
        return subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", check=False)

    def test_differences_are_listed_and_the_applications_left_alone(self) -> None:
        output = self.compare("--only", "shop").stdout
        for row in (
            "| yes | 2 of 2 | – | 1 of 4 | – | 25% |",
            "| new | 100% | 100% (shop) |",
            "| shop | new | `User.destroy` | `titled` | proved |",
            "| shop | new | actions | `Job#perform` |",
            "| shop | old | fields | `Post.state` |",
            "| shop | old | properties | `Post.user.resolves` |",
            "| shop | new | properties | `Post.user.restrict` |",
        ):
            self.assertIn(row, output)
        self.assertNotIn("broken", output)
        self.assertEqual(list(self.folder.glob("apps/*/*")), [])

    def test_a_failed_import_counts_as_nothing_read(self) -> None:
        output = self.compare("--import-only").stdout
        self.assertIn("| new | 50% | 0% (broken) |", output)
        self.assertIn("| broken | old | `import` exited with 1: error: no models |", output)
        self.assertNotIn("## Checks", output)

    def test_a_check_that_never_ends_is_interrupted_and_reported(self) -> None:
        self.build("old", OLD_SPEC, "1 3", {"verdict": "unknown", "reason": "interrupted"})
        output = self.compare("--only", "shop", "--limit", "3").stdout
        self.assertIn("| shop | new | `User.destroy` | `titled` | interrupted |", output)

    def test_an_unknown_application_is_an_error(self) -> None:
        finished = self.compare("--only", "shpo")
        self.assertEqual(finished.returncode, 2)
        self.assertIn("no application is named `shpo`; there are broken, shop", finished.stderr)
