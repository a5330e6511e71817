"""Column names: making them usable, matching what a user types, and finding the one with the text."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import mean
from typing import Any

import regex

from umbrage.errors import UmbrageError
from umbrage.tables.values import is_blank, is_wording

RESULT_PREFIX = "umbrage_"

_PLAIN_TEXT_NAMES = "text texts texte texto testo tekst текст metin teks 文本 テキスト 텍스트 النص متن"
_OTHER_TEXT_NAMES = """
    comment comments commenttext commentbody message messages messagetext msg body content tweet tweets
    tweettext fulltext post posttext selftext review reviewtext sentence utterance textoriginal
    kommentar nachricht inhalt commentaire contenu comentario comentário mensaje mensagem contenido
    conteúdo commento messaggio bericht komentarz wiadomość treść komentar komentář yorum mesaj
    комментарий сообщение коментар تعليق टिप्पणी 评论 評論 内容 內容 コメント 本文 댓글 내용
"""
PLAIN_TEXT_NAMES = frozenset(_PLAIN_TEXT_NAMES.split())
TEXT_NAMES = PLAIN_TEXT_NAMES | frozenset(_OTHER_TEXT_NAMES.split())

# In scripts without spaces, about two letters make a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}]{{2}}|(?<!\S)\p{{L}}")
_PROSE_WORDS = 2.5  # more than people's names have


def simplified(name: str) -> str:
    """`Comment Text`, `comment_text` and `commentText` are one name."""
    return regex.sub(r"[\s_\-]+", "", unicodedata.normalize("NFKC", name).casefold())


def names_the_text(cell: Any, wanted: str | None) -> bool:
    """Whether a cell could be the heading of the text column, which marks its row as a header."""
    if not isinstance(cell, str) or len(cell) > max(100, len(wanted or "")):
        return False
    name = simplified(cell)
    return (
        name in TEXT_NAMES
        or cell.startswith(RESULT_PREFIX)
        or (bool(wanted) and name == simplified(wanted or ""))
    )


def unique_names(labels: Iterable[str]) -> list[str]:
    """A blank third heading becomes `column_3`, and a second `text` becomes `text_2`."""
    trimmed = [label.strip() for label in labels]
    own = set(trimmed)
    names: dict[str, None] = {}
    for position, label in enumerate(trimmed, 1):
        name = stem = label or f"column_{position}"
        copy = 1
        while name in names or (name != label and name in own):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)


def listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:80]) for name in names[:50]) + (", ..." if len(names) > 50 else "")


def find_column(wanted: str, names: Sequence[str], kind: str = "column") -> str:
    if wanted in names:
        return wanted
    matches = [name for name in names if simplified(name) == simplified(wanted)]
    if len(matches) != 1:
        raise UmbrageError(f"There is no {kind} named {wanted!r}. The {kind}s are: {listed(names)}.")
    return matches[0]


def find_text_column(
    columns: Sequence[str], sample: Sequence[Mapping[str, Any]], wanted: str | None
) -> tuple[str, ...]:
    """By the user's word, then by name, then by content. Where two would do, the user must choose."""
    cells: dict[tuple[str, ...], list[Any]] = {(name,): [] for name in columns}
    for row in sample:
        for path, value in _leaves(row):
            cells.setdefault(path, []).append(value)
    if not cells:
        return (wanted or "text",)  # an empty file
    if wanted is not None:
        paths = {".".join(path): path for path in cells}
        return paths[find_column(wanted, list(paths))]

    own = [path for path in cells if not path[0].startswith(RESULT_PREFIX)]
    # A column of numbers called `comments` is a count.
    named = [path for path in own if simplified(path[-1]) in TEXT_NAMES and _may_be_text(cells[path])]
    named = [path for path in named if len(path) == 1] or named
    plain = [path for path in named if simplified(path[-1]) in PLAIN_TEXT_NAMES]
    candidates = plain or named or [path for path in own if _is_prose(cells[path])] or own
    twins = [path for path in own if len(candidates) == 1 and path == (f"{candidates[0][0]}_2",)]
    if len(candidates) == 1 and not twins:
        return candidates[0]
    names = [".".join(path) for path in own]
    raise UmbrageError(f"Say which column holds the text with --column. The columns are: {listed(names)}.")


def _leaves(row: Mapping[str, Any], parents: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in row.items():
        yield (*parents, key), value
        if isinstance(value, dict):
            yield from _leaves(value, (*parents, key))


def _may_be_text(values: Sequence[Any]) -> bool:
    filled = [value for value in values if not is_blank(value)]
    return not filled or any(is_wording(value) or isinstance(value, bytes) for value in filled)


def _is_prose(values: Sequence[Any]) -> bool:
    words = [len(_WORD.findall(value[:200])) for value in values if is_wording(value)]
    return bool(words) and mean(words) > _PROSE_WORDS
