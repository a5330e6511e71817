from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from umbrage.detection.tokenizer import windows


@settings(derandomize=True, max_examples=500)
@given(st.integers(1, 5000), st.integers(40, 300), st.integers(0, 32))
def test_windows_cover_every_token_and_overlap(length, size, overlap):
    places = windows(length, size, overlap)
    assert (places[0].start, places[-1].stop) == (0, length)
    assert all(0 < place.stop - place.start <= size for place in places)
    assert all(first.stop - second.start >= overlap for first, second in pairwise(places))
    assert len(places) <= length / (size - overlap) + 1


def test_no_tokens_need_no_window():
    assert windows(0, 254, 32) == []
