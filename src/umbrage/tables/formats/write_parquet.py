"""The Parquet writer. Parquet input is copied column for column, so that every type stays as it was."""

import datetime
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from umbrage.detection.analysis import Span
from umbrage.tables.formats.read_parquet import record_batches
from umbrage.tables.results import RESULT_TYPES
from umbrage.tables.survey import LongInteger, Survey
from umbrage.tables.table import Row, Table
from umbrage.tables.values import cell_text, encodable, size_of

_BATCH_CHARACTERS = 1_000_000
_ROW_GROUP_BYTES = 4_000_000
_SPANS = pa.list_(
    pa.struct({"start": pa.int64(), "end": pa.int64(), "text": pa.string(), "score": pa.float64()})
)
# A column takes the first type that holds all its kinds of value, and is text if none does.
_TYPES: list[tuple[set[type], pa.DataType]] = [
    ({str}, pa.string()),
    ({bool}, pa.bool_()),
    ({int, LongInteger}, pa.int64()),
    ({int, float}, pa.float64()),
    ({datetime.date}, pa.date32()),
    ({datetime.datetime}, pa.timestamp("us")),
    ({datetime.time}, pa.time64("us")),
    ({datetime.timedelta}, pa.duration("us")),
    ({Span}, _SPANS),
]


def write_parquet(rows: Iterable[Row], path: Path, table: Table, survey: Survey) -> None:
    results = [pa.field(name, _arrow_type({kind})) for name, kind in RESULT_TYPES.items()]
    if table.parquet_file is None:
        own = [pa.field(encodable(name), _arrow_type(kinds)) for name, kinds in survey.kinds.items()]
        schema = pa.schema(own + results)
        batches = (_arrays(chunk, survey.columns, schema) for chunk in _chunks(rows))
    else:
        source = table.parquet_file.schema_arrow
        kept = [position for position, name in enumerate(table.columns) if name in survey.kinds]
        schema = pa.schema([*map(source.field, kept), *results], source.metadata)
        rows = iter(rows)
        batches = (
            [*map(batch.column, kept), *_arrays(list(islice(rows, len(batch))), RESULT_TYPES, results)]
            for batch in record_batches(table.parquet_file)
        )

    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        group: list[pa.RecordBatch] = []
        size = 0
        for arrays in batches:
            group.append(pa.RecordBatch.from_arrays(arrays, schema=schema))
            size += group[-1].nbytes
            if size > _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))


def _arrow_type(kinds: set[type]) -> pa.DataType:
    return next((arrow_type for held, arrow_type in _TYPES if kinds <= held), pa.string())


def _chunks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    chunk, size = [], 0
    for row in rows:
        chunk.append(row)
        size += size_of(row)
        if size > _BATCH_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _arrays(rows: list[Row], columns: Iterable[str], fields: Iterable[pa.Field]) -> list[pa.Array]:
    return [
        _array([row.get(name) for row in rows], field.type)
        for name, field in zip(columns, fields, strict=True)
    ]


def _array(values: list[Any], arrow_type: pa.DataType) -> pa.Array:
    if arrow_type == pa.string():
        values = [None if value is None else encodable(cell_text(value)) for value in values]
    elif arrow_type == pa.float64():
        values = [None if value is None else float(value) for value in values]
    elif arrow_type == _SPANS:
        values = [spans and [span | {"text": encodable(span["text"])} for span in spans] for spans in values]
    return pa.array(values, arrow_type)
