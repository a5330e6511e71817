"""Column names: making them usable, and matching what a user types."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import regex

from umbrage.errors import UmbrageError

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


def simplified(name: str) -> str:
    """`Comment Text`, `comment_text` and `commentText` are one name."""
    return regex.sub(r"[\s_\-]+", "", unicodedata.normalize("NFKC", name).casefold())


def names_the_text(cell: Any, wanted: Sequence[str]) -> bool:
    """Whether a cell could be the heading of the text column, which marks its row as a header."""
    if not isinstance(cell, str) or len(cell) > max([100, *map(len, wanted)]):
        return False
    name = simplified(cell)
    return name in TEXT_NAMES or cell.startswith(RESULT_PREFIX) or name in map(simplified, wanted)


def is_scanned(columns: Iterable[str]) -> bool:
    return any(name.lower().startswith(RESULT_PREFIX) for name in columns)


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
