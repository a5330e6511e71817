"""A labelled sample, and the corrected prevalence that it gives."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from umbrage.detection.detector import Detector
from umbrage.errors import UmbrageError
from umbrage.evaluation.labelled_file import LabelledFile, read_labelled_file
from umbrage.report.tally import Tally, text_key
from umbrage.stats.intervals import percent, wilson
from umbrage.stats.prevalence import Confusion, double_sampling, looks_random, rogan_gladen
from umbrage.tables import ReadOptions, open_table
from umbrage.tables.columns import simplified

Sampling = Literal["random", "by-verdict", "by-label"]


def read_sample(path: Path, columns: Sequence[str], label: str | None) -> LabelledFile:
    """`columns` hold the corpus's text, which a sample that was cut from the corpus shares."""
    try:
        with open_table(path, ReadOptions(column=columns)) as table:
            shared = set(map(simplified, columns)) <= set(map(simplified, table.columns))
        return read_labelled_file(path, ReadOptions(column=columns if shared else None), label=label)
    except UmbrageError as error:
        raise UmbrageError(
            f"In the labelled sample: {error} (Of the reading options, only --column and --label apply to "
            "the sample. A UTF-8 table with the columns text and label needs none.)"
        ) from error


def corrected_prevalence(
    tally: Tally, sample: LabelledFile, sampling: Sampling | None, load_detector: Callable[[], Detector]
) -> dict[str, Any]:
    """Each estimator is biased for a sample that was drawn the other's way, so a doubt is an error."""
    texts = {text_key(example.text): example.text for example in sample.examples}
    verdicts = dict(tally.sought_verdicts)
    from_corpus = 2 * len(verdicts) > len(texts)
    if strangers := [key for key in texts if key not in verdicts]:
        detector = load_detector()
        scores = detector.score(texts[key] for key in strangers)
        verdicts.update(zip(strangers, (scores >= _corpus_threshold(tally, detector)).tolist(), strict=True))
    counts = Confusion.of(
        (bool(example.toxic) for example in sample.examples),
        (verdicts[text_key(example.text)] for example in sample.examples),
    )

    if sampling is None:
        if from_corpus and not looks_random(tally.flagged, tally.rows, counts):
            raise UmbrageError(
                f"The labelled sample does not look random: the model flags "
                f"{percent(counts.flagged / counts.rows)} of it and {percent(tally.flagged / tally.rows)} of "
                "the corpus. Say how its rows were picked: --sampling by-verdict (by the model's verdict), "
                "by-label (by their true label) or random."
            )
        sampling = "random" if from_corpus else "by-label"
    estimator = rogan_gladen if sampling == "by-label" else double_sampling
    # A sample that was picked by verdict has too many flagged rows for these two rates to mean anything.
    rates = {"recall": (counts.caught, counts.toxic), "false_alarms": (counts.false_alarms, counts.clean)}
    return {
        **estimator(tally.flagged, tally.rows, counts)._asdict(),
        "estimator": estimator.__name__,
        "sampling": sampling,
        "sample": {"rows": counts.rows, **counts._asdict()},
        **{
            name: wilson(count, rows)._asdict() if rows and sampling != "by-verdict" else None
            for name, (count, rows) in rates.items()
        },
    }


def check_same_model(tally: Tally, detector: Detector) -> None:
    if others := set(tally.models) - {detector.name, ""}:
        raise UmbrageError(
            f"The file was scanned by {min(others)!r}, and the model in use is {detector.name!r}. "
            "Name the scan's model with --model, or scan the file again."
        )


def _corpus_threshold(tally: Tally, detector: Detector) -> float:
    """A scan does not record its threshold, but its scores close in on it from both sides."""
    check_same_model(tally, detector)
    below, above = tally.highest_passed_score, tally.lowest_flagged_score
    if below < detector.threshold <= above:
        return detector.threshold
    if below >= above:
        raise UmbrageError("The file's rows were scanned at several thresholds. Set one with --threshold.")
    return (max(below, 0) + min(above, 1)) / 2
