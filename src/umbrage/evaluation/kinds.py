"""The scorecard's tables of what a toxic text is: its categories, and the groups that it attacks."""

from itertools import product

import numpy as np

from umbrage.corpus.matching import fixed_sample
from umbrage.evaluation.bench import Bench
from umbrage.evaluation.breakdowns import HATECHECK, JIGSAW
from umbrage.evaluation.verdicts import Line, grouped
from umbrage.stats.metrics import auc, precision_at, share

CATEGORY_SETS = (
    "jigsaw-2018", "civil-comments", "convabuse", "told-br", "bn-toxic-multilabel", "phate",
    "suomi24-toxicity", "ethos", "germeval-2026",
)  # fmt: skip
POSITIVE_ROWS, NEGATIVE_ROWS = 150, 600
FEWEST_POSITIVES = 10
HATEFUL_ROWS_A_LANGUAGE = 400
COVERAGE_ROWS = 1500


def categories(bench: Bench) -> list[Line]:
    lines = []
    for category, name in product(bench.detector.categories, CATEGORY_SETS):
        labelled = [each for each in bench.examples(name) if category in each.categories]
        positives = [each for each in labelled if each.categories[category] >= 0.5]
        negatives = [each for each in labelled if each.categories[category] < 0.5]
        if len(positives) < FEWEST_POSITIVES or not negatives:
            continue
        # Sampled apart, or a rare category would have no positives left. Precision is for the set's own mix.
        sample = fixed_sample(positives, POSITIVE_ROWS) + fixed_sample(negatives, NEGATIVE_ROWS)
        analyses = [analysis for _, analysis in bench.analysed(sample)]
        gold = np.arange(len(sample)) < min(len(positives), POSITIVE_ROWS)
        found = np.array([category in analysis.kinds for analysis in analyses])
        recall = float(found[gold].mean())
        precision = precision_at(len(positives) / len(labelled), recall, share(found[~gold]))
        lines.append(
            {
                "category": category,
                "set": name,
                "rows": len(labelled),
                "positives": len(positives),
                "auc": auc(gold, [analysis.categories[category] for analysis in analyses]),
                "precision": precision,
                "recall": recall,
                "f1": 2 * precision * recall / (precision + recall) if precision else 0.0,
            }
        )
    return lines


def share_with_a_kind(bench: Bench) -> float | None:
    analysed = bench.analysed(fixed_sample(bench.examples(JIGSAW, "olid"), COVERAGE_ROWS))
    return share([bool(analysis.kinds) for _, analysis in analysed if analysis.toxic])


def groups(bench: Bench) -> list[Line]:
    """Among HateCheck's hateful cases that are flagged: whether `groups` names the case's own group."""
    if "groups" not in bench.detector.heads:
        return []
    lines: list[Line] = []
    hateful = [each for each in bench.examples(*HATECHECK) if each.groups]
    for language, cases in grouped(hateful, lambda each: each.language).items():
        analysed = bench.analysed(fixed_sample(cases, HATEFUL_ROWS_A_LANGUAGE))
        pairs = [(set(each.groups or ()), set(found.groups)) for each, found in analysed if found.toxic]
        lines.append(
            {
                "language": language,
                "flagged_rows": len(pairs),
                "named": share([gold <= found for gold, found in pairs]),
                "named_alone": share([gold == found for gold, found in pairs]),
            }
        )
    return lines
