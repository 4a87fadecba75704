#!/usr/bin/env python3
"""Makes seeded slips in Rails applications, and tells which of them fail a scan with a baseline."""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Each kind of slip: what it finds in a line, and what it puts there.
KINDS: dict[str, tuple[str, str]] = {
    "dependent": (r",\s*(dependent:|:dependent\s*=>)\s*:(destroy|delete_all|delete|nullify)\b", ""),
    "delete": (r"\.destroy(_all|_by)?\b!?(?!\?)", r".delete\1"),
    "validation": (r"^\s*validates?(_| .*)(presence|uniqueness).*[^,{(]$", ""),
    "guard": (r"^\s*(return|raise|throw)\b.* (if|unless) .*[\w?)\]]$", ""),
}


@dataclass(frozen=True)
class Slip:
    app: Path
    kind: str
    path: str
    line: int
    old: str
    new: str


def slips_in(app: Path) -> Iterator[Slip]:
    files = [f for part in ("models", "controllers", "jobs") for f in app.glob(f"app/{part}/**/*.rb")]
    for file in sorted(files):
        for number, old in enumerate(file.read_text().split("\n"), 1):
            for kind, (pattern, replacement) in KINDS.items():
                new = re.sub(pattern, replacement, old, count=1)
                if new != old and not old.lstrip().startswith("#"):
                    yield Slip(app, kind, file.relative_to(app).as_posix(), number, old, new)


def draw(slips: list[Slip], count: int, seed: int) -> list[Slip]:
    """As many of each kind in each application, as far as there are enough."""
    shuffled = random.Random(seed).sample(slips, len(slips))
    seen: Counter[tuple[Path, str]] = Counter()
    turns: list[tuple[int, Slip]] = []
    for slip in shuffled:
        seen[slip.app, slip.kind] += 1
        turns.append((seen[slip.app, slip.kind], slip))
    return [slip for _, slip in sorted(turns, key=lambda turn: turn[0])[:count]]


def outcome(slip: Slip, report: str) -> str:
    document = json.loads(report)
    failing = [finding for finding in document["findings"] if finding["fails"]]
    if document["errors"]:
        return "doesn't load"
    for finding in failing:
        steps = finding.get("story", {}).get("steps", [])
        if any((at["path"], at["line"]) == (slip.path, slip.line) for at in [finding, *steps]):
            return "fails on its line"
    told = (f"{it['path']}:{it['line']} {it['message']}" for it in failing[:3])
    return f"fails elsewhere: {'; '.join(told)}" if failing else "survives"


def try_slips(command: list[str], budget: int, app: Path, slips: list[Slip]) -> Iterator[tuple[Slip, str]]:
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(app, Path(folder) / "app", symlinks=True)

        def scan(flag: str, seconds: int) -> str:
            flags = ["--format=json", f"--budget={seconds}", f"--cache={folder}/cache", flag, "known.yaml"]
            done = subprocess.run(command + flags, cwd=copy, capture_output=True, text=True, check=False)
            return done.stdout

        # With an empty cache it has much more to do.
        scan("--write-baseline", 5 * budget)
        for slip in slips:
            file = copy / slip.path
            text = file.read_text()
            lines = text.split("\n")
            lines[slip.line - 1] = slip.new
            file.write_text("\n".join(lines))
            yield slip, outcome(slip, scan("--baseline", budget))
            file.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coexec", type=Path)
    parser.add_argument("apps", type=Path, nargs="+", help="each application's folder")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", default="3", help="for each check")
    parser.add_argument("--budget", type=int, default=45, help="seconds for the scan after each slip")
    parser.add_argument("--only", action="append", help="try only this application's share of the draw")
    args = parser.parse_args()
    drawn = draw([slip for app in args.apps for slip in slips_in(app)], args.count, args.seed)
    command = [str(args.coexec.resolve()), "scan", "--no-fixes", f"--timeout={args.timeout}"]
    for app in args.apps:
        own = [slip for slip in drawn if slip.app == app and app.name in (args.only or [app.name])]
        for slip, result in try_slips(command, args.budget, app, own) if own else []:
            place = f"{slip.path}:{slip.line}"
            print(slip.kind, app.name, place, slip.old.strip(), result, sep="\t", flush=True)


if __name__ == "__main__":
    main()
