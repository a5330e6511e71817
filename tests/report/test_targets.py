import pytest


@pytest.fixture
def named(post, save, numbers):
    """The names, pronouns and number of insults that these targets give. A star marks one as toxic."""

    def named(targets, *options, **fields):
        rows = []
        for target in targets:
            words = target.removesuffix("*")
            rows.append(post(f"{words} are vile", words if target != words else "vile", words, **fields))
        found = numbers(save(rows), *options)["targets"]
        lists = ({line["name"]: line["flagged"] for line in found[key]} for key in ("named", "pronouns"))
        return *lists, found["insults"]

    return named


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("en", ["women", "Women", "all these women", "a woman", "WOMEN'S", "the  women"]),
        ("en", ["men", "Men", "some men", "this man"]),
        ("en", ["non-whites", "Non-Whites", "non whites", "nonwhite"]),
        ("de", ["frauen", "die Frauen", "eine Frau"]),
        ("es", ["gitanos", "los gitanos", "un gitano"]),
        ("ru", ["женщины", "эти женщины", "женщин", "эта женщина"]),
    ],
)
def test_spellings_of_a_group_are_one_target(named, language, spellings):
    assert named(spellings, language=language, target_type="group") == ({spellings[0]: len(spellings)}, {}, 0)


def test_people_with_like_names_stay_apart(named):
    assert named(["Julia", "Julio", "@julio", "julio"], language="es")[0] == {"julio": 3, "julia": 1}


def test_a_text_attacks_each_of_its_handles_once(named):
    assert named(["@Ann, @bo @ann you"]) == ({"@ann": 1, "@bo": 1}, {"you": 1}, 0)


@pytest.mark.parametrize(
    ("language", "pronouns"),
    [
        ("en", "You u youre they this"),
        ("de", "du dich ihr euch"),
        ("es", "tú usted"),
        ("zh", "你 你们 他们 是你"),
    ],
)
def test_pronouns_are_no_names(named, language, pronouns):
    expected = {}, dict.fromkeys(pronouns.lower().split(), 1), 0
    assert named(pronouns.split(), language=language) == expected
    assert named(pronouns.split(), language=language, target_type="group") == expected


def test_what_the_model_mostly_marks_as_toxic_is_an_insult(named):
    targets = ["morons*", "these morons*", "morons", "Muslims", "muslims", "muslims*"]
    assert named(targets) == ({"muslims": 3}, {}, 3)


def test_aliases_join_rename_and_leave_out(named, save):
    aliases = [("Females", "Women"), ("foid", "Women"), ("dude", ""), ("Bill", "Bill Gates"), ("", "")]
    path = save([{"Name": name, "Alias": alias} for alias, name in aliases], "aliases.csv")
    targets = ["these females", "foids*", "women", "dude", "bill", "cops"]
    expected = {"Women": 3, "Bill Gates": 1, "cops": 1}
    assert named(targets, "--aliases", path, target_type="group") == (expected, {}, 0)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"alias": "a", "name": "b"}, {"alias": "A", "name": "c"}], "stands for both"),
        ([{"word": "a", "meaning": "b"}], "columns alias and name"),
    ],
)
def test_unclear_aliases_are_refused(post, save, report, rows, cause):
    assert cause in report(save([post("Hi")]), "--json", "--aliases", save(rows, "aliases.csv")).stderr
