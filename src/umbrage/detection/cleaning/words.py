"""What counts as a word, in any script."""

from umbrage.detection.cleaning.rewriting import pattern

# In scripts without spaces a character is the best unit that we have.
WORD_PART = r"[[\w@]--[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]]"
WORD = pattern(rf"{WORD_PART}+(?:\*+{WORD_PART}+)*|[\p{{L}}\p{{So}}]\p{{M}}*")
