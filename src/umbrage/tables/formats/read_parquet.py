"""Parquet, a few rows at a time however large its row groups are."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from umbrage.errors import UmbrageError
from umbrage.tables.columns import unique_names
from umbrage.tables.exports import as_export
from umbrage.tables.exports.layouts import LAYOUTS
from umbrage.tables.table import MAX_NESTING, ReadOptions, Row, Table

_BATCH_ROWS = 128
_BATCH_BYTES = 2_000_000
_READ_BUFFER_BYTES = 65_536


@contextmanager
def read_parquet(stream: IO[bytes], options: ReadOptions) -> Iterator[Table]:
    with _explained():
        file = pq.ParquetFile(stream, buffer_size=_READ_BUFFER_BYTES, pre_buffer=False)
        columns = unique_names(file.schema_arrow.names)
    _check_nesting(file.schema_arrow)
    labels = dict(zip(columns, file.schema_arrow.names, strict=True))
    table = Table(
        columns=columns, rows=_rows(file, columns), options=options, labels=labels, parquet_file=file
    )
    # Only conversations are taken apart. Any other table is copied as it is, with its types.
    yield as_export(table, [layout for layout in LAYOUTS if layout.messages])


def _check_nesting(schema: pa.Schema) -> None:
    level = schema.types
    for _ in range(MAX_NESTING):
        level = [kind.field(index).type for kind in level for index in range(kind.num_fields)]
    if level:
        raise UmbrageError(f"A column is too deeply nested: the limit is {MAX_NESTING} levels.")


def record_batches(file: pq.ParquetFile) -> Iterator[pa.RecordBatch]:
    with _explained():
        for index in range(file.num_row_groups):
            group = file.metadata.row_group(index)
            rows = min(_BATCH_ROWS, 1 + _BATCH_BYTES * group.num_rows // (1 + group.total_byte_size))
            yield from file.iter_batches(rows, row_groups=[index], use_threads=False)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise UmbrageError(
            f"The input is not Parquet, or is damaged: {str(error).splitlines()[0]}"
        ) from error


def _rows(file: pq.ParquetFile, columns: list[str]) -> Iterator[Row]:
    for batch in record_batches(file):
        for cells in zip(*map(_python_values, batch.columns), strict=True):
            yield dict(zip(columns, cells, strict=True))


def _python_values(array: pa.Array) -> list[Any]:
    """Times that Python cannot hold, for their nanoseconds or their year, come as text."""
    try:
        return _cast(array, times_as_text=False).to_pylist()
    except UnicodeDecodeError:
        return array.cast(pa.large_binary()).to_pylist()
    except (ValueError, OverflowError):
        return _cast(array, times_as_text=True).to_pylist()


def _cast(array: pa.Array, *, times_as_text: bool) -> pa.Array:
    def convert(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_struct(kind):
            return pa.struct([field.with_type(convert(field.type)) for field in kind])
        if pa.types.is_map(kind):
            return pa.map_(convert(kind.key_type), convert(kind.item_type))
        if pa.types.is_list(kind) or pa.types.is_large_list(kind):
            return pa.large_list(convert(kind.value_type))
        if pa.types.is_temporal(kind) and times_as_text:
            return pa.string()
        # Given nanoseconds, pyarrow returns pandas' types or Python's, by whether pandas is installed.
        if pa.types.is_timestamp(kind) and kind.unit == "ns":
            return pa.timestamp("us", kind.tz)
        return {pa.duration("ns"): pa.duration("us"), pa.time64("ns"): pa.time64("us")}.get(kind, kind)

    if not (pa.types.is_temporal(array.type) or pa.types.is_nested(array.type)):
        return array
    return array.cast(convert(array.type))
