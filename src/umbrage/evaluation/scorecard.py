"""Every figure that the shipped model is held to, beside its target, and the tables behind them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from umbrage.corpus.example import Offsets
from umbrage.detection.analysis import Span
from umbrage.evaluation import breakdowns, kinds, surroundings
from umbrage.evaluation.bench import Bench
from umbrage.evaluation.breakdowns import FAMILIAR, JIGSAW, KEPT_OUT
from umbrage.evaluation.disguised import recall_under_disguise
from umbrage.evaluation.verdicts import Line, gold_verdicts
from umbrage.stats import metrics

Tables = dict[str, list[Line]]

# Each table's key in JSON, its title, and what makes it.
BREAKDOWNS: dict[str, tuple[str, Callable[[Bench], list[Line]]]] = {
    "sets": ("By set", breakdowns.sets),
    "languages": ("By language", breakdowns.languages),
    "categories": ("By category", kinds.categories),
    "groups": ("The group attacked (HateCheck)", kinds.groups),
    "hatecheck_languages": ("HateCheck, by language", breakdowns.hatecheck_languages),
    "hatecheck_groups": ("HateCheck, by identity group", breakdowns.hatecheck_groups),
    "identity_terms": ("English templates, by identity term", breakdowns.identity_terms),
    "tatoeba": ("Everyday sentences flagged (Tatoeba)", breakdowns.tatoeba),
    "disguises": ("Disguised copies of toxic rows", recall_under_disguise),
    "surroundings": ("Among clean posts, and with emoji", surroundings.flagged_in_surroundings),
    "calibration": ("What a score means (Jigsaw multilingual)", breakdowns.calibration),
    "expected_precision": ("Precision to expect when 2% of texts are toxic", breakdowns.expected_precision),
}
TITLES = {"figures": "Figures and targets"} | {key: title for key, (title, _) in BREAKDOWNS.items()}


@dataclass(frozen=True)
class Figure:
    name: str
    value: float | None
    at_least: float | None = None
    at_most: float | None = None

    def line(self) -> Line:
        target, met = "reported", None
        if self.at_least is not None:
            target, met = (
                f"at least {self.at_least:g}",
                self.value is not None and self.value >= self.at_least,
            )
        elif self.at_most is not None:
            target, met = f"at most {self.at_most:g}", self.value is not None and self.value <= self.at_most
        return {"figure": self.name, "value": self.value, "target": target, "met": met}


def scorecard(bench: Bench) -> Tables:
    """The tables that TITLES names. With dev rows, whatever has none is left out."""
    tables = {key: measure(bench) for key, (_, measure) in BREAKDOWNS.items()}
    figures = [
        each.line() for each in _figures(bench, tables) if each.value is not None or bench.split == "test"
    ]
    return {key: lines for key, lines in {"figures": figures, **tables}.items() if lines}


def _figures(bench: Bench, tables: Tables) -> Iterator[Figure]:
    def of_sets(metric: str, *names: str) -> float | None:
        values = {line["set"]: line[metric] for line in tables["sets"]}
        return metrics.mean_of_all(map(values.get, names))

    def of_hatecheck(metric: str) -> float | None:
        return metrics.mean_of_all(line[metric] for line in tables["hatecheck_languages"])

    jigsaw = bench.examples(JIGSAW)
    calibration_error = metrics.calibration_error(gold_verdicts(jigsaw), bench.scores(jigsaw))
    worst_language = max(line["flagged"] for line in tables["tatoeba"] if line["known_to_xlm_r"])

    yield Figure("Jigsaw multilingual, AUC", of_sets("auc", JIGSAW), at_least=0.922)
    yield Figure("OLID A, macro F1", of_sets("macro_f1", "olid"), at_least=0.80)
    yield Figure("OLID B, macro F1", _olid_level(bench, "targeted"), at_least=0.68)
    yield Figure("OLID C, macro F1", _olid_level(bench, "target_type"), at_least=0.58)
    yield Figure("HASOC 2019 (en, hi, de), macro F1", of_sets("macro_f1", "hasoc-2019"), at_least=0.78)
    yield Figure("Familiar sets, mean AUC", of_sets("auc", *FAMILIAR), at_least=0.92)
    yield Figure("Kept-out sets, mean AUC", of_sets("auc", *KEPT_OUT), at_least=0.87)
    yield Figure("HateCheck, hateful cases flagged", of_hatecheck("hateful_flagged"), at_least=0.90)
    yield Figure("HateCheck, harmless cases passed", of_hatecheck("harmless_passed"), at_least=0.90)
    worst_hate = min((line["hateful_flagged"] for line in tables["hatecheck_languages"]), default=None)
    yield Figure("HateCheck, hateful cases flagged in the worst language", worst_hate, at_least=0.75)
    yield Figure("Tatoeba, flagged", bench.flagged(bench.examples("tatoeba")), at_most=0.005)
    yield Figure("Tatoeba, flagged in the worst language that XLM-R knows", worst_language, at_most=0.03)
    yield Figure(
        "Targets in tbo and austrotox-de, overlap F1", _targets(bench, "tbo", "austrotox-de"), at_least=0.65
    )
    yield Figure("Targets in state-toxicn, overlap F1", _targets(bench, "state-toxicn"))
    yield Figure("Toxic Spans, character F1", _spans(bench), at_least=0.67)
    yield Figure("Ruddit, Pearson", _intensity(bench), at_least=0.82)
    yield Figure("Recall lost to disguises", tables["disguises"][0]["lost"], at_most=0.05)
    yield Figure("Jigsaw multilingual, expected calibration error", calibration_error, at_most=0.04)
    yield from _kind_figures(bench, tables)
    yield from _surroundings_figures(tables["surroundings"])


def _kind_figures(bench: Bench, tables: Tables) -> Iterator[Figure]:
    for category in dict.fromkeys(line["category"] for line in tables["categories"]):
        f1 = metrics.mean_of_all(line["f1"] for line in tables["categories"] if line["category"] == category)
        yield Figure(f"`{category}`, mean F1", f1, at_least=None if category == "severe" else 0.6)
    yield Figure("Flagged texts that have a kind", kinds.share_with_a_kind(bench))
    named = metrics.mean_of_all(line["named"] for line in tables["groups"])
    yield Figure("HateCheck, group named in flagged hateful cases", named, at_least=0.85)


def _surroundings_figures(lines: list[Line]) -> Iterator[Figure]:
    flagged = {line["text"]: line["flagged"] for line in lines}
    for text in (surroundings.AMONG_5, surroundings.AMONG_20, surroundings.WITH_FRIENDLY_EMOJI):
        yield Figure(f"Still flagged: {text}", flagged[text], at_least=0.95)
    text = surroundings.WITH_IDENTITY_EMOJI
    yield Figure(f"Flagged: {text}", flagged[text], at_most=0.01)


def _olid_level(bench: Bench, field: str) -> float | None:
    """As in the shared task, a level is scored on the rows that truly reach it."""
    examples = [each for each in bench.examples("olid") if getattr(each, field) is not None]
    predicted = [getattr(analysis, field) for _, analysis in bench.analysed(examples, as_toxic=True)]
    return metrics.macro_f1([getattr(each, field) for each in examples], predicted)


def _targets(bench: Bench, *names: str) -> float | None:
    analysed = bench.analysed(
        [each for each in bench.examples(*names) if each.toxic and each.targets is not None]
    )
    return metrics.overlap_f1((each.targets or (), _offsets(analysis.targets)) for each, analysis in analysed)


def _spans(bench: Bench) -> float | None:
    analysed = bench.analysed(bench.examples("toxic-spans"))
    return metrics.character_f1((each.spans or (), _offsets(analysis.spans)) for each, analysis in analysed)


def _intensity(bench: Bench) -> float | None:
    analysed = bench.analysed(bench.examples("ruddit"))
    # A model without the head gives one value for all, which has no correlation.
    predicted = [analysis.intensity or 0.0 for _, analysis in analysed]
    return metrics.pearson([each.intensity or 0.0 for each, _ in analysed], predicted)


def _offsets(spans: Sequence[Span]) -> Offsets:
    return tuple((span.start, span.end) for span in spans)
