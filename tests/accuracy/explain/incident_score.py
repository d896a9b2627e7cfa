"""Holds the findings of `spanfire explain` against what each case's truth.json says was broken."""
import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from incident_cases import VERSIONS

NAMING_KEYS = ("title", "operation", "function", "attribute", "selection")


def changes_in(spanfire: Path, case: Path) -> list[Any]:
    """The findings that say that something began, which standing conditions do not."""
    output = subprocess.run([spanfire, "explain", case / "data", "--json"], stdout=subprocess.PIPE, check=True).stdout
    return [finding for finding in json.loads(output)["findings"] if finding.get("since_ns") is not None]


def blames(finding: Any, fault: Any) -> bool:
    """A database or the payment provider counts for the service that calls it."""
    service = finding["callee"] if finding["callee"] in VERSIONS else finding["service"]
    named = " ".join(str(finding[key]) for key in NAMING_KEYS)
    return service in fault["service"] and any(name in named for name in fault["operation"])


def verdict_of(changes: list[Any], truth: Any) -> str:
    """With two faults, the first two findings must be theirs, in either order."""
    if truth["kind"] == "healthy":
        return "ALARM" if changes else "quiet"
    faults = [truth, *truth.get("other_faults", [])]
    found = [next((finding for finding in changes[:len(faults)] if blames(finding, fault)), None) for fault in faults]
    if not all(found):
        return "MISS"
    says_how = all(finding and finding["mechanism"] in fault["mechanisms"] for finding, fault in zip(found, faults))
    return "found" if says_how else "where"


def print_score(spanfire: Path, cases: list[Path]) -> None:
    verdicts: Counter[str] = Counter()
    for case in cases:
        changes = changes_in(spanfire, case)
        verdict = verdict_of(changes, json.loads((case / "truth.json").read_text()))
        verdicts[verdict] += 1
        print(f"{verdict:5} {case.name}: {changes[0]['title'] if changes else '-'}")
    first = verdicts["found"] + verdicts["where"]
    faults = first + verdicts["MISS"]
    print(f"true cause first in {first} of {faults}, with how it broke in {verdicts['found']}; "
          f"alarms in {verdicts['ALARM']} of {verdicts['ALARM'] + verdicts['quiet']} healthy recordings")
