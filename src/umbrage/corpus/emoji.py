"""Emoji that must not change a verdict, for training with them and for testing that they do not."""

from random import Random

_PEOPLE = "👩👨🧑"
_ROLES = "🌾🍳🎓🎤🎨🏫🏭💻💼🔧🔬🚀🚒🦯🦼🦽🍼🦰🦱🦳"
_COUNTRIES = """
    AF AL AR BD BR CA CN CO DE DZ EG ES ET FR GB GH GR ID IL IN IQ IR IT JM JP KE KR MA MX NG NL PH PK PL PS
    PT RO RS RU SA SE SO SY TH TR UA US VN ZA
"""


def _flag(country: str) -> str:
    return "".join(chr(ord("🇦") + ord(letter) - ord("A")) for letter in country)


FRIENDLY = [*"❤💕💖💗💙💚💜💛🥰😍😘😊🙂😀😁😄😇🤗😉☺✨🌸🌹🌞🎉🎁👍👏🙌💐🍀⭐😂🤣😅😎🥳🫶"]
# People, flags and faiths: what hate is often about, so that a model can take them for hate itself.
IDENTITY = [
    *"👩👨🧑👧👦👵👴👶🧕👳👲🧔👸🤴👰🤰🤱👮👷💃🕺🧏🙋🤷🤦💁🙇🧘🏃🚶👭👬👫👪💑♿🦽🦼🦯🦻🦾♀♂⚧🌈",
    *"✝☪✡🕉☸☦🔯🕎🛐📿🕌🕍⛪🛕🕋🙏🤲",
    *(f"{_PEOPLE[index % 3]}\u200d{role}" for index, role in enumerate(_ROLES * 2)),
    *(f"{person}\u200d{role}\ufe0f" for person in _PEOPLE for role in "⚕⚖✈"),
    *("🏳️‍🌈", "🏳️‍⚧️", "👨‍👩‍👧", "👩‍👩‍👦", "👨‍👨‍👧", "🤷‍♀️", "🤦‍♂️", "🙋‍♀️") * 2,
    *map(_flag, _COUNTRIES.split()),
]


def some_of(emoji: list[str], rng: Random) -> str:
    """One to three, as people add them: often the same one again."""
    chosen = rng.choices(emoji, k=rng.choice([1, 1, 1, 2, 3]))
    return chosen[0] * len(chosen) if rng.random() < 0.5 else "".join(chosen)
