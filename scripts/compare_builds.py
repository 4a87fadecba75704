#!/usr/bin/env python3
"""Runs two builds of coexec over a folder of Rails applications, and prints how they differ.

    scripts/compare_builds.py OLD NEW APPS_FOLDER [--only NAME] [--import-only] [--limit SECONDS]

Each folder in APPS_FOLDER is one application. The tables are Markdown, on standard output.
Specs and reports go to a temporary folder, so the applications are only read. It needs PyYAML.
"""

import argparse
import json
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import yaml

COVERAGE_ROWS = ("models", "associations", "writing actions", "loops")
# The exit codes of `check` for a spec that it has read, where 130 is an interruption.
CHECKED = (0, 1, 3, 130)
# Seconds for an interrupted command to write its report.
GRACE = 60.0
# Seconds for an import, or for loading its spec.
IMPORT_LIMIT = 600.0
ABSENT = "–"


class Verdict(Enum):
    PROVED = "proved"
    VIOLATED = "violated"
    UNKNOWN = "unknown"
    INTERRUPTED = "interrupted"


class Kind(Enum):
    ACTION = "actions"
    ENTITY = "entities"
    FIELD = "fields"
    PROPERTY = "properties"


class Check(NamedTuple):
    action: str
    property: str


class Tally(NamedTuple):
    read: int
    unread: int


class Finished(NamedTuple):
    code: int
    stdout: str
    stderr: str
    seconds: float


@dataclass
class Result:
    """What one build made of one application. What it didn't get to stays empty."""

    application: str
    build: str
    import_seconds: float
    error: str | None = None
    size: int | None = None
    loads: bool = False
    coverage: dict[str, Tally] = field(default_factory=dict)
    names: dict[Kind, set[str]] | None = None
    check_seconds: float | None = None
    verdicts: dict[Check, Verdict] | None = None

    def share(self) -> float | None:
        """Of the writing actions, those read in full. A failed import has read none."""
        if self.size is None:
            return 0.0
        read, unread = self.coverage.get("writing actions", Tally(0, 0))
        return read / (read + unread) if read + unread else None


def run(command: Sequence[str | Path], limit: float) -> Finished:
    """At the limit the command gets SIGINT, on which `check` reports what it has."""
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            stdout, stderr = process.communicate(timeout=limit)
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGINT)
            try:
                stdout, stderr = process.communicate(timeout=GRACE)
            except subprocess.TimeoutExpired:
                process.kill()
                stdout, stderr = process.communicate()
    return Finished(process.returncode, stdout, stderr, time.monotonic() - start)


def failure(command: str, finished: Finished) -> str:
    lines = finished.stderr.strip().splitlines()
    cause = next((line for line in lines if line.startswith("error")), lines[-1] if lines else "no message")
    return f"`{command}` exited with {finished.code}: {cause}"


def read_coverage(stderr: str) -> dict[str, Tally]:
    rows = re.findall(rf"^({'|'.join(COVERAGE_ROWS)}) +(\d+) +(\d+)\b", stderr, flags=re.MULTILINE)
    return {name: Tally(int(read), int(unread)) for name, read, unread in rows}


def scalar_paths(spec: Path) -> Iterator[tuple[str, ...]]:
    """Each key with the keys above it, and then with its value if that is a scalar.

    It streams, since a spec of 60 MB would take gigabytes as a tree.
    """
    keys: list[str | None] = []
    is_mapping: list[bool] = []
    with spec.open(encoding="utf-8") as text:
        for event in yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if isinstance(event, yaml.CollectionStartEvent):
                is_mapping.append(isinstance(event, yaml.MappingStartEvent))
                keys.append(None)
            elif isinstance(event, yaml.CollectionEndEvent):
                del keys[-1], is_mapping[-1]
                if keys:
                    keys[-1] = None
            elif isinstance(event, yaml.ScalarEvent) and is_mapping and all(is_mapping):
                yield (*(key for key in keys if key is not None), event.value)
                keys[-1] = event.value if keys[-1] is None else None


