"""Links and handles, masked so that a verdict does not depend on who is answered or what is linked."""

from collections.abc import Iterator

from umbrage.detection.cleaning.disguises import DIGITS_AS_LETTERS
from umbrage.detection.cleaning.rewriting import Change, Rewritten, pattern
from umbrage.detection.cleaning.vocabulary import Vocabulary

HANDLE = "@user"
LINK = "url"

_ADDRESS = r"(?:https?://|(?<![A-Za-z])www\.(?=[a-z0-9]))"
_LINK = pattern(rf"<{_ADDRESS}[[!-~]--[<>|]]++>|{_ADDRESS}[!-~]+|\mURL\M")
# As Discord and Slack store a mention.
_NUMBERED_HANDLE = pattern(r"<@[!&]?[A-Z]?\d[A-Z0-9]*+>")
_HANDLE = pattern(r"@(?<![\p{Cased}\d]@)[A-Za-z0-9_]{2,}+(?:[.@\-][A-Za-z0-9_]++)*+(*SKIP)(?![$@*])")
_BEFORE_ADDRESSEE = pattern(r"[\s.,:\"']*+(?:RT\s++)?")
_LETTER = pattern(r"\p{L}")
# With a server's name or a number at its end, it is an account wherever it stands.
_ACCOUNT = pattern(r"(?i)@user|@[^@]++@.++|.*\d")
_LONGEST_NAME = 32
# How much likelier "rse" may be than "arse", as a cost, for "@rse" still to be read as the word.
_DOUBT = 1.0
_MOST_PIECES = 3


def mask_addresses(cleaned: Rewritten, vocabulary: Vocabulary) -> None:
    text = cleaned.text
    if "://" in text or "www." in text or "URL" in text:
        cleaned.replace(_LINK, LINK)
    if "@" in text:
        cleaned.replace(_NUMBERED_HANDLE, HANDLE)
        cleaned.change(_handles(cleaned.text, vocabulary))


def _handles(text: str, vocabulary: Vocabulary) -> Iterator[Change]:
    """A reply starts with names that its writer did not choose, so those go. Any other may be an insult."""
    says_more = _LETTER.search(_HANDLE.sub("", text))
    addressees_end = 0
    for match in _HANDLE.finditer(text):
        handle, (start, end) = match[0], match.span()
        if says_more and _BEFORE_ADDRESSEE.fullmatch(text, addressees_end, start):
            addressees_end = end
        elif addressees_end < start:
            says_more = None  # no later handle is an addressee
        name = handle[1:].partition("@")[0]
        if letter := _a_for_at(handle, vocabulary):
            yield start, start + 1, letter
        elif len(name) <= _LONGEST_NAME and (end == addressees_end or _ACCOUNT.fullmatch(handle)):
            yield start, end, HANDLE
        else:
            yield start, start + 1, f"{HANDLE} "


def _a_for_at(handle: str, vocabulary: Vocabulary) -> str | None:
    """What to put for an "@" that may be an "a": the letter in "@sshole", and both readings in "@rse"."""
    word = handle.lower().translate(DIGITS_AS_LETTERS)
    is_plain = word.isalpha() and handle[-1].isalpha() and (handle.islower() or handle.isupper())
    if not is_plain or handle.lower() == HANDLE:
        return None
    with_a, without = vocabulary.piece_costs(word), vocabulary.piece_costs(word[1:])
    if len(with_a) > _MOST_PIECES or sum(with_a) >= sum(without) + _DOUBT:
        return None
    letter = "A" if handle.isupper() else "a"
    return letter if len(with_a) < len(without) else f"{HANDLE} {letter}"
