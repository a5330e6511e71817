"""Sets that are published a word a line: treebanks, and names marked with BIO tags."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from umbrage.corpus.catalogue import DataSet
from umbrage.corpus.example import Entities, Offsets
from umbrage.corpus.labels import DraftExample

_ENTITY_TYPES = {"per": "person", "nep": "person", "org": "organisation", "neo": "organisation"}
_CONLLU_ID, _CONLLU_FORM, _UNER_TAG, _CONLLU_HEAD = 0, 1, 2, 6


def add_tree(row: DraftExample) -> None:
    words: list[tuple[int, int]] = []
    heads = []
    # A line numbered 2.1 is an elided word, which is in neither the text nor the basic tree.
    lines = [line for line in row.cells["lines"] if "." not in line[_CONLLU_ID]]
    for place, line in enumerate(lines):
        first, _, last = line[_CONLLU_ID].partition("-")
        if not last:
            heads.append(int(line[_CONLLU_HEAD]) - 1)
        if int(first) > len(words):
            [token] = _located(row.text, [line[_CONLLU_FORM]], words[-1][1] if words else 0)
            parts = lines[place + 1 : place + 2 + int(last) - int(first)] if last else [line]
            words += _shared_out(token, [part[_CONLLU_FORM] for part in parts])
    row.facts |= {"words": tuple(words), "heads": tuple(heads)}


def add_parallel_tree(row: DraftExample) -> None:
    """For treebanks that translate one another, whose sentences must fall on the same side of a split."""
    add_tree(row)
    row.paired_with = row.cells["sent_id"]


def add_uner_names(row: DraftExample) -> None:
    words = _located(row.text, (line[_CONLLU_FORM] for line in row.cells["lines"]))
    row.facts["entities"] = entities_of(words, (line[_UNER_TAG] for line in row.cells["lines"]))


def add_tagged_names(row: DraftExample) -> None:
    # TweetNER7's placeholders become those of OLID, which it is trained beside.
    stand_ins = {"{{USERNAME}}": "@USER", "{{URL}}": "URL"}
    words = [
        stand_ins.get(word) or re.sub(r"^\{@\s*(\S.*?)\s*@\}$", r"\1", word) for word, _ in row.cells["lines"]
    ]
    _join_words(row, words, [tag for _, tag in row.cells["lines"]])


def mahaner_sentences(rows: list[DraftExample], _: DataSet) -> list[DraftExample]:
    """The file is a table with a row for each word."""
    sentences = []
    for _key, group in groupby(rows, lambda row: (row.split, row.cells["sentence_id"])):
        words = list(group)
        _join_words(words[0], [word.text for word in words], [word.cells["labels"] for word in words])
        sentences.append(words[0])
    return sentences


def entities_of(words: Offsets, tags: Iterable[str]) -> Entities:
    """The names that BIO tags mark. An I tag that continues no name of its type begins one."""
    entities: list[tuple[int, int, str]] = []
    open_type = ""
    for (start, end), tag in zip(words, tags, strict=True):
        name = tag[1:].removeprefix("-").lower()
        name = _ENTITY_TYPES.get(name, name)
        if name and name == open_type and tag.startswith("I"):
            entities[-1] = (entities[-1][0], end, name)
        elif name:
            entities.append((start, end, name))
        open_type = name
    return tuple(entities)


def _join_words(row: DraftExample, words: Sequence[str], tags: Sequence[str]) -> None:
    row.text = " ".join(words)
    row.facts["entities"] = entities_of(_located(row.text, words), tags)


def _located(text: str, words: Iterable[str], end: int = 0) -> Offsets:
    offsets = []
    for word in words:
        start = text.index(word, end)
        end = start + len(word)
        offsets.append((start, end))
    return tuple(offsets)


def _shared_out(token: tuple[int, int], words: Sequence[str]) -> Offsets:
    """A token's characters among its words, by their lengths: "zum" is "zu" and "m", for "zu dem".

    Each word gets a character, so words that outnumber the characters share the last one.
    """
    start, end = token
    offsets = []
    for later, word in zip(reversed(range(len(words))), words, strict=True):
        stop = max(start + 1, min(start + len(word), end - later)) if later else end
        offsets.append((start, stop))
        start = min(stop, end - 1)
    return tuple(offsets)
