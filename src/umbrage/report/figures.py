"""A tally as the report's numbers: plain values, which are both the JSON and all that the page shows."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from heapq import nsmallest
from typing import Any, TypeVar

from babel import Locale

from umbrage.errors import UmbrageError
from umbrage.report.correction import Correction
from umbrage.report.names import folded
from umbrage.report.tally import BINS, Histogram, Placement, Split, Tally
from umbrage.report.timeline import PERIOD_FORMATS, Timeline
from umbrage.stats.intervals import wilson

Figures = dict[str, Any]
Key = TypeVar("Key", bound=Hashable)

MOST_GROUPS = 1000
MOST_TARGETS = 100


def prevalence(rows: int, flagged: int) -> Figures:
    return {"rows": rows, "flagged": flagged, **wilson(flagged, rows)._asdict()}


def languages(tally: Tally, correction: Correction | None) -> Figures:
    split = _regrouped(tally.languages, lambda code: folded(code or ""))
    lines = {
        code: {"name": _language_name(code), "code": code or None, **prevalence(rows, split.flagged[code])}
        for code, rows in _largest(split.rows, MOST_GROUPS).items()
    }
    _correct(lines, correction, lambda placement: folded(placement.language or ""))
    return _with_others(list(lines.values()), len(split.rows), tally)


def _language_name(code: str) -> str:
    english = Locale("en")
    language, _, script = code.partition("-")
    name = english.languages.get(language, language) or "Not detected"
    return f"{name} ({english.scripts.get(script.title(), script)})" if script else name


def column_groups(tally: Tally, column: str, correction: Correction | None) -> Figures:
    """A value that is spelt in several ways is one group, under its commonest spelling."""
    counter = tally.groups[column]
    lines = {
        group.key: {"name": group.name or None, **prevalence(group.marks.total(), group.marks[True])}
        for group in counter.largest(MOST_GROUPS)
    }
    _correct(lines, correction, lambda placement: placement.groups.get(column))
    return _with_others(list(lines.values()), counter.count_keys(), tally)


def _correct(
    lines: Mapping[str, Figures], correction: Correction | None, group_of: Callable[[Placement], str | None]
) -> None:
    """Each group by its own labelled texts, since the model errs more in some groups than in others."""
    labelled = correction.split(group_of) if correction else {}
    for key, line in lines.items():
        line["corrected"] = None
        if correction and key in labelled:
            with suppress(UmbrageError):
                line["corrected"] = correction.of(line["flagged"], line["rows"], labelled[key])


def _with_others(lines: Sequence[Figures], groups: int, tally: Tally) -> Figures:
    rows = tally.rows - sum(line["rows"] for line in lines)
    flagged = tally.flagged - sum(line["flagged"] for line in lines)
    others = {"groups": groups - len(lines), **prevalence(rows, flagged)} if rows else None
    return {"groups": lines, "others": others}


def over_time(tally: Tally, timeline: Timeline) -> Figures:
    split = _regrouped(tally.stamps, timeline.starts.get)
    attacks: dict[str, Counter[Any]] = {line["name"]: Counter() for line in identity_groups(tally) or ()}
    for group, by_start in attacks.items():
        for stamp, count in tally.identity_groups[group].items():
            by_start[stamp and timeline.starts.get(stamp)] += count
    stray_rows = sum(tally.stamps.rows[stamp] for stamp in timeline.strays)
    return {
        "period": timeline.period,
        "periods": [
            {
                "name": start.strftime(PERIOD_FORMATS[timeline.period]),
                "start": start.isoformat(),
                **prevalence(split.rows[start], split.flagged[start]),
                "identity_groups": {group: by_start[start] for group, by_start in attacks.items()} or None,
            }
            for start in sorted(filter(None, split.rows))
        ],
        "undated_rows": split.rows[None] - stray_rows,
        "stray_rows": stray_rows,
    }


def categories(tally: Tally) -> list[Figures]:
    """A category that the model lacks is absent. So is one that only some of the scans had."""
    split = tally.categories
    counts = {name: split.flagged[name] for name in split.rows}
    if len(tally.scans) > 1:
        counts = {name: count for name, count in counts.items() if split.rows[name] == tally.flagged}
    return _among_flagged(counts, tally)


def identity_groups(tally: Tally) -> list[Figures] | None:
    """A scan that names no group may have had a model that cannot, so it gives no figure and not a zero."""
    if len(tally.scans_with_groups) < len(tally.scans):
        return None
    return _among_flagged({name: stamps.total() for name, stamps in tally.identity_groups.items()}, tally)


def self_harm(tally: Tally) -> Figures | None:
    """Among all the texts that were scored for it, flagged or not."""
    return prevalence(tally.self_harm.total(), tally.self_harm[True]) if tally.self_harm else None


def targets(tally: Tally) -> Figures:
    roles = tally.targets.by_role()
    return {
        "types": _among_flagged(tally.aims, tally) if set(tally.aims) != {"unknown"} else [],
        "named": _among_flagged(roles["name"], tally),
        "pronouns": _among_flagged(roles["pronoun"], tally),
        "insults": roles["insult"].total(),
    }


def histogram(values: Histogram) -> Figures | None:
    if not values.bins:
        return None
    bins = [
        {"from": step / BINS, "to": (step + 1) / BINS, "flagged": values.bins[step]} for step in range(BINS)
    ]
    return {"mean": values.total / values.bins.total(), "bins": bins}


def _among_flagged(counts: Mapping[str, int], tally: Tally) -> list[Figures]:
    return [
        {"name": name, "flagged": count, **wilson(min(count, tally.flagged), tally.flagged)._asdict()}
        for name, count in _largest(counts, MOST_TARGETS).items()
    ]


def _largest(counts: Mapping[str, int], most: int) -> dict[str, int]:
    return dict(nsmallest(most, counts.items(), key=lambda item: (-item[1], item[0])))


def _regrouped(split: Split[Any], group_of: Callable[[Any], Key]) -> Split[Key]:
    merged: Split[Key] = Split()
    for key, rows in split.rows.items():
        group = group_of(key)
        merged.rows[group] += rows
        if key in split.flagged:
            merged.flagged[group] += split.flagged[key]
    return merged
