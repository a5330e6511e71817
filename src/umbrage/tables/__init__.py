"""Reading users' tables, and writing them back with results added.

    with open_table(path, ReadOptions(column="Comment")) as table:
        label = table.column("label")
        for row in table:                  # a dict, by column name
            table.text(row), row.get(label)

A file that could be read in several ways raises a `Question`, which lists them.
`umbrage.tables.scanning` scans rows and files; `umbrage.tables.results` reads a scanned row back.
"""

from umbrage.tables.opening import open_table, reopenable
from umbrage.tables.questions import Question
from umbrage.tables.table import ReadOptions, Row, RowError, Table

__all__ = ["Question", "ReadOptions", "Row", "RowError", "Table", "open_table", "reopenable"]
