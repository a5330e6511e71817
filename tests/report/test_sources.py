import gzip

import pytest

from umbrage.tables.scanning import scan_file

INSULT, THANKS = "You are a stupid fucking idiot", "Thanks for the helpful answer"


def rows_by(found, column):
    return {line["name"]: (line["rows"], line["flagged"]) for line in found["by"][column]["groups"]}


@pytest.fixture
def folder(post, save, tmp_path):
    save([post("you fool", "fool", columns={"forum": "a"}), post("Hi", columns={"forum": "b"})], "in/1.csv")
    second = save([post("Hello", columns={"FORUM": "a"})], "2.jsonl")
    (tmp_path / "in/2.jsonl.gz").write_bytes(gzip.compress(second.read_bytes()))
    (tmp_path / "in/empty.csv").touch()
    (tmp_path / "in/notes.pdf").touch()
    return tmp_path / "in"


@pytest.mark.parametrize("names", [["."], ["*"], ["1.csv", "2.jsonl.gz"], [".", "1.csv"]])
def test_files_folders_and_patterns_give_one_report(folder, numbers, names):
    paths = [folder / name for name in names]
    found = numbers(*paths)
    assert rows_by(found, "file") == {"1.csv": (2, 1), "2.jsonl.gz": (1, 0)}
    assert ("notes.pdf" in " ".join(found["notes"])) == (names[0] != "1.csv")
    found = numbers(*paths, "--by", "file", "--by", "forum")
    assert list(found["by"]) == ["file", "forum"]
    assert rows_by(found, "forum") == {"a": (2, 1), "b": (1, 0)}


def test_the_commands_own_files_are_no_part_of_a_folder(folder, save, numbers, report):
    aliases = save([{"alias": "a", "name": "b"}], "in/aliases.csv")
    assert numbers(folder, "--aliases", aliases)["prevalence"]["rows"] == 3
    assert "lies in the input folder" in report(folder, "-o", folder / "numbers.json").stderr


def test_word_lists_cannot_apply_to_a_scanned_file(folder, report, tmp_path):
    (tmp_path / "words.txt").write_text("fool")
    assert "scanned already" in report(folder, "--json", "--allow", tmp_path / "words.txt").stderr


def test_an_error_names_its_file(folder, report):
    (folder / "broken.parquet").write_text("no table")
    assert "broken.parquet: " in report(folder, "--json").stderr


@pytest.mark.parametrize("fingerprint", ["f2", None])
def test_different_fingerprints_are_refused_or_named(post, save, report, numbers, tmp_path, fingerprint):
    new = post("vile", "vile", groups=("women",), categories={"insult": 0.9, "threat": 0.1})
    old = post("fool", "fool", fingerprint=fingerprint, categories={"insult": 0.9})
    for paths in ([save([new], "new.csv"), save([old], "old.csv")], [save([new, old])]):
        outcome = report(*paths, "--json")
        assert (outcome.exit_code, outcome.stdout) == (1, "")
        assert "fingerprint f1" in outcome.stderr
    found = numbers(*paths, "--allow-mixed")
    assert "1 row by test 1 at the threshold 0.5, with the fingerprint f1" in found["mixed"]
    assert (found["identity_groups"], [line["name"] for line in found["categories"]]) == (None, ["insult"])
    assert found["mixed"] in report(*paths, "--allow-mixed", "-o", tmp_path / "report.html").stderr
    assert found["mixed"] in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_raw_file_joins_a_scan_by_the_same_detector(save, numbers, detector, tmp_path):
    raw = save([{"text": INSULT}, {"text": THANKS}])
    scan_file(raw, tmp_path / "scanned.csv", detector)
    found = numbers(raw, tmp_path / "scanned.csv")
    assert (found["prevalence"]["flagged"], found["fingerprints"]) == (2, [detector.fingerprint])


def test_a_scan_from_version_0_2_reports_whole(post, save, numbers):
    new = [
        f"umbrage_{name}" for name in ("self_harm", "kinds", "groups", "extent", "threshold", "fingerprint")
    ]
    rows = [post("Sam, you fool", "fool", "Sam"), post("Hello")]
    found = numbers(save([{name: row[name] for name in row if name not in new} for row in rows]))
    expected = numbers(save(rows)) | {"extent": None, "threshold": None, "fingerprints": []}
    assert found == expected


def test_an_export_and_its_scan_are_broken_down_unasked(numbers, detector, tmp_path):
    chat = tmp_path / "WhatsApp Chat.txt"
    chat.write_text(f"30/01/2024, 09:15 - Ann: {THANKS}\n31/01/2024, 21:40 - +44 7700 900123: {INSULT}\n")
    scan_file(chat, tmp_path / "scanned.csv", detector)
    for path in (chat, tmp_path / "scanned.csv"):
        found = numbers(path)
        assert rows_by(found, "author") == {"Ann": (1, 0), "+44 7700 900123": (1, 1)}
        assert [period["flagged"] for period in found["time"]["periods"]] == [0, 1]


def test_a_chats_columns_in_any_case_and_how_to_leave_them_out(post, save, numbers):
    path = save(
        [post("Hi", columns={"Author": name, "CHANNEL": name, "Time": "2024-01-31"}) for name in "ab"]
    )
    assert list(numbers(path)["by"]) == ["channel", "author"]
    assert list(numbers(path, "--by", "channel")["by"]) == ["CHANNEL"]
    found = numbers(path, "--by", "none", "--period", "year")
    assert (found["by"], found["time"]["period"]) == ({}, "year")


@pytest.mark.parametrize("times", [["01/02/2024"], [f"{n} s" for n in range(1, 300)], [""]])
def test_a_time_that_nobody_asked_for_cannot_stop_a_report(post, save, numbers, report, times):
    path = save([post("Hi", columns={"time": time}) for time in times])
    found = numbers(path)
    assert found["time"] is None and "timeline" in found["notes"][0]
    assert report(path, "--json", "--time", "time").exit_code == 1
