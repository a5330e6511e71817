"""A sample for people to label: drawing it blind, writing it, and reading it back with its labels."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple

from umbrage.corpus.example import Example
from umbrage.detection.detector import MAX_CHARACTERS
from umbrage.errors import UmbrageError
from umbrage.evaluation.labelled_file import read_labelled_file
from umbrage.report.reservoir import Reservoir
from umbrage.report.sources import Judge, Source, counted, has_verdicts, judged_rows, text_or_nothing
from umbrage.report.tally import is_flagged, read_verdict
from umbrage.tables import ReadOptions, Row, Table, open_table
from umbrage.tables.columns import simplified
from umbrage.tables.formats import FORMATS, load, output_type
from umbrage.tables.formats.output import Output
from umbrage.tables.survey import survey
from umbrage.tables.table import table_of
from umbrage.tables.values import cell_text

Sampling = Literal["random", "by-verdict", "by-label"]

# How the sample was drawn, and how many of the corpus's texts were flagged then. The same in every row.
SAMPLING_COLUMN, FLAGGED_COLUMN = "umbrage_sampling", "umbrage_flagged_in_corpus"
_MOST_PASSED_OVER = 0.05


class Draw(NamedTuple):
    texts: list[str]  # in random order, so that any top part is a sample too
    rows: int
    flagged: int | None  # of the rows, if they were drawn by verdict


@dataclass(frozen=True)
class LabelledSample:
    examples: list[Example]
    notes: list[str]
    sampling: Sampling | None  # as the file itself records it
    flagged_in_corpus: int | None
    passed_over: int  # rows with no label that stand above a labelled one

    def check_labels(self) -> None:
        """Rows that are skipped for what they say leave a sample that is no longer random."""
        if all(example.toxic for example in self.examples):
            raise UmbrageError(
                "Every label in the sample says toxic. A row with no label does not count as clean: label "
                "the clean rows 0."
            )
        if self.passed_over > _MOST_PASSED_OVER * (self.passed_over + len(self.examples)):
            raise UmbrageError(
                f"The sample has {counted(self.passed_over, 'row')} with no label among the labelled ones. "
                "Label every row from the top, the clean ones with 0. You may stop anywhere."
            )


def draw_sample(sources: Sequence[Source], size: int, *, by_verdict: bool, seed: int, judge: Judge) -> Draw:
    random = Random(seed)
    flagged, passed = Reservoir[str](size, random), Reservoir[str](size, random)
    for source in sources:
        with source.open() as table:
            for text, verdict in _texts(table, judge, needs_verdicts=by_verdict):
                (flagged if by_verdict and verdict else passed).offer(text)
    rows = flagged.offered + passed.offered
    if not rows:
        raise UmbrageError("There is no row with a text to draw from.")
    size = min(size, rows)
    # By square roots, which favours the rarer verdict and still leaves most labels for the commoner.
    share = sqrt(flagged.offered) / (sqrt(flagged.offered) + sqrt(passed.offered))
    of_flagged = min(max(round(share * size), size - len(passed.kept)), len(flagged.kept))
    texts = random.sample(flagged.kept, of_flagged) + random.sample(passed.kept, size - of_flagged)
    random.shuffle(texts)
    return Draw(texts, rows, flagged.offered if by_verdict else None)


def _texts(table: Table, judge: Judge, *, needs_verdicts: bool) -> Iterator[tuple[str, bool]]:
    is_judged = needs_verdicts or has_verdicts(table)
    for row in judged_rows(table, judge) if is_judged and table.columns else table:
        text = text_or_nothing(table, row)
        analysis = read_verdict(row, judge.threshold) if is_judged else None
        if 0 < len(text) <= MAX_CHARACTERS and (analysis or not is_judged):
            yield text, bool(analysis and is_flagged(analysis, judge.threshold))


def write_sample(draw: Draw, path: Path) -> None:
    """With no column that could hint at the model's verdict."""
    design: Row = {SAMPLING_COLUMN: "random"}
    if draw.flagged is not None:
        design = {SAMPLING_COLUMN: "by-verdict", FLAGGED_COLUMN: draw.flagged}
    rows = [{"text": text, "label": None, **design} for text in draw.texts]
    table = table_of(rows, ReadOptions(), byte_order_mark=True)  # without which Excel garbles a CSV file
    file_type = output_type(path, None)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Output(
            path=Path(folder) / "sample",
            table=table,
            survey=survey(table),
            results={},
            has_every_row=True,
            compression=file_type.compression,
        )
        load(FORMATS[file_type.format].writer)(rows, draft)
        draft.path.replace(path)


def read_sample(path: Path, columns: Sequence[str], label: str | None) -> LabelledSample:
    """`columns` hold the corpus's text, which a sample that was cut from the corpus shares."""
    try:
        with open_table(path, ReadOptions(column=columns)) as table:
            shared = set(map(simplified, columns)) <= set(map(simplified, table.columns))
        options = ReadOptions(column=columns if shared else None)
        labelled = read_labelled_file(path, options, label=label)
        with open_table(path, options) as table:
            design = _recorded_design(table)
            texts = (text for row in table if (text := text_or_nothing(table, row)))
            passed_over = sum(_count_before(example.text, texts) for example in labelled.examples)
    except UmbrageError as error:
        raise UmbrageError(
            f"In the labelled sample: {error} (Of the reading options, only --column and --label apply to "
            "the sample. A UTF-8 table with the columns text and label needs none.)"
        ) from error
    return LabelledSample(labelled.examples, labelled.notes, *design, passed_over)


def _count_before(wanted: str, texts: Iterator[str]) -> int:
    return next(position for position, text in enumerate(texts) if text == wanted)


def _recorded_design(table: Table) -> tuple[Sampling | None, int | None]:
    cells = {simplified(name): cell_text(cell) for name, cell in table.sample[0].items()}
    designs: dict[str, Sampling] = {"random": "random", "byverdict": "by-verdict"}
    flagged = cells.get(simplified(FLAGGED_COLUMN), "").strip()
    sampling = designs.get(simplified(cells.get(simplified(SAMPLING_COLUMN), "")))
    return sampling, int(flagged) if flagged.isdecimal() else None
