"""A report as one HTML file, with no script and nothing to fetch."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from umbrage.detection.display import TARGET_WORDS
from umbrage.report import charts
from umbrage.report.building import Report
from umbrage.report.figures import Figures
from umbrage.report.tally import CATEGORY_THRESHOLD
from umbrage.stats.intervals import percent
from umbrage.tables.values import encodable, json_text

CHARTED_GROUPS = 12
CHARTED_GROUP_ROWS = 10  # a smaller group's interval would dwarf every bar

_WORDING = {
    "identity_attack": "Identity attack",
    "sexual_explicit": "Sexually explicit",
    **{name: words.capitalize() for name, words in TARGET_WORDS.items()},
}


def render(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("umbrage.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=percent,
        count="{:,.0f}".format,
        wording=lambda name: _WORDING.get(name, name.capitalize()),
        charted=_charted,
    )
    page = environment.get_template("page.html").render(
        report.numbers,
        examples=report.examples,
        charts=charts,
        category_threshold=CATEGORY_THRESHOLD,
        charted_groups=CHARTED_GROUPS,
        json=b64encode(json_text(report.numbers).encode()).decode(),
    )
    return encodable(page)


def _charted(groups: list[Figures]) -> list[Figures]:
    large = [group for group in groups if group["rows"] >= CHARTED_GROUP_ROWS] or groups
    return sorted(large[:CHARTED_GROUPS], key=lambda group: -group["share"])
