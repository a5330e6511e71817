"""The Parquet writer. Parquet input is copied column for column, so that every type stays as it was."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from umbrage.detection.analysis import Span
from umbrage.tables.formats.output import Output, ScannedRow
from umbrage.tables.formats.read_parquet import record_batches
from umbrage.tables.survey import LongInteger
from umbrage.tables.table import Row
from umbrage.tables.values import cell_text, chunks, encodable, size_of

_BATCH_CHARACTERS = 1_000_000
_ROW_GROUP_BYTES = 4_000_000
# These programs trust their own copy of the schema in the footer, which would hide the new columns.
_SCHEMA_COPIES = (b"org.apache.spark.sql.parquet.row.metadata", b"parquet.avro.schema", b"avro.schema")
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
    ({list}, pa.list_(pa.string())),
]


def write_parquet(rows: Iterable[ScannedRow], output: Output) -> None:
    table, kinds = output.table, output.survey.kinds
    results = [pa.field(name, _arrow_type({kind})) for name, kind in output.results.items()]
    if table.parquet_file is None:
        schema = pa.schema([pa.field(encodable(name), _arrow_type(kinds[name])) for name in kinds] + results)
        arrays: Iterable[list[pa.Array]] = (
            _arrays(chunk, output.columns, schema)
            for chunk in chunks(rows, size_of, most_size=_BATCH_CHARACTERS)
        )
    else:
        source = table.parquet_file.schema_arrow
        own = [position for position, name in enumerate(table.columns) if name in kinds]
        metadata = {key: value for key, value in (source.metadata or {}).items() if key not in _SCHEMA_COPIES}
        schema = pa.schema([*map(source.field, own), *results], metadata)
        arrays = (
            [*map(batch.column, own), *_arrays(kept, output.results, results)]
            for batch, kept in _with_source_batches(rows, table.parquet_file)
        )

    batches = (pa.RecordBatch.from_arrays(each, schema=schema) for each in arrays)
    with output.open() as file, pq.ParquetWriter(file, schema) as writer:
        for group in chunks(batches, lambda batch: batch.nbytes, most_size=_ROW_GROUP_BYTES):
            writer.write_table(pa.Table.from_batches(group))


def _with_source_batches(
    rows: Iterable[ScannedRow], file: pq.ParquetFile
) -> Iterator[tuple[pa.RecordBatch, list[ScannedRow]]]:
    """Each batch of the input, cut down to the rows that were kept, with those rows."""
    rows = iter(rows)
    row, start = next(rows, None), 0
    for batch in record_batches(file):
        kept = []
        while row is not None and row.position < start + len(batch):
            kept.append(row)
            row = next(rows, None)
        if kept:
            yield (
                batch if len(kept) == len(batch) else batch.take([each.position - start for each in kept]),
                kept,
            )
        start += len(batch)


def _arrow_type(kinds: set[type]) -> pa.DataType:
    return next((arrow_type for held, arrow_type in _TYPES if kinds <= held), pa.string())


def _arrays(rows: Sequence[Row], columns: Iterable[str], fields: Iterable[pa.Field]) -> list[pa.Array]:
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
