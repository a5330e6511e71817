"""Trees from UDPipe, as in the MLOffense paper. Each of its model files knows one language."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import regex

from umbrage.detection.syntax.trees import ROOT, Tree
from umbrage.errors import UmbrageError
from umbrage.extras import needs_extra

# UDPipe takes a C string of UTF-8: it would stop at a NUL, and refuse half a surrogate pair.
_UNREADABLE = regex.compile(r"[\x00\p{Cs}]")


class UdpipeParser:
    def __init__(self, model_file: str | Path) -> None:
        with needs_extra("udpipe"):
            from ufal import udpipe
        self._udpipe, self._file = udpipe, model_file
        self._model = udpipe.Model.load(str(model_file))
        if self._model is None:
            raise UmbrageError(f"{model_file} is missing or is not a UDPipe 1 model (a .udpipe file).")
        if self._model.newTokenizer("ranges") is None:
            raise UmbrageError(f"The UDPipe model {model_file} has no tokenizer. Use one that has.")

    def parse(self, texts: Sequence[str]) -> list[Tree]:
        return [self._tree(text) for text in texts]

    def _tree(self, text: str) -> Tree:
        words: list[tuple[int, int]] = []
        heads: list[int] = []
        for sentence in self._sentences(text):
            # UDPipe counts each sentence's words from 1, and calls the root 0.
            heads += [len(words) + word.head - 1 if word.head else ROOT for word in list(sentence.words)[1:]]
            words += _places(sentence)
        return Tree(words, heads)

    def _sentences(self, text: str) -> Iterator[Any]:
        tokenizer = self._model.newTokenizer("ranges")  # one for each text, since it keeps state
        tokenizer.setText(_UNREADABLE.sub(" ", text))
        sentence, error = self._udpipe.Sentence(), self._udpipe.ProcessingError()
        while tokenizer.nextSentence(sentence, error):
            if not (self._model.tag(sentence, "", error) and self._model.parse(sentence, "", error)):
                break
            yield sentence
        if error.occurred():
            raise UmbrageError(f"UDPipe could not parse with {self._file}: {error.message}")


def _places(sentence: Any) -> list[tuple[int, int]]:
    """The words of a contraction, such as "de" and "el" in "del", share out its characters."""
    places = [(word.getTokenRangeStart(), word.getTokenRangeEnd()) for word in list(sentence.words)[1:]]
    for token in sentence.multiwordTokens:
        start, count = token.getTokenRangeStart(), token.idLast - token.idFirst + 1
        length = token.getTokenRangeEnd() - start
        places[token.idFirst - 1 : token.idLast] = [
            (start + length * part // count, start + length * (part + 1) // count) for part in range(count)
        ]
    return places
