"""`umbrage evaluate`"""

from pathlib import Path
from typing import Any

import click
from rich.console import Console

from umbrage import Detector
from umbrage.cli.options import column_option, detector_options, label_option, table_options
from umbrage.corpus import evaluation_examples
from umbrage.corpus.catalogue import catalogue, sets_for
from umbrage.corpus.example import Split
from umbrage.corpus.sources import locate
from umbrage.errors import UmbrageError
from umbrage.evaluation.bench import Bench
from umbrage.evaluation.labelled_file import read_labelled_file
from umbrage.evaluation.markdown import markdown_table
from umbrage.evaluation.scorecard import TITLES, Tables, scorecard
from umbrage.evaluation.verdicts import Line, by_language, with_detected_languages, with_verdicts
from umbrage.tables import ReadOptions
from umbrage.tables.values import json_text


@click.command()
@click.argument("sources", nargs=-1, metavar="[SET_OR_FILE]...")
@click.option("--scorecard", "whole_scorecard", is_flag=True, help="Give every figure of the model card.")
@detector_options
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder that holds the data sets.  [default: download them to a cache]",
)
@click.option(
    "--split",
    type=click.Choice(["test", "dev"]),
    default="test",
    show_default=True,
    help="Which rows of a data set to use. Choose settings on dev rows.",
)
@click.option("--accept-terms", is_flag=True, help="Download data sets that are not openly licensed.")
@column_option
@label_option
@click.option("--language-column", metavar="NAME", help="[default: found by its name, or else detected]")
@table_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of Markdown.")
def evaluate(
    sources: tuple[str, ...],
    whole_scorecard: bool,
    detection: dict[str, Any],
    data: Path | None,
    split: Split,
    accept_terms: bool,
    label: str | None,
    language_column: str | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Measure a model on data sets of the catalogue, such as olid, or on your own labelled files."""
    if bool(sources) == whole_scorecard:
        raise click.UsageError("Name data sets or labelled files, or else pass --scorecard.")
    detector = Detector(**detection)
    about: dict[str, Any] = {"model": detector.name, "threshold": detector.threshold}
    if whole_scorecard:
        folder = locate(sets_for("toxicity"), data, accept_terms=accept_terms)
        with Console(stderr=True).status("Loading") as status:
            bench = Bench(detector, detector.with_threshold(0), split, folder, status.update)
            tables = scorecard(bench)
        _print(about | {"split": split, "texts": bench.texts_read}, tables, as_json)
        return

    sets = [source for source in sources if not _is_file(source)]
    folder = locate([catalogue()[name] for name in sets], data, accept_terms=accept_terms)
    results: list[Line] = []
    for source in sources:
        if source in sets:
            lines = _set_lines(source, split, folder, detector)
        else:
            lines = _file_lines(Path(source), ReadOptions(**reading), label, language_column, detector)
        results += [{"source": source, **line} for line in lines]
    _print(about | ({"split": split} if sets else {}), {"results": results}, as_json)


def _is_file(source: str) -> bool:
    # A folder named after a set is most likely that set, seen from inside the data folder.
    if Path(source).exists() and not Path(source).is_dir():
        return True
    if source not in catalogue():
        raise UmbrageError(
            f"{source!r} is neither a file nor a data set. The sets are: {', '.join(catalogue())}."
        )
    return False


def _set_lines(name: str, split: Split, folder: Path, detector: Detector) -> list[Line]:
    examples = with_verdicts(evaluation_examples(name, split, folder))
    if not examples:
        raise UmbrageError(f"{name} has no {split} rows that are labelled toxic or not.")
    return by_language(examples, detector.score(each.text for each in examples), detector.threshold)


def _file_lines(
    path: Path, options: ReadOptions, label: str | None, language: str | None, detector: Detector
) -> list[Line]:
    file = read_labelled_file(path, options, label=label, language=language)
    for note in file.notes:
        click.echo(f"{click.format_filename(path)}: {note}", err=True)
    if any(example.language for example in file.examples):
        examples, scores = file.examples, detector.score(each.text for each in file.examples)
    else:
        examples, scores = with_detected_languages(file.examples, detector)
    return by_language(examples, scores, detector.threshold)


def _print(about: dict[str, Any], tables: Tables, as_json: bool) -> None:
    if as_json:
        click.echo(json_text(about | tables))
        return
    click.echo(markdown_table([about]))
    for key, lines in tables.items():
        heading = f"\n### {TITLES[key]}\n" if key in TITLES else ""
        click.echo(f"{heading}\n{markdown_table(lines)}")
