"""Train, dev and test rows for every set, whichever of them its makers published."""

from collections import Counter
from typing import cast

from umbrage.corpus.catalogue import DataSet
from umbrage.corpus.example import Split
from umbrage.corpus.labels import DraftExample
from umbrage.corpus.matching import hash_fraction

TEST_SHARE = 0.1
DEV_SHARE = 0.1
DEV_SHARE_BESIDE_A_PUBLISHED_TEST = 0.05
SMALLEST_DEV = 200
LARGEST_DEV = 1500


def assign_splits(rows: list[DraftExample], data_set: DataSet) -> list[Split]:
    """The split of each row of one language of a set. A published test row is always a test row."""
    if data_set.role == "kept-out":
        return ["test"] * len(rows)
    if data_set.role == "test-only" or not data_set.dev_rows:
        return [cast(Split, row.split) for row in rows]

    published = Counter(row.split for row in rows)
    places = [1.0 if row.split == "test" else hash_fraction(row.paired_with or row.text) for row in rows]
    # Text without labels can test nothing.
    test_share = 0 if published["test"] or data_set.task == "text" else TEST_SHARE
    if published["dev"] >= SMALLEST_DEV:
        dev_share = 0.0
    elif published["test"] and not published["first-half"]:
        dev_share = DEV_SHARE_BESIDE_A_PUBLISHED_TEST
    else:
        dev_share = DEV_SHARE
    dev_places = sorted(place for row, place in zip(rows, places, strict=True) if row.split == "dev")
    # Counted from the top, because the bottom of the range is where made-up test splits come from.
    lowest_dev_place = dev_places[-data_set.dev_rows] if len(dev_places) > LARGEST_DEV else 0

    def split_of(row: DraftExample, place: float) -> Split:
        if row.split == "test":
            return "test"
        if row.split == "dev":
            return "dev" if place >= lowest_dev_place else "train"
        if place < test_share:
            return "test"
        return "dev" if place >= 1 - dev_share else "train"

    return list(map(split_of, rows, places))