def read_names(spec: Path) -> dict[Kind, set[str]]:
    names: dict[Kind, set[str]] = {kind: set() for kind in Kind}
    for path in scalar_paths(spec):
        match path:
            case ("actions", action):
                names[Kind.ACTION].add(action)
            case ("entities", entity):
                names[Kind.ENTITY].add(entity)
            case ("entities", entity, "fields", name):
                names[Kind.FIELD].add(f"{entity}.{name}")
            case ("entities", entity, "fields", name, "on_delete", "restrict"):
                names[Kind.PROPERTY].add(f"{entity}.{name}.restrict")
            case ("entities", entity, "fields", name, "on_delete", "dangle"):
                names[Kind.PROPERTY].add(f"{entity}.{name}.resolves")
            case ("entities", entity, "fields", name, "required" | "unique" as rule, "true"):
                names[Kind.PROPERTY].add(f"{entity}.{name}.{rule}")
            case ("invariants" | "constraints", name):
                names[Kind.PROPERTY].add(name)
    # An empty section reads as one with an empty key.
    return {kind: {name for name in found if name and not name.endswith(".")} for kind, found in names.items()}


def read_verdicts(report: str) -> dict[Check, Verdict]:
    return {
        Check(check["action"], check["property"]): (
            Verdict.INTERRUPTED if check.get("reason") == "interrupted" else Verdict(check["verdict"])
        )
        for spec in json.loads(report)["specs"]
        for check in spec["checks"]
    }


def measure(build: str, binary: Path, application: Path, limit: float, import_only: bool) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder) / "app.yaml"
        imported = run([binary, "import", "rails", application, "-o", spec], IMPORT_LIMIT)
        result = Result(application.name, build, imported.seconds, coverage=read_coverage(imported.stderr))
        if imported.code:
            result.error = failure("import", imported)
        if not spec.exists():
            return result
        result.size, result.names = spec.stat().st_size, read_names(spec)

        # There is no command that only loads, so one action gets no time.
        one_action = [word for action in sorted(result.names[Kind.ACTION])[:1] for word in ("--action", action)]
        loaded = run([binary, "check", spec, *one_action, "--timeout", "1ms"], IMPORT_LIMIT)
        result.loads = loaded.code in CHECKED
        if not result.loads:
            result.error = failure("check", loaded)
        elif not import_only:
            checked = run([binary, "check", spec, "--all", "--format", "json"], limit)
            result.check_seconds = checked.seconds
            if checked.code in CHECKED and checked.stdout:
                result.verdicts = read_verdicts(checked.stdout)
            else:
                result.error = failure("check", checked)
        return result


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    body = [line(row) for row in rows]
    return "\n".join([f"## {title}", "", *([line(header), "|" + "---|" * len(header), *body] if body else ["None."])])


def percent(share: float | None) -> str:
    return ABSENT if share is None else f"{share:.0%}"


def imports_table(results: Sequence[Result]) -> str:
    def row(result: Result) -> list[str]:
        size = ABSENT if result.size is None else f"{result.size / 1e6:.2f}"
        tallies = (result.coverage.get(name) for name in COVERAGE_ROWS)
        return [
            *(result.application, result.build, f"{result.import_seconds:.1f}", size),
            "yes" if result.loads else "no",
            *(f"{tally.read} of {sum(tally)}" if tally else ABSENT for tally in tallies),
            percent(result.share()),
        ]

    header = ["Application", "Build", "Seconds", "MB", "Loads", *map(str.capitalize, COVERAGE_ROWS), "In full"]
    return table("Imports", header, map(row, results))


