import runpy
from pathlib import Path
from types import SimpleNamespace

from umbrage.corpus import Example
from umbrage.evaluation.experiments import Prediction, write_results

script = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "paper_tables.py"))


def table(name, folder):
    return script.with_tables(f"<!-- table: {name} -->\nstale\n<!-- end -->", folder)


def write_verdicts(folder, recipe, test, *, right):
    examples = [
        Example(str(n), "olid", language=("es", "it")[n // 50], toxic=bool(n % 2)) for n in range(100)
    ]
    predictions = [Prediction(each.toxic == (n < right)) for n, each in enumerate(examples)]
    write_results(
        folder / f"{recipe}.json",
        system=recipe,
        settings={"steps": 2000},
        tests={test: (examples, predictions)},
    )


def test_the_page_is_in_step_with_the_results():
    page = script.PAGE.read_text(encoding="utf-8")
    assert "<!-- table: claims -->" in page
    assert script.with_tables(page, script.RESULTS) == page, "run benchmarks/paper_tables.py"


def test_our_figures_stand_beside_the_papers(tmp_path):
    write_verdicts(tmp_path, "jigsaw-xlm-r", "jigsaw", right=80)
    jigsaw = table("jigsaw", tmp_path)
    assert "| XLM-R | 0.845 | 0.800 | 1.000 | 0.600 | not run | 0.800 | 0.800 |" in jigsaw
    assert "| XRBi-GAC | 0.865 | not run |" in jigsaw
    assert "stale" not in jigsaw
    assert "jigsaw-xlm-r.toml) | – | 2,000 |" in table("runs", tmp_path)


def test_a_claim_is_judged_by_its_interval(tmp_path):
    write_verdicts(tmp_path, "jigsaw-xlm-r", "jigsaw", right=80)
    for right, lead, finding in (
        (100, "+0.200", "a gain"),
        (82, "+0.020", "no gain shown"),
        (60, "-0.200", "a loss"),
    ):
        write_verdicts(tmp_path, "jigsaw-xrbi-gac", "jigsaw", right=right)
        [line] = [line for line in table("claims", tmp_path).splitlines() if "Jigsaw" in line]
        assert f"| +0.020 | {lead} (" in line and line.endswith(f"| {finding} |")


def test_no_data_is_told_from_not_run(tmp_path):
    write_verdicts(tmp_path, "mloffense", "olid", right=90)
    write_verdicts(tmp_path, "deepoffense", "olid", right=80)
    task_a = table("task-a", tmp_path)
    assert "| English | `olid` | 100 | 0.900 | 0.800 | 0.900 | 0.800 | +0.100 (" in task_a
    assert "| Chinese | `cold` | – | not run |" in task_a
    assert "| German-English | – | – | no data |" in task_a


def test_the_parsers_means_keep_unseen_treebanks_apart(tmp_path):
    gold = [Example("a b", "ud-en-ewt", heads=(1, -1))]
    answers = {"ud-en-ewt": (1, -1), "ud-de-gsd": (1, 0), "ud-wo-wtb": (-1, 0)}
    tests = {name: (gold, [Prediction(heads=heads)]) for name, heads in answers.items()}
    settings = {"trained_on": ["ud-en-ewt", "ud-de-gsd"]}
    write_results(tmp_path / "parser.json", system="parser", settings=settings, tests=tests)
    parser = table("parser", tmp_path)
    assert "| German GSD | yes | 2 | 0.500 |" in parser
    assert "| **Mean of 2** | yes | – | **0.750** |\n| **Mean of 1** | no | – | **0.000** |" in parser
