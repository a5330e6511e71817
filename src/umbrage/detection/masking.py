"""Starring a text's toxic words, and then more of it until what is left passes."""

import math
from collections.abc import Iterable, Sequence

import regex

from umbrage.detection.analysis import Analysis
from umbrage.detection.cleaning.ranges import Range, merged
from umbrage.detection.cleaning.rewriting import Rewritten
from umbrage.detection.cleaning.words import WORD
from umbrage.detection.decoding import Decoder
from umbrage.detection.reading import Reader, Reading

# Each round reads a text once more. After the rounds of words come those of sentences.
_WORD_ROUNDS = 4
_SENTENCE_ROUNDS = 3
_VISIBLE = regex.compile(r"\S")


class Masker:
    """Every round reads all the texts that are still toxic together, so that they share batches."""

    def __init__(self, reader: Reader, decoder: Decoder, threshold: float) -> None:
        self._reader, self._decoder, self._threshold = reader, decoder, threshold

    def mask(self, texts: Sequence[str], analyses: Sequence[Analysis]) -> list[str]:
        masked, still_toxic = self.mask_words(texts, analyses)
        for round_ in range(_SENTENCE_ROUNDS + 1):
            readings = self._reader.read([masked[index] for index in still_toxic], sentences_from=-math.inf)
            toxic = {i: each for i, each in zip(still_toxic, readings, strict=True) if self._is_toxic(each)}
            for index, reading in toxic.items():
                places = self._worst_sentences(reading) if round_ < _SENTENCE_ROUNDS else None
                masked[index] = _starred(reading.text, _words(reading, places))
            still_toxic = list(toxic)
        return masked

    def mask_words(self, texts: Sequence[str], analyses: Sequence[Analysis]) -> tuple[list[str], list[int]]:
        """The texts without their toxic words, and which of them do not pass even so."""
        masked = list(texts)
        toxic = {index: analysis for index, analysis in enumerate(analyses) if analysis.toxic}
        for _ in range(_WORD_ROUNDS):
            changed = []
            for index, analysis in toxic.items():
                starred = _starred(masked[index], [(span.start, span.end) for span in analysis.spans])
                if starred != masked[index]:
                    masked[index] = starred
                    changed.append(index)
            again = self._reader.read(
                [masked[index] for index in changed],
                details=True,
                sentences_from=self._decoder.sentences_from,
            )
            toxic.update(zip(changed, map(self._decoder.analysis, again), strict=True))
            toxic = {index: analysis for index, analysis in toxic.items() if analysis.toxic}
        return masked, list(toxic)

    def _is_toxic(self, reading: Reading) -> bool:
        return self._decoder.score(reading) >= self._threshold

    def _worst_sentences(self, reading: Reading) -> list[Range]:
        """Of those that still have words: every one that is toxic by itself, or else the nearest to it."""
        scores = {
            (sentence.start, sentence.end): span.score
            for sentence, span in zip(reading.sentences, self._decoder.sentences(reading), strict=True)
            if WORD.search(reading.tokens.cleaned.text, sentence.start, sentence.end)
        }
        least = min(self._threshold, max(scores.values(), default=0.0))
        return [place for place, score in scores.items() if score >= least]


def _words(reading: Reading, sentences: list[Range] | None) -> list[Range]:
    """Where the words of these sentences, or of all, lie in the caller's text. Markup is no word."""
    cleaned = reading.tokens.cleaned
    return [
        cleaned.original_range(*word.span())
        for start, end in ([(0, len(cleaned.text))] if sentences is None else sentences)
        for word in WORD.finditer(cleaned.text, start, end)
    ]


def _starred(text: str, places: Iterable[Range]) -> str:
    starred = Rewritten(text)
    starred.change((start, end, _VISIBLE.sub("*", text[start:end])) for start, end in merged(places))
    return starred.text
