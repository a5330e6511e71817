"""Which spellings of a group or a target count as one."""

import unicodedata
from collections.abc import Iterable

import regex

from umbrage.detection.analysis import Span

LONGEST_NAME = 200

# These would top every list of targets, and say nothing of who is attacked.
_PRONOUNS = """
    you u ya your ur yours yourself you're youre y'all he him his she her they them their it we us i me my
    du dich dir dein deine ihr euch sie er ihn ihm tu toi te vous il ils elle elles lui eux tú tus usted
    ustedes vosotros él ella ellos ellas você voce vc vocês ele ela eles elas tuo tua voi lei loro jij je
    jullie hij zij ze ty wy sen seni sana senin siz onlar ты тебя тебе вы вас вам он его она её они их ти ви
    kamu kau lu dia mereka أنت انت انتم هو هي هم तू तुम आप वो ये 你 你们 他 她 他们 她们 お前 あなた 너 니가 당신
"""
_ARTICLES = "the a an this that these those el la los las le les lo gli un una une o os as der die das ein"
PRONOUNS, ARTICLES = frozenset(_PRONOUNS.split()), frozenset(_ARTICLES.split())
_HANDLES = regex.compile(r"@\S+(?: @\S+)+")


def folded(name: str) -> str:
    """One spelling for names that differ only in letter case, spacing, Unicode form or a full stop."""
    plain = " ".join(unicodedata.normalize("NFKC", name).lower().replace("’", "'").split())
    return plain.removesuffix(".") or plain


def target_names(spans: Iterable[Span]) -> set[str]:
    """A text that repeats its target is one attack, and a run of handles is an attack on each."""
    names: set[str] = set()
    for span in spans:
        name = folded(span.text[:LONGEST_NAME]).removeprefix("the ")
        names.update(name.replace(",", "").split() if _HANDLES.fullmatch(name) else [name])
    return names - ARTICLES - {""}
