"""Rewrites the tables in docs/papers.md from the files in results/papers.

python benchmarks/paper_tables.py
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from umbrage.corpus.catalogue import sets_for
from umbrage.evaluation.experiments import Gain, Results, Score, paired_gain, read_results

ROOT = Path(__file__).parents[1]
PAGE, RESULTS = ROOT / "docs" / "papers.md", ROOT / "results" / "papers"

NOT_RUN, NO_DATA = "not run", "no data"
Runs = Mapping[str, Results]  # by the recipe's name
Table = Iterator[Sequence[str]]  # the headings, then the lines

# The end of each recipe's name, the system's name, and the F1 that XRBi-GAC's paper gives for each test.
SYSTEMS = [
    ("logistic-regression", "Logistic regression", {"jigsaw": 0.739}),
    ("cnn", "CNN", {"jigsaw": 0.786}),
    ("bi-lstm", "Bi-LSTM", {"jigsaw": 0.793}),
    ("bi-gru", "Bi-GRU", {"jigsaw": 0.808, "hasoc": 0.765}),
    ("bert", "BERT", {"jigsaw": 0.811}),
    ("roberta", "RoBERTa", {"jigsaw": 0.820}),
    ("mbert", "mBERT", {"jigsaw": 0.834, "hasoc": 0.786}),
    ("xlm-r", "XLM-R", {"jigsaw": 0.845, "hasoc": 0.801}),
    ("xrbi-gac", "XRBi-GAC", {"jigsaw": 0.865, "hasoc": 0.829}),
]

# MLOffense's tests in each language. None where there are no labels to test on.
TASK_A = {
    "English": "olid",
    "Arabic": "offenseval-2020-ar",
    "Chinese": "cold",
    "Marathi": "mold",
    "Spanish": "offendes",
    "Italian": "jigsaw-it",
    "German": "germeval-2018",
    "Hindi": "hasoc-hi",
    "Hindi-English": "hot-hinglish",
    "German-English": None,
}
TASK_B = {"English": "olid", "Arabic": None, "Chinese": None, "Marathi": "mold"}
TASK_C = {"English": "olid", "Arabic": None, "Chinese": "cold", "Marathi": "mold"}
TASK_D = {"English": "tweetner7", "Arabic": "aqmar-ner", "Chinese": "uner-zh-gsdsimp", "Marathi": "mahaner"}

FIGURE_NAMES = {
    "weighted_f1": "weighted F1",
    "macro_f1": "macro F1",
    "equation_18_f1": "equation 18's F1",
    "entity_f1": "entity F1",
}
GRAPH, ORDINARY = "mloffense", "deepoffense"


def xrbi_gac_table(runs: Runs, test: str, languages: Sequence[str]) -> Table:
    yield ["System", "Paper", "Ours", *languages, "Macro F1", "Accuracy"]
    for recipe, system, published in SYSTEMS:
        if test in published:
            score = find_score(runs, f"{test}-{recipe}", test, "toxic")
            yield [
                system,
                f"{published[test]:.3f}",
                *(cell(score, "equation_18_f1", language) for language in (None, *languages)),
                cell(score, "macro_f1"),
                cell(score, "accuracy"),
            ]


def mloffense_table(runs: Runs, task: str, tests: Mapping[str, str | None], figures: Sequence[str]) -> Table:
    """The gain is in the last of the figures."""
    headings = [
        f"{system} {FIGURE_NAMES[name]}" for name in figures for system in ("MLOffense", "DeepOffense")
    ]
    yield ["Language", "Test", "Rows", *headings, f"Gain in {FIGURE_NAMES[figures[-1]]}"]
    for language, test in tests.items():
        if test is None:
            yield [language, "–", "–", *[NO_DATA] * len(headings), "–"]
            continue
        scores = [find_score(runs, recipe, test, task) for recipe in (GRAPH, ORDINARY)]
        yield [
            language,
            f"`{test}`",
            next((f"{score.rows:,}" for score in scores if score), "–"),
            *(cell(score, name) for name in figures for score in scores),
            interval(find_gain(runs, GRAPH, ORDINARY, [test], task, figures[-1])),
        ]


def claims_table(runs: Runs) -> Table:
    def line(claim: str, where: str, published: str, figure: str, gain: Gain | None) -> list[str]:
        return [claim, where, FIGURE_NAMES[figure], published, interval(gain), finding(gain)]

    yield ["Claim", "Test", "Measure", "Paper's gain", "Our gain", "Finding"]
    paper = {recipe: published for recipe, _, published in SYSTEMS}
    for test, title in (("jigsaw", "Jigsaw"), ("hasoc", "HASOC 2019")):
        gain = find_gain(runs, f"{test}-xrbi-gac", f"{test}-xlm-r", [test], "toxic", "equation_18_f1")
        published = paper["xrbi-gac"][test] - paper["xlm-r"][test]
        yield line("XRBi-GAC over XLM-R", title, f"{published:+.3f}", "equation_18_f1", gain)
    for letter, task, languages, figure in (
        ("A", "toxic", TASK_A, "macro_f1"),
        ("B", "targeted", TASK_B, "macro_f1"),
        ("C", "target_type", TASK_C, "macro_f1"),
        ("D", "persons_and_organisations", TASK_D, "entity_f1"),
    ):
        tests = [test for test in languages.values() if test]
        gain = find_gain(runs, GRAPH, ORDINARY, tests, task, figure)
        where = f"task {letter}, mean of {len(tests)} tests"
        yield line("Graph over ordinary attention", where, "–", figure, gain)


def parser_table(runs: Runs) -> Table:
    yield ["Treebank", "Trained on", "Words", "UAS"]
    if "parser" not in runs:
        yield ["All", "–", "–", NOT_RUN]
        return
    by_use: dict[str, list[float]] = {"yes": [], "no": []}
    for treebank in sets_for("syntax"):
        used = "yes" if treebank.name in runs["parser"].settings["trained_on"] else "no"
        score = find_score(runs, "parser", treebank.name, "heads")
        if score:
            by_use[used].append(score.figures["uas"])
        words = f"{score.counts[:, 1].sum():,}" if score else "–"
        yield [treebank.title.removeprefix("Universal Dependencies: "), used, words, cell(score, "uas")]
    for used, scores in by_use.items():
        if scores:
            yield [f"**Mean of {len(scores)}**", used, "–", f"**{fmean(scores):.3f}**"]


def runs_table(runs: Runs) -> Table:
    def shown(setting: object) -> str:
        return "–" if setting is None else f"{setting:,}" if isinstance(setting, int) else str(setting)

    columns = {
        "rows": "Training rows",
        "steps": "Steps",
        "best_step": "Step kept",
        "device": "Device",
        "vectors": "Word vectors",
    }
    yield ["Recipe", *columns.values()]
    papers = [
        f"{test}-{recipe}" for test in ("jigsaw", "hasoc") for recipe, _, known in SYSTEMS if test in known
    ]
    for name in (*papers, "parser", GRAPH, ORDINARY):
        settings = runs[name].settings if name in runs else {"rows": NOT_RUN}
        yield [f"[`{name}`](../recipes/papers/{name}.toml)", *(shown(settings.get(key)) for key in columns)]


def credit_table() -> Table:
    yield ["Set", "Credit", "Licence"]
    for data_set in (*sets_for("names"), *sets_for("syntax")):
        unchecked = "" if data_set.licence_checked else " (not checked at its source)"
        yield [f"`{data_set.name}`", data_set.credit, data_set.licence + unchecked]


def find_score(runs: Runs, recipe: str, test: str, task: str) -> Score | None:
    return runs[recipe].tests.get(test, {}).get(task) if recipe in runs else None


def find_gain(
    runs: Runs, first: str, second: str, tests: Sequence[str], task: str, figure: str
) -> Gain | None:
    if all(find_score(runs, recipe, test, task) for recipe in (first, second) for test in tests):
        return paired_gain(runs[first], runs[second], tests, task, figure)
    return None


def cell(score: Score | None, figure: str, language: str | None = None) -> str:
    figures = score and (score.languages.get(language) if language else score.figures)
    return f"{figures[figure]:.3f}" if figures else NOT_RUN


def interval(gain: Gain | None) -> str:
    return f"{gain.lead:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})" if gain else NOT_RUN


def finding(gain: Gain | None) -> str:
    if gain is None:
        return "–"
    return "a gain" if gain.low > 0 else "a loss" if gain.high < 0 else "no gain shown"


def markdown(table: Iterable[Sequence[str]]) -> str:
    headings, *lines = table
    return "".join(f"| {' | '.join(line)} |\n" for line in (headings, ["---"] * len(headings), *lines))


def with_tables(page: str, folder: Path) -> str:
    """The page with a fresh table between each <!-- table: NAME --> and the next <!-- end -->."""
    runs = {path.stem: read_results(path) for path in folder.glob("*.json")}
    both = ("weighted_f1", "macro_f1")
    tables = {
        "claims": claims_table(runs),
        "jigsaw": xrbi_gac_table(runs, "jigsaw", ("es", "it", "tr")),
        "hasoc": xrbi_gac_table(runs, "hasoc", ("en", "hi", "de")),
        "task-a": mloffense_table(runs, "toxic", TASK_A, both),
        "task-b": mloffense_table(runs, "targeted", TASK_B, both),
        "task-c": mloffense_table(runs, "target_type", TASK_C, both),
        "task-d": mloffense_table(runs, "persons_and_organisations", TASK_D, ["entity_f1"]),
        "task-d-all-types": mloffense_table(runs, "all_entities", {"English": "tweetner7"}, ["entity_f1"]),
        "parser": parser_table(runs),
        "runs": runs_table(runs),
        "credit": credit_table(),
    }
    return re.sub(
        r"(<!-- table: (\S+) -->\n).*?(?=<!-- end -->)",
        lambda place: f"{place[1]}\n{markdown(tables[place[2]])}\n",
        page,
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8"), RESULTS), encoding="utf-8")
