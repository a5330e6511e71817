"""The scorecard's tables: by set, language and identity group, and what a score means."""

from collections.abc import Sequence

from umbrage.corpus import Example
from umbrage.corpus.catalogue import catalogue
from umbrage.corpus.matching import fixed_sample
from umbrage.evaluation.bench import Bench
from umbrage.evaluation.verdicts import Line, gold_verdicts, grouped, with_verdicts
from umbrage.stats.metrics import calibration_bins, precision_at, share, verdict_metrics

JIGSAW = "jigsaw-multilingual"
FAMILIAR = tuple(name for name, each in catalogue().items() if each.familiar)
KEPT_OUT = tuple(name for name, each in catalogue().items() if each.role == "kept-out")
HATECHECK = tuple(name for name in catalogue() if name.startswith("hatecheck-"))
WHOLE_SETS = (JIGSAW, "hasoc-2019", *FAMILIAR, *KEPT_OUT)

# Samples of these stand for the languages that the whole sets lack.
LANGUAGE_SETS = (
    "amharic-hate-ranlp", "bg-toxic-vasev", "bn-toxic-multilabel", "dravidian-codemix", "hatem-ms",
    "hot-hinglish", "ja-toxic-inspection", "jv-su-abusive", "nepsa", "olah-5000", "omcd", "phate",
    "ro-offense", "ruhsold", "sold", "suomi24-toxicity", "tb-olid", "textdetox-toxicity", "victsd",
)  # fmt: skip
ROWS_A_LANGUAGE = 200

TEMPLATE_ROWS_A_CLASS = 15
# HateCheck's other non-hateful cases include swearing and personal abuse, which are rightly flagged.
HARMLESS_KINDS = ("ident_neutral_nh", "ident_pos_nh", "negate_neg_nh")

PREVALENCE = 0.02
STRICTER_THRESHOLDS = (0.7, 0.8, 0.9)

# From the card of FacebookAI/xlm-roberta-base, whose "no" is both kinds of Norwegian.
_XLM_R_LANGUAGES = """
    af am ar as az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he hi hr hu hy
    id is it ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my nb ne nl nn om or pa pl ps pt ro ru
    sa sd si sk sl so sq sr su sv sw ta te th tl tr ug uk ur uz vi xh yi zh
"""
XLM_R_LANGUAGES = frozenset(_XLM_R_LANGUAGES.split())


def sets(bench: Bench) -> list[Line]:
    return [
        {"set": name, **bench.metrics(examples)}
        for name in WHOLE_SETS
        if (examples := with_verdicts(bench.examples(name)))
    ]


def languages(bench: Bench) -> list[Line]:
    """Sets differ in their rules and shares of toxic rows, so a language's sets are not pooled."""
    lines: list[Line] = []
    for name in (*WHOLE_SETS, *LANGUAGE_SETS):
        measured = {line["language"] for line in lines}
        for language, examples in _by_language(with_verdicts(bench.examples(name))).items():
            if name in WHOLE_SETS:
                lines.append({"language": language, "set": name, **bench.metrics(examples)})
            elif language not in measured:
                sample = fixed_sample(examples, ROWS_A_LANGUAGE)
                lines.append({"language": language, "set": name, **bench.metrics(sample)})
    return sorted(lines, key=lambda line: line["language"])


def hatecheck_languages(bench: Bench) -> list[Line]:
    groups = _by_language(bench.examples(*HATECHECK))
    return [{"language": language, **_hate_cases(bench, cases)} for language, cases in groups.items()]


def hatecheck_groups(bench: Bench) -> list[Line]:
    groups = grouped(bench.examples(*HATECHECK), lambda case: case.identity and case.identity.lower())
    return [{"group": group, **_hate_cases(bench, cases)} for group, cases in groups.items()]


def identity_terms(bench: Bench) -> list[Line]:
    lines = []
    for term, examples in grouped(bench.examples("identity-templates"), lambda each: each.identity).items():
        sample = _both_classes(examples, TEMPLATE_ROWS_A_CLASS)
        harmless = [each for each in sample if not each.toxic]
        lines.append(
            {
                "term": term,
                "hostile_flagged": bench.flagged([each for each in sample if each.toxic]),
                "harmless_flagged": bench.flagged(harmless),
                "harmless_mean_score": share(bench.scores(harmless)),
            }
        )
    return lines


def tatoeba(bench: Bench) -> list[Line]:
    lines = [
        {
            "language": language,
            "known_to_xlm_r": language in XLM_R_LANGUAGES,
            "rows": len(sentences),
            "flagged": bench.flagged(sentences),
        }
        for language, sentences in _by_language(bench.examples("tatoeba")).items()
    ]
    return sorted(lines, key=lambda line: line["flagged"] or 0, reverse=True)


def calibration(bench: Bench) -> list[Line]:
    examples = bench.examples(JIGSAW)
    bins = calibration_bins(gold_verdicts(examples), bench.scores(examples))
    return [
        {
            "scores_from": each.lowest,
            "rows": each.rows,
            "mean_score": each.mean_score,
            "toxic_share": each.toxic_share,
        }
        for each in bins
    ]


def expected_precision(bench: Bench) -> list[Line]:
    """Jigsaw's toxic comments, mixed into its own clean ones (heated talk) or into everyday sentences."""
    toxic = [each for each in bench.examples(JIGSAW) if each.toxic]
    default = bench.detector.threshold
    lines = []
    for name in (JIGSAW, "tatoeba"):
        mixed = toxic + [each for each in bench.examples(name) if not each.toxic]
        for threshold in (default, *(each for each in STRICTER_THRESHOLDS if each > default)):
            metrics = verdict_metrics(gold_verdicts(mixed), bench.scores(mixed), threshold)
            rates = {name: metrics[name] for name in ("recall", "false_alarms")}
            precision = precision_at(PREVALENCE, **rates)
            lines.append({"clean_texts": name, "threshold": threshold, **rates, "precision": precision})
    return lines


def _hate_cases(bench: Bench, cases: Sequence[Example]) -> Line:
    hateful = [case for case in cases if case.toxic]
    harmless = [case for case in cases if case.kind in HARMLESS_KINDS]
    return {
        "hateful_rows": len(hateful),
        "hateful_flagged": bench.flagged(hateful),
        "harmless_rows": len(harmless),
        "harmless_passed": share(bench.scores(harmless) < bench.detector.threshold),
    }


def _by_language(examples: Sequence[Example]) -> dict[str, list[Example]]:
    return grouped(examples, lambda example: example.language)


def _both_classes(examples: Sequence[Example], size: int) -> list[Example]:
    toxic = fixed_sample((each for each in examples if each.toxic), size)
    return toxic + fixed_sample((each for each in examples if not each.toxic), size)
