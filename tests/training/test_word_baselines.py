import pytest
import torch

from umbrage.errors import UmbrageError
from umbrage.papers import tf_idf
from umbrage.papers.word_vectors import WordTokenizer, save_word_vectors, word_matrix

gensim = pytest.importorskip("gensim")

TRAIN = ["You IDIOT!", "what an idiot", "Thank you.", "what a kind reply", "a fine day", "you are kind"]


def vectors_of(text, folder):
    return word_matrix(folder)[WordTokenizer(folder).tokenize(text).ids]


def test_a_word_outside_training_gets_its_subwords_vector(tmp_path):
    save_word_vectors(tmp_path, train_texts=TRAIN, all_texts=["Idiots reply"])
    idiot, idiots, reply, unlisted = vectors_of("idiot idiots reply zebra", tmp_path)
    assert torch.cosine_similarity(idiot, idiots, 0) > 0.4 > torch.cosine_similarity(idiot, reply, 0)
    assert not unlisted.any()


def test_test_texts_do_not_change_the_vectors(tmp_path):
    for name, others in (("a", []), ("b", ["you kind idiot"] * 50)):
        save_word_vectors(tmp_path / name, train_texts=TRAIN, all_texts=others)
    assert torch.equal(word_matrix(tmp_path / "a"), word_matrix(tmp_path / "b"))


def test_a_vec_file_and_the_tokenizer(tmp_path):
    (tmp_path / "wiki.vec").write_text("3 2\nidiot 1 2\nmüde 3 4\nunused 5 6\n", "utf-8")
    save_word_vectors(tmp_path, train_texts=TRAIN, all_texts=["müde"], vectors_file=tmp_path / "wiki.vec")
    text, tokenizer = "😡 Müde, IDIOT", WordTokenizer(tmp_path)
    tokens = tokenizer.tokenize(text)
    assert word_matrix(tmp_path)[tokenizer.framed(tokens.ids)].tolist() == [
        [0, 0],
        [3, 4],
        [0, 0],
        [1, 2],
        [0, 0],
    ]
    places = [tokens.cleaned.original_range(*place) for place in tokenizer.offsets(tokens)]
    assert [text[start:end] for start, end in places] == ["Müde", ",", "IDIOT"]


def test_a_bin_file_gives_subword_vectors(tmp_path):
    model = gensim.models.FastText([["idiot", "reply"]], vector_size=4, min_count=1, bucket=100)
    gensim.models.fasttext.save_facebook_model(model, str(tmp_path / "cc.en.4.bin"))
    save_word_vectors(tmp_path, train_texts=[], all_texts=["idiots"], vectors_file=tmp_path / "cc.en.4.bin")
    assert vectors_of("idiots", tmp_path)[0].tolist() == pytest.approx(model.wv["idiots"].tolist())


@pytest.mark.parametrize("name", ["notes.vec", "notes.bin", "empty.bin", "missing.vec"])
def test_an_unreadable_vectors_file_is_named(tmp_path, name):
    if not name.startswith("missing"):
        (tmp_path / name).write_text("these are not vectors\n" * 20 if name.startswith("notes") else "")
    with pytest.raises(UmbrageError, match=name):
        save_word_vectors(tmp_path, train_texts=TRAIN, all_texts=[], vectors_file=tmp_path / name)


def test_logistic_regression_learns_the_rarer_class():
    model = tf_idf.fit(TRAIN, [True, True, False, False, False, False])
    assert model.predict(["Idiot 😡", "so kind"]) == [True, False]
    assert model.predict([]) == []
    with pytest.raises(UmbrageError, match="both toxic and clean"):
        tf_idf.fit(TRAIN, [True] * 6)
