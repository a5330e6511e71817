import datasets
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from umbrage import TextTooLongError

COLUMNS = {"text": ["You are an idiot", "Thank you"]}


@pytest.mark.parametrize(
    "table", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, datasets.Dataset.from_dict]
)
def test_a_whole_table_is_refused(detector, table):
    for method in (detector.score, detector.analyze_many, detector.mask_many):
        with pytest.raises(TypeError, match="Pass one column"):
            method(table(COLUMNS))


def test_a_bad_item_is_named_by_its_index(detector):
    with pytest.raises(TypeError, match="index 1 must be a str, not float"):
        detector.score(pd.Series(["Thank you", None], dtype="str"))
    with pytest.raises(TextTooLongError, match="index 2 has 11 characters"):
        detector.score(["a", "b", "c" * 11], limit=10)
    with pytest.raises(TypeError, match=r"^The text must be a str"):
        detector.analyze(None)
