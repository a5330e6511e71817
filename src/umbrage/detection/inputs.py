"""Refusing what is not a text, or not a series of texts, with an error that says what to pass instead."""

from collections.abc import Iterable, Iterator, Mapping

from umbrage.errors import TextTooLongError

MAX_CHARACTERS = 100_000


def check_text(text: str, limit: int = MAX_CHARACTERS, index: int | None = None) -> str:
    """The text itself, or the error that any of the detector's methods would raise for it."""
    if isinstance(text, str) and len(text) <= limit:
        return text
    subject = "The text" if index is None else f"The text at index {index}"
    if not isinstance(text, str):
        raise TypeError(f"{subject} must be a str, not {type(text).__name__}.")
    raise TextTooLongError(f"{subject} has {len(text):,} characters; the limit is {limit:,}.")


def check_texts(texts: Iterable[str], limit: int) -> Iterator[str]:
    if isinstance(texts, str):
        raise TypeError("Expected several texts, not one str. Put it in a list, or call analyze().")
    _refuse_table(texts, "texts")
    return (check_text(text, limit, index) for index, text in enumerate(texts))


def check_phrases(phrases: Iterable[str], name: str) -> tuple[str, ...]:
    """A word list in one fixed order, with no repeats or blank entries."""
    if isinstance(phrases, str):
        raise TypeError(f"{name} must be a list of words and phrases, not one str.")
    _refuse_table(phrases, "words and phrases")
    entries = list(phrases)
    for index, phrase in enumerate(entries):
        if not isinstance(phrase, str):
            raise TypeError(f"{name}[{index}] must be a str, not {type(phrase).__name__}.")
    return tuple(sorted({phrase.strip() for phrase in entries} - {""}))


def _refuse_table(items: object, wanted: str) -> None:
    """A loop over a data frame or a mapping gives its column names, which would be judged in silence."""
    kind = type(items)
    if isinstance(items, Mapping) or hasattr(kind, "columns") or hasattr(kind, "column_names"):
        raise TypeError(
            f'Expected {wanted}, not a whole {kind.__name__}. Pass one column, such as data["text"].'
        )
