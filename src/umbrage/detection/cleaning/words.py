"""What counts as a word, in any script."""

import unicodedata

from umbrage.detection.cleaning.rewriting import pattern

# In scripts without spaces a character is the best unit that we have.
WORD_PART = r"[[\w@]--[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]]"
WORD = pattern(rf"{WORD_PART}+(?:\*+{WORD_PART}+)*|[\p{{L}}\p{{So}}]\p{{M}}*")
# A word, or any other character that does more than keep words apart.
UNIT = pattern(rf"[{WORD_PART}--_]++|[^\s_,.^\p{{Pd}}]\p{{M}}*+|\.(?=\s)")


def folded(text: str) -> str:
    """One spelling for every letter case, Unicode form and apostrophe."""
    return unicodedata.normalize("NFC", text.replace("İ", "i").replace("’", "'").casefold())
