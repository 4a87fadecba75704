#!/usr/bin/env python3
"""Draws a seeded sample of the findings in JSON reports of `coexec scan`, to be read against the source."""

import argparse
import json
import random
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, order=True)
class Finding:
    app: str
    path: str
    line: int
    message: str
    action: str


def shown(report: Path) -> list[Finding]:
    """Those that a scan shows without `--all`."""
    return [
        Finding(report.stem, it["path"], it["line"], it["message"], it["story"]["action"])
        for it in json.loads(report.read_text())["findings"]
        if it["fails"]
    ]


def draw(findings: list[Finding], count: int, seed: int) -> list[Finding]:
    return sorted(random.Random(seed).sample(sorted(findings), min(count, len(findings))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, nargs="+", help="one for each application, made with no baseline")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    each = {report.stem: shown(report) for report in args.reports}
    print(", ".join(f"{app} {len(findings)}" for app, findings in each.items()))
    for it in draw([finding for findings in each.values() for finding in findings], args.count, args.seed):
        print(it.app, f"{it.path}:{it.line}", it.action, it.message, sep="\t")


if __name__ == "__main__":
    main()
