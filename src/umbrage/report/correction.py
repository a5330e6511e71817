"""The true shares that a labelled sample gives: of the corpus, and of each group that it covers."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle, islice
from math import isclose
from typing import Any, NamedTuple

from umbrage.detection.detector import Detector
from umbrage.errors import UmbrageError
from umbrage.report.sample import LabelledSample, Sampling
from umbrage.report.sources import Judge
from umbrage.report.tally import Placement, Tally, text_key
from umbrage.stats.intervals import percent, wilson
from umbrage.stats.prevalence import Confusion, double_sampling, is_rough, looks_random, rogan_gladen


class Labelled(NamedTuple):
    toxic: bool
    placement: Placement


@dataclass(frozen=True)
class Correction:
    labelled: list[Labelled]
    sampling: Sampling

    def of(self, flagged: int, rows: int, labelled: list[Labelled]) -> dict[str, Any]:
        """The corrected share of a part of the corpus, from the labelled texts in that part."""
        counts = _confusion(labelled)
        estimator = rogan_gladen if self.sampling == "by-label" else double_sampling
        estimate = estimator(flagged, rows, counts)
        return {
            **estimate._asdict(),
            "rough": is_rough(estimate),
            "estimator": estimator.__name__,
            "sample": {"rows": counts.rows, **counts._asdict()},
        }

    def overall(self, tally: Tally) -> dict[str, Any]:
        counts = _confusion(self.labelled)
        rates = {"recall": (counts.caught, counts.toxic), "false_alarms": (counts.false_alarms, counts.clean)}
        return {
            **self.of(tally.flagged, tally.rows, self.labelled),
            "sampling": self.sampling,
            # A sample that was picked by verdict has too many flagged rows for these to mean anything.
            **{
                name: wilson(count, rows)._asdict() if rows and self.sampling != "by-verdict" else None
                for name, (count, rows) in rates.items()
            },
        }

    def split(self, group_of: Callable[[Placement], str | None]) -> dict[str | None, list[Labelled]]:
        groups: dict[str | None, list[Labelled]] = {}
        for each in self.labelled:
            groups.setdefault(group_of(each.placement), []).append(each)
        return groups


def match_sample(tally: Tally, sample: LabelledSample, sampling: Sampling | None, judge: Judge) -> Correction:
    """Each estimator is biased for a sample that was drawn the other's way, so a doubt is an error."""
    sample.check_labels()
    texts = {text_key(example.text): example.text for example in sample.examples}
    found = {key: each.kept for key, each in tally.placements.items() if each.kept}
    from_corpus = 2 * len(found) > len(texts)
    if sample.sampling and not sampling:
        _check_drawn_here(tally, sample, from_corpus)
    if strangers := [key for key in texts if key not in found]:
        threshold = _corpus_threshold(tally, judge.detector)
        for key, each in zip(
            strangers, judge.detector.analyze_many(texts[key] for key in strangers), strict=True
        ):
            found[key] = [Placement(each.score >= threshold, each.language, {})]
    copies = Counter(text_key(example.text) for example in sample.examples)
    places = {key: islice(cycle(found[key]), count) for key, count in copies.items()}
    labelled = [Labelled(bool(each.toxic), next(places[text_key(each.text)])) for each in sample.examples]

    counts, stated = _confusion(labelled), sampling or sample.sampling
    is_taken_for_random = from_corpus and not sampling and stated != "by-verdict"
    if is_taken_for_random and not looks_random(tally.flagged, tally.rows, counts):
        raise UmbrageError(
            f"The labelled sample does not look random: the model flags "
            f"{percent(counts.flagged / counts.rows)} of it and {percent(tally.flagged / tally.rows)} of "
            "the corpus. Say how its rows were picked: --sampling by-verdict (by the model's verdict), "
            "by-label (by their true label) or random."
        )
    return Correction(labelled, stated or ("random" if from_corpus else "by-label"))


def check_same_model(tally: Tally, detector: Detector) -> None:
    if others := {scan.model for scan in tally.scans} - {detector.name, ""}:
        raise UmbrageError(
            f"The file was scanned by {min(others)!r}, and the model in use is {detector.name!r}. "
            "Name the scan's model with --model, or scan the file again."
        )


def _check_drawn_here(tally: Tally, sample: LabelledSample, from_corpus: bool) -> None:
    if not from_corpus:
        raise UmbrageError("The labelled sample was drawn from another corpus. Draw one from this corpus.")
    then = sample.flagged_in_corpus
    # Texts that are too long to label are never drawn, so the two counts may differ a little.
    if then is not None and not isclose(then, tally.flagged, rel_tol=0.02):
        raise UmbrageError(
            f"The labelled sample was drawn by other verdicts: {then:,} texts were flagged then, and "
            f"{tally.flagged:,} are now. Use the files, model and threshold that it was drawn with."
        )


def _confusion(labelled: list[Labelled]) -> Confusion:
    return Confusion.of((each.toxic for each in labelled), (each.placement.flagged for each in labelled))


def _corpus_threshold(tally: Tally, detector: Detector) -> float:
    """Where a scan did not record its threshold, its scores close in on it from both sides."""
    check_same_model(tally, detector)
    below, above = tally.highest_passed_score, tally.lowest_flagged_score
    for threshold in (tally.threshold, detector.threshold):
        if threshold is not None and below < threshold <= above:
            return threshold
    if below >= above:
        raise UmbrageError("The file's rows were scanned at several thresholds. Set one with --threshold.")
    return (max(below, 0) + min(above, 1)) / 2
