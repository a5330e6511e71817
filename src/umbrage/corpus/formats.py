"""A published file's bytes as rows of named cells.

Nothing is guessed here, as it must be for users' files: the catalogue states each layout, and a checksum
pins each file.
"""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from umbrage.corpus.catalogue import DataFile

Cells = dict[str, Any]


def read_rows(content: bytes, file: DataFile) -> list[Cells]:
    match file.format:
        case "json":
            return json.loads(content)
        case "jsonl":
            return [json.loads(line) for line in content.splitlines()]
        case "parquet":
            import pyarrow.parquet

            return pyarrow.parquet.read_table(io.BytesIO(content)).to_pylist()
        case "xlsx":
            import openpyxl

            sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets[0]
            header, *rows = sheet.iter_rows(values_only=True)
            return [dict(zip(map(str, header), row, strict=False)) for row in rows]
        case "conllu":
            return [_conllu_sentence(lines) for lines in _blocks(content)]
        case "tagged-words":
            sentences = [[line.rsplit(maxsplit=1) for line in lines] for lines in _blocks(content)]
            return [{"text": " ".join(word for word, _ in lines), "lines": lines} for lines in sentences]
        case _:
            return list(_named_rows(_split_rows(content.decode("utf-8-sig"), file), file))


def _blocks(content: bytes) -> Iterator[list[str]]:
    lines = (line.removesuffix("\r") for line in content.decode("utf-8-sig").split("\n"))
    return (list(block) for filled, block in groupby(lines, bool) if filled)


def _conllu_sentence(lines: list[str]) -> Cells:
    """A cell for each comment such as "# text = ...", and under "lines" the columns of each word."""
    comments = (line.removeprefix("#").partition("=") for line in lines if line.startswith("#"))
    words = [line.split("\t") for line in lines if not line.startswith("#")]
    return {name.strip(): value.strip() for name, _, value in comments} | {"lines": words}


def _split_rows(text: str, file: DataFile) -> Iterable[list[str]]:
    # Only LF ends a row: some files have a bare CR inside an unquoted text.
    lines = [line.removesuffix("\r").replace("\r", " ") for line in text.removesuffix("\n").split("\n")]
    if file.format == "lines":
        return ([line] for line in lines)
    if file.format == "unquoted-tsv":
        return (line.split("\t") for line in lines)
    if file.format == "csv" and "\r\n" in text:
        # Published offsets count the CR of a line break inside quotes.
        return csv.reader(io.StringIO(text, newline=""))
    return csv.reader((line + "\n" for line in lines), delimiter=_separator(file))


def _separator(file: DataFile) -> str:
    return {"csv": ",", "semicolon-csv": ";"}.get(file.format, "\t")


def _named_rows(rows: Iterable[list[str]], file: DataFile) -> Iterator[Cells]:
    rows = iter(rows)
    header = next(rows) if file.header else ()
    columns = file.columns or header
    for row in rows:
        if len(row) > len(columns):
            row = _rejoin_text(row, columns, file)
        yield dict(zip(columns, row, strict=False))


def _rejoin_text(row: list[str], columns: Sequence[str], file: DataFile) -> list[str]:
    """Surplus cells are padding, or pieces of a text that holds the separator."""
    while len(row) > len(columns) and not row[-1]:
        row.pop()
    start = columns.index(file.text)
    end = start + len(row) - len(columns) + 1
    return [*row[:start], _separator(file).join(row[start:end]), *row[end:]]
