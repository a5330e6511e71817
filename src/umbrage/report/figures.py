"""A tally as the report's numbers: plain values, which are both the JSON and all that the page shows."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from heapq import nsmallest
from typing import Any, TypeVar

from babel import Locale

from umbrage.report.names import PRONOUNS, folded
from umbrage.report.tally import INTENSITY_BINS, Split, Tally
from umbrage.report.timeline import PERIOD_FORMATS, Timeline
from umbrage.stats.intervals import wilson

Figures = dict[str, Any]
Key = TypeVar("Key", bound=Hashable)

MOST_GROUPS = 1000
MOST_TARGETS = 100


def prevalence(rows: int, flagged: int) -> Figures:
    return {"rows": rows, "flagged": flagged, **wilson(flagged, rows)._asdict()}


def languages(split: Split[str | None]) -> Figures:
    table = breakdown(_regrouped(split, lambda code: folded(code or "")))
    for line in table["groups"]:
        line["code"] = line["name"]
        line["name"] = _language_name(line["code"]) if line["code"] else "Not detected"
    return table


def _language_name(code: str) -> str:
    english = Locale("en")
    language, _, script = code.partition("-")
    name = english.languages.get(language, language)
    return f"{name} ({english.scripts.get(script.title(), script)})" if script else name


def column_groups(split: Split[str]) -> Figures:
    """A value that is spelt in several ways is one group, under its commonest spelling."""
    table = breakdown(_regrouped(split, folded))
    lines = {line["name"]: line for line in table["groups"]}
    for spelling, _ in split.rows.most_common():
        if line := lines.pop(folded(spelling), None):
            line["name"] = spelling.strip() or None
    return table


def breakdown(split: Split[str]) -> Figures:
    """The largest groups, and the rest together."""
    largest = _largest(split.rows, MOST_GROUPS)
    lines = [{"name": name or None, **prevalence(split.rows[name], split.flagged[name])} for name in largest]
    rows = split.rows.total() - sum(line["rows"] for line in lines)
    flagged = split.flagged.total() - sum(line["flagged"] for line in lines)
    others = {"groups": len(split.rows) - len(lines), **prevalence(rows, flagged)} if rows else None
    return {"groups": lines, "others": others}


def over_time(tally: Tally, timeline: Timeline) -> Figures:
    split = _regrouped(tally.stamps, lambda stamp: stamp and timeline.starts.get(stamp))
    return {
        "period": timeline.period,
        "periods": [
            {
                "name": start.strftime(PERIOD_FORMATS[timeline.period]),
                "start": start.isoformat(),
                **prevalence(split.rows[start], split.flagged[start]),
            }
            for start in sorted(filter(None, split.rows))
        ],
        "undated_rows": split.rows[None],
    }


def among_flagged(counts: Mapping[str, int], tally: Tally, most: int = MOST_GROUPS) -> list[Figures]:
    return [
        {"name": name, "flagged": counts[name], **wilson(counts[name], tally.flagged)._asdict()}
        for name in _largest(counts, most)
    ]


def targets(tally: Tally) -> Figures:
    named, pronouns = Counter[str](), Counter[str]()
    for name, count in tally.targets.items():
        (pronouns if name in PRONOUNS else named)[name] = count
    return {
        "types": among_flagged(tally.aims, tally) if set(tally.aims) != {"unknown"} else [],
        "named": among_flagged(named, tally, MOST_TARGETS),
        "pronouns": among_flagged(pronouns, tally),
    }


def intensity(tally: Tally) -> Figures | None:
    if not tally.intensities:
        return None
    bins = [
        {"from": step / INTENSITY_BINS, "to": (step + 1) / INTENSITY_BINS, "flagged": tally.intensities[step]}
        for step in range(INTENSITY_BINS)
    ]
    return {"mean": tally.intensity_sum / tally.intensities.total(), "bins": bins}


def _largest(counts: Mapping[str, int], most: int) -> list[str]:
    return nsmallest(most, counts, key=lambda name: (-counts[name], name))


def _regrouped(split: Split[Any], group_of: Callable[[Any], Key]) -> Split[Key]:
    merged: Split[Key] = Split()
    for key, rows in split.rows.items():
        group = group_of(key)
        merged.rows[group] += rows
        if key in split.flagged:
            merged.flagged[group] += split.flagged[key]
    return merged
