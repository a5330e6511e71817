"""A real UDPipe model, trained here on a model-written treebank of one sentence pattern."""

from itertools import product

import pytest

from umbrage.detection.syntax.trees import ROOT, Tree, token_distances
from umbrage.detection.syntax.udpipe import UdpipeParser
from umbrage.errors import UmbrageError

udpipe = pytest.importorskip("ufal.udpipe")

SENTENCE = """\
1 {name} {name} PROPN _ _ 2 nsubj _ _
2 {verb} {verb} VERB _ _ 0 root _ _
3-4 del _ _ _ _ _ _ _ _
3 de de ADP _ _ 5 case _ _
4 el el DET _ _ 5 det _ _
5 {noun} {noun} NOUN _ _ 2 obl _ SpaceAfter=No
6 . . PUNCT _ _ 2 punct _ _

"""
SMALL = {
    "tokenizer": "epochs=3;dimension=16;segment_size=20;batch_size=10;learning_rate=0.02",
    "tagger": "iterations=2",
    "parser": "iterations=5;hidden_layer=20;embedding_form=10",
}


def train(path, **options):
    choices = product(["Ana", "José", "Luis", "Begoña"], ["habla", "sale", "huye"], ["río", "cine", "bar"])
    rows = "".join(SENTENCE.format(name=name, verb=verb, noun=noun) for name, verb, noun in choices)
    reader, sentences, sentence = (
        udpipe.InputFormat.newConlluInputFormat(),
        udpipe.Sentences(),
        udpipe.Sentence(),
    )
    reader.setText(3 * rows.replace(" ", "\t"))
    while reader.nextSentence(sentence):
        sentences.append(sentence)
    parts = (SMALL | options).values()
    path.write_bytes(udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *parts))
    return path


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    return UdpipeParser(train(tmp_path_factory.mktemp("udpipe") / "tiny.udpipe"))


def test_two_sentences_with_contractions(parser):
    text = "José huye del río. Begoña sale del cine."
    (tree,) = parser.parse([text])
    assert (
        " ".join(text[start:end] for start, end in tree.words)
        == "José huye d el río . Begoña sale d el cine ."
    )
    assert tree.heads == [1, ROOT, 4, 4, 1, 1, 7, ROOT, 10, 10, 7, 7]
    assert token_distances(tree, [(0, 4), (18, 25)])[1, 2] == 3


@pytest.mark.parametrize("odd", ["😡", "\x00", "\ud83d", "\r\n\r\n", "\u00a0\t", "e\u0301", "蠢货"])
def test_offsets_count_characters_past_odd_ones(parser, odd):
    text = f"{odd} Ana sale del bar. {odd} Luis habla del cine."
    (tree,) = parser.parse([text])
    assert "habla" in [text[start:end] for start, end in tree.words]
    assert tree.words == sorted(tree.words) and tree.words[-1][1] == len(text)


def test_blank_texts(parser):
    assert parser.parse(["", " \n"]) == [Tree([], [])] * 2


def test_unusable_files_are_named(tmp_path):
    (tmp_path / "notes.txt").write_text("not a model")
    for name in ("missing.udpipe", "notes.txt"):
        with pytest.raises(UmbrageError, match=name):
            UdpipeParser(tmp_path / name)
    with pytest.raises(UmbrageError, match="no tokenizer"):
        UdpipeParser(train(tmp_path / "a.udpipe", tokenizer="none", parser="none"))
    with pytest.raises(UmbrageError, match="No parser"):
        UdpipeParser(train(tmp_path / "b.udpipe", tokenizer="epochs=0;dimension=16", parser="none")).parse(
            ["Ana"]
        )