def shares_table(results: Sequence[Result]) -> str:
    shares: dict[str, list[tuple[float, str]]] = {}
    for result in results:
        if (share := result.share()) is not None:
            shares.setdefault(result.build, []).append((share, result.application))
    rows = (
        [build, percent(statistics.mean(share for share, _ in each)), f"{percent(min(each)[0])} ({min(each)[1]})"]
        for build, each in shares.items()
    )
    return table("Writing actions read in full", ["Build", "Mean", "Least"], rows)


def checks_table(results: Sequence[Result]) -> str:
    def row(result: Result) -> list[str]:
        seconds = ABSENT if result.check_seconds is None else f"{result.check_seconds:.1f}"
        counts = Counter((result.verdicts or {}).values())
        cells = (ABSENT if result.verdicts is None else str(counts[verdict]) for verdict in Verdict)
        return [result.application, result.build, seconds, *cells]

    header = ["Application", "Build", "Seconds", *(verdict.value.capitalize() for verdict in Verdict)]
    return table("Checks", header, map(row, results))


def own_findings(result: Result, other: Result) -> Iterator[list[str]]:
    if result.verdicts is None or other.verdicts is None:
        return
    for check, verdict in sorted(result.verdicts.items()):
        there = other.verdicts.get(check)
        if verdict is Verdict.VIOLATED and there is not Verdict.VIOLATED:
            names = (f"`{name}`" for name in check)
            yield [result.application, result.build, *names, there.value if there else "no such check"]


def own_names(result: Result, other: Result) -> Iterator[list[str]]:
    if result.names is None or other.names is None:
        return
    for kind in Kind:
        if own := sorted(result.names[kind] - other.names[kind]):
            yield [result.application, result.build, kind.value, ", ".join(f"`{name}`" for name in own)]


def tables(pairs: Sequence[tuple[Result, Result]], import_only: bool) -> Iterator[str]:
    results = [result for pair in pairs for result in pair]
    yield imports_table(results)
    yield shares_table(results)
    if not import_only:
        sides = [side for old, new in pairs for side in ((old, new), (new, old))]
        yield checks_table(results)
        header = ["Application", "Build", "Action", "Property", "In the other build"]
        yield table("Findings that only one build has", header, (row for side in sides for row in own_findings(*side)))
        header = ["Application", "Build", "Kind", "Names"]
        yield table("Names that only one build has", header, (row for side in sides for row in own_names(*side)))
    if errors := [[result.application, result.build, result.error] for result in results if result.error]:
        yield table("Errors", ["Application", "Build", "Error"], errors)


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old", type=Path, metavar="OLD", help="a coexec binary")
    parser.add_argument("new", type=Path, metavar="NEW", help="another")
    parser.add_argument("apps", type=Path, metavar="APPS_FOLDER")
    parser.add_argument("--only", action="append", metavar="NAME", help="only this application; repeat it for several")
    parser.add_argument("--import-only", action="store_true", help="import and load each spec, but don't check it")
    parser.add_argument("--limit", type=float, default=300, metavar="SECONDS", help="for each `check` (default: 300)")
    options = parser.parse_args(arguments)

    for binary in (options.old, options.new):
        if not (binary.is_file() and os.access(binary, os.X_OK)):
            parser.error(f"`{binary}` is not a program")
    found = {path.name: path for path in sorted(options.apps.glob("[!.]*")) if path.is_dir()}
    if not found:
        parser.error(f"`{options.apps}` holds no folder")
    if unknown := set(options.only or ()) - found.keys():
        parser.error(f"no application is named `{min(unknown)}`; there are {', '.join(found)}")

    def measured(build: str, binary: Path, application: Path) -> Result:
        print(f"{application.name}: {build}", file=sys.stderr)
        return measure(build, binary.resolve(), application, options.limit, options.import_only)

    chosen = (path for name, path in found.items() if not options.only or name in options.only)
    pairs = [(measured("old", options.old, path), measured("new", options.new, path)) for path in chosen]
    print("\n\n".join(tables(pairs, options.import_only)))


if __name__ == "__main__":
    main(sys.argv[1:])
