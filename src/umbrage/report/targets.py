"""From the words that the model marks as a text's target to the names of who is attacked.

Nothing here lists words. Insults are what the model marks as toxic, pronouns and articles come from
published stop-word lists, and endings from published stemmers.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import dropwhile
from pathlib import Path
from typing import Literal

import inflection
import regex
import snowballstemmer
import stopwords
import stopwordsiso
from babel import Locale

from umbrage.detection.analysis import Analysis, Span
from umbrage.errors import UmbrageError
from umbrage.report.counter import Counted, SpillingCounter
from umbrage.report.names import LONGEST_NAME, folded
from umbrage.tables import ReadOptions, open_table
from umbrage.tables.values import cell_text, encodable

Role = Literal["name", "pronoun", "insult"]

_MOST_CONSIDERED = 5000
_WORD = regex.compile(r"[@#]?[\w\p{So}]+(?:[-'.*$&][\w]+)*")
_PUNCTUATION = regex.compile(r"'s$|[-'.@#]")
_HAN = regex.compile(r"\p{Han}+")
_POSSESSIVE = regex.compile(r"'s$")


def read_aliases(path: Path) -> dict[str, str]:
    """Each alias with its name. An empty name leaves the alias out."""
    aliases: dict[str, str] = {}
    try:
        with open_table(path, ReadOptions(column="alias")) as table:
            columns = table.column("alias"), table.column("name")
            for row in table:
                alias, name = (" ".join(encodable(cell_text(row.get(each))).split()) for each in columns)
                if alias and folded(aliases.setdefault(folded(alias), name)) != folded(name):
                    raise UmbrageError(f"{alias!r} stands for both {aliases[folded(alias)]!r} and {name!r}.")
    except UmbrageError as error:
        raise UmbrageError(f"In the aliases, a table with the columns alias and name: {error}") from error
    return aliases


class Targets:
    """Counts the texts that attack each target, however it is spelt."""

    def __init__(self, aliases: Mapping[str, str]) -> None:
        self.counter = SpillingCounter()
        self._aliases = {name: name for name in aliases.values() if name} | dict(aliases)
        # Kept by instance, since a stemmer cannot be shared between threads.
        self._stemmer = cache(_stemmer)
        self._aliases_in = cache(self._keyed_aliases)

    def add(self, analysis: Analysis) -> None:
        """A text that repeats its target is one attack."""
        found = {key: (spelling, role) for key, spelling, role in self._mentions(analysis)}
        for key, (spelling, role) in found.items():
            self.counter.add(key, spelling, role)

    def by_role(self) -> dict[Role, Counter[str]]:
        """Each target takes the role that it has in most texts, which evens out the model's slips."""
        merged: dict[str, Counted] = {}
        for target in self.counter.largest(_MOST_CONSIDERED):
            # One word can have several keys, such as one in each language.
            if (first := merged.setdefault(target.name, target)) is not target:
                first.marks.update(target.marks)
        roles: dict[Role, Counter[str]] = {"insult": Counter(), "pronoun": Counter(), "name": Counter()}
        for name, target in merged.items():
            roles[max(roles, key=target.marks.__getitem__)][name] = target.marks.total()
        return roles

    def _mentions(self, analysis: Analysis) -> Iterator[tuple[str, str, Role]]:
        language = folded(analysis.language or "en").partition("-")[0]
        # People's names are not stemmed: Julia is not Julio.
        stemmed_as = language if analysis.target_type == "group" else None
        aliases = self._aliases_in(stemmed_as)
        for span in analysis.targets:
            for words in _phrases(span.text):
                core = _without_articles(words, language)
                key = self._key(core, stemmed_as)
                name = aliases.get(self._key(words, stemmed_as), aliases.get(key))
                if name:
                    yield f"={folded(name)}", name, "name"
                elif name is None:
                    yield key, _POSSESSIVE.sub("", " ".join(core)), _role(core, span, analysis, language)

    def _key(self, words: Sequence[str], language: str | None) -> str:
        return "".join(map(self._stemmer(language), map(_bare, words)))

    def _keyed_aliases(self, language: str | None) -> dict[str, str]:
        return {
            self._key(words, language): name
            for alias, name in self._aliases.items()
            for words in _phrases(alias)
        }


def _phrases(text: str) -> list[list[str]]:
    """Its words; but each handle is a target of its own."""
    words = _WORD.findall(folded(encodable(text[:LONGEST_NAME])))
    handles = [[word] for word in words if word.startswith("@")]
    return [phrase for phrase in [*handles, [word for word in words if word[0] != "@"]] if phrase]


def _bare(word: str) -> str:
    return _PUNCTUATION.sub("", word)


def _without_articles(words: list[str], language: str) -> list[str]:
    """Of a phrase with nothing but stop words, the likeliest noun is kept, or else the first word."""
    # The longer English list has "old", "new" and "bill", which begin names.
    leading = _function_words(language) if language == "en" else _common_words(language)
    nouns = [word for word in words if _bare(word) not in _function_words(language)]
    return list(dropwhile(lambda word: _bare(word) in leading, words)) or nouns[-1:] or words[:1]


def _role(words: Sequence[str], span: Span, analysis: Analysis, language: str) -> Role:
    if words[0].startswith("@"):
        return "name"
    if len(words) == 1 and _is_pronoun(_bare(words[0]), analysis, language):
        return "pronoun"
    is_toxic = any(each.start < span.end and span.start < each.end for each in analysis.spans)
    return "insult" if is_toxic else "name"


def _is_pronoun(word: str, analysis: Analysis, language: str) -> bool:
    # Without spaces to go by, the model may mark a pronoun together with the particle beside it.
    if set(word if _HAN.fullmatch(word) else [word]) <= _function_words(language):
        return True
    # The longer lists add pronouns, but also nouns such as "men", which the model's verdict tells apart.
    # Only in English does the short list hold all the plural pronouns, which name a group too.
    names_a_group = analysis.target_type in ("group", "other") and len(word) > 2
    is_noun = names_a_group and (language == "en" or "identity_attack" in analysis.kinds)
    return word in _common_words(language) and not is_noun


@lru_cache(256)
def _function_words(language: str) -> frozenset[str]:
    return frozenset(_bare(folded(word)) for word in stopwords.safe_get_stopwords(language))


@lru_cache(256)
def _common_words(language: str) -> frozenset[str]:
    return frozenset(_bare(folded(word)) for word in stopwordsiso.stopwords(language))


def _stemmer(language: str | None) -> Callable[[str], str]:
    if language == "en":
        return lru_cache(4096)(inflection.singularize)  # unlike a stemmer, it knows "women"
    name = Locale("en").languages.get(language, "").lower()
    return (
        lru_cache(4096)(snowballstemmer.stemmer(name).stemWord)
        if name in snowballstemmer.algorithms()
        else str
    )
