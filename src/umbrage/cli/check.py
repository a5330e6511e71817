"""`umbrage check`: verdicts on a few texts, for a person or a program."""

import io
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import click

from umbrage import Analysis, Detector, Span, TextTooLongError
from umbrage.cli.options import detector_options, encoding_option
from umbrage.cli.terminal import printable
from umbrage.detection.display import TARGET_WORDS, Piece, marked_pieces


@click.command()
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, with every field.")
@click.option("--mask", is_flag=True, help="Print each text with its toxic words starred.")
@encoding_option
@detector_options
def check(
    texts: tuple[str, ...],
    as_json: bool,
    mask: bool,
    encoding: str,
    detection: dict[str, Any],
) -> None:
    """Judge each TEXT, or each line of standard input.

    Toxic words are shown in red, and whoever is attacked is underlined. Put -- before a text that starts
    with a dash.
    """
    if not texts and sys.stdin.isatty():
        raise click.UsageError('Give a text, as in: umbrage check "You are an idiot"')
    detector = Detector(**detection)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    refused = False
    # One at a time, so that a line that is piped in is answered before the next one comes.
    for number, text in enumerate(_standard_input(encoding) if texts in ((), ("-",)) else texts, 1):
        try:
            analysis = detector.analyze(text)
        except TextTooLongError as error:
            refused = True
            click.echo(f"Error in text {number}: {error}", err=True)
            if as_json:
                _echo_json({"error": str(error)})
            continue
        masked = {"masked": detector.mask_many([text], [analysis])[0]} if mask else {}
        if as_json:
            _echo_json({"text": text, **masked, **analysis.to_dict()})
        else:
            click.echo(printable(masked["masked"]) if mask else describe(text, analysis))
    sys.exit(int(refused))


def _echo_json(fields: dict[str, Any]) -> None:
    from umbrage.tables.values import json_text  # the package is slow to import

    click.echo(json_text(fields).encode())


def _standard_input(encoding: str) -> Iterator[str]:
    from umbrage.tables.formats.read_lines import decoded, filled_lines  # as above

    with decoded(sys.stdin.buffer, encoding) as stream:
        yield from (line for _, line in filled_lines(stream))


def describe(text: str, analysis: Analysis) -> str:
    verdict = (
        click.style("toxic", fg="red", bold=True) if analysis.toxic else click.style("ok   ", fg="green")
    )
    lines = [f"{verdict} {analysis.score:.2f}  {''.join(map(_styled, marked_pieces(text, analysis)))}"]
    if analysis.toxic or "self_harm" in analysis.kinds:
        lines += [
            f"{'':12}{click.style(f'{name:10}', dim=True)}{detail}" for name, detail in _details(analysis)
        ]
    return "\n".join(lines)


def _details(analysis: Analysis) -> Iterator[tuple[str, str]]:
    """Repeats in words what the colours show, for pipes and for readers who cannot tell them apart."""
    if kinds := sorted(analysis.kinds, key=lambda name: -analysis.categories[name]):
        yield "kind", ", ".join(f"{name.replace('_', ' ')} {analysis.categories[name]:.2f}" for name in kinds)
    if analysis.groups:
        yield "groups", ", ".join(analysis.groups)
    if analysis.spans:
        yield "words", _quoted(analysis.spans)
    if analysis.targeted:
        yield (
            "aimed at",
            TARGET_WORDS[analysis.target_type]
            + (f": {_quoted(analysis.targets)}" if analysis.targets else ""),
        )
    elif analysis.targeted is not None:
        yield "aimed at", "nobody"
    if analysis.toxic and analysis.intensity is not None:
        yield "intensity", f"{analysis.intensity:.2f}"


def _quoted(spans: Iterable[Span]) -> str:
    return ", ".join(dict.fromkeys(f'"{printable(span.text)}"' for span in spans))


def _styled(piece: Piece) -> str:
    if not piece.toxic and not piece.target:
        return printable(piece.text)
    colour = "red" if piece.toxic else "cyan"
    return click.style(printable(piece.text), fg=colour, bold=True, underline=piece.target)
