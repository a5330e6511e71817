"""Cleaning, the same in training and inference: a text as a reader takes it, with its offsets.

Every pattern here is anchored, bounded or possessive, and no step makes a text much longer, so that no text
costs far more than prose. Line breaks stay, because they end sentences.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal

from umbrage.detection.cleaning.addresses import HANDLE, LINK, mask_addresses
from umbrage.detection.cleaning.characters import to_plain_characters
from umbrage.detection.cleaning.disguises import undo_disguises
from umbrage.detection.cleaning.emoji import name_unknown_emoji, shorten_emoji_sequences
from umbrage.detection.cleaning.markdown import strip_markdown
from umbrage.detection.cleaning.rewriting import Rewritten, pattern
from umbrage.detection.cleaning.tags import strip_tags
from umbrage.detection.cleaning.vocabulary import Vocabulary

__all__ = ["HANDLE", "LINK", "Cleaning", "Vocabulary", "clean", "cleaner", "plain_words"]

Cleaning = Literal["umbrage", "xrbi-gac", "none"]

_HALF_A_PAIR = pattern(r"\p{Cs}")


def cleaner(cleaning: Cleaning, vocabulary: Vocabulary) -> Callable[[str], Rewritten]:
    if cleaning == "xrbi-gac":
        from umbrage.detection.cleaning.xrbi_gac import clean_as_xrbi_gac  # its patterns take time to compile

        return clean_as_xrbi_gac
    return _encodable if cleaning == "none" else partial(clean, vocabulary=vocabulary)


def clean(text: str, vocabulary: Vocabulary) -> Rewritten:
    cleaned = plain_words(text, vocabulary)
    name_unknown_emoji(cleaned, vocabulary)
    return cleaned


def plain_words(text: str, vocabulary: Vocabulary) -> Rewritten:
    """All of the cleaning but the names of emoji, which only the network needs."""
    cleaned = Rewritten(text)
    strip_tags(cleaned)
    shorten_emoji_sequences(cleaned)  # while the joiners are still there
    to_plain_characters(cleaned)
    strip_markdown(cleaned, vocabulary)
    mask_addresses(cleaned, vocabulary)
    undo_disguises(cleaned, vocabulary)
    return cleaned


def _encodable(text: str) -> Rewritten:
    cleaned = Rewritten(text)
    cleaned.replace(_HALF_A_PAIR, " ")
    return cleaned
