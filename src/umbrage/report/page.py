"""A report as one HTML file, with no script and nothing to fetch."""

from base64 import b64encode
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from umbrage.detection.display import CATEGORY_WORDS, GROUP_WORDS, TARGET_WORDS, marked_pieces
from umbrage.report import charts
from umbrage.report.building import Report
from umbrage.report.figures import Figures
from umbrage.stats.intervals import percent
from umbrage.stats.prevalence import FEWEST_LABELS
from umbrage.tables.values import encodable, json_text

CHARTED_GROUPS = 12
CHARTED_GROUP_ROWS = 10  # a smaller group's interval would dwarf every bar
SHOWN_CHARACTERS = 600

_WORDS = CATEGORY_WORDS | GROUP_WORDS | TARGET_WORDS


def render(report: Report) -> str:
    page = _environment().get_template("page.html")
    json = b64encode(json_text(report.numbers).encode()).decode()
    return encodable(page.render(report.numbers, examples=report.examples, json=json))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("umbrage.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=percent,
        tick=lambda share: f"{round(100 * share, 8):g}%",
        count="{:,.0f}".format,
        words=_words,
        wording=lambda name: _words(name)[:1].upper() + _words(name)[1:],
        charted=_charted,
        highest=lambda counts: max(counts.values()),
    )
    environment.globals.update(
        scale=charts.scale,
        time_axis=charts.time_axis,
        pieces=partial(marked_pieces, most_characters=SHOWN_CHARACTERS),
        charted_groups=CHARTED_GROUPS,
        fewest_labels=FEWEST_LABELS,
    )
    return environment


def _words(name: str) -> str:
    return _WORDS.get(name, name)


def _charted(groups: list[Figures]) -> list[Figures]:
    large = [group for group in groups if group["rows"] >= CHARTED_GROUP_ROWS] or groups
    return sorted(large[:CHARTED_GROUPS], key=lambda group: -group["share"])
