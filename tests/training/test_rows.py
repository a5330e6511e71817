"""From examples to labelled tokens: offsets must survive augmentation, cleaning and tokenising."""

import math
from random import Random

import pytest
import torch

from umbrage.corpus.example import Example
from umbrage.corpus.written import written_examples
from umbrage.detection import outputs
from umbrage.detection.bundle import SHIPPED_BUNDLE
from umbrage.detection.tokenizer import Tokenizer
from umbrage.nn.network import StageOutput
from umbrage.papers.entity_tags import tagged_entities
from umbrage.training.data.augmentation import Augmenter, rewrite
from umbrage.training.data.encoding import collate, encode
from umbrage.training.data.translations import with_english_opinions
from umbrage.training.objective import detail_loss, toxicity_labels, toxicity_loss
from umbrage.training.recipe import Augmentation, Loss


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer(SHIPPED_BUNDLE)


def marked(example):
    return [example.text[start:end] for start, end in (*example.targets, *example.spans)]


def test_every_written_line_parses_and_both_classes_are_in_each_language():
    examples = written_examples(draws=3, seed=0)
    classes = {(example.language, example.toxic) for example in examples}
    assert len(classes) == 2 * len({language for language, _ in classes}) > 150


def test_labels_move_with_a_rewrite():
    example = Example("@USER is a fool.", "test", targets=((0, 5),), spans=((11, 15),))
    assert marked(rewrite(example, [(0, 5, "Ann Lee"), (11, 15, "f o o l")])) == ["Ann Lee", "f o o l"]


def test_context_keeps_the_marked_words():
    examples, rng = written_examples(draws=1, seed=0), Random(0)
    augment = Augmenter(examples, Augmentation(context=1), window=254)
    for example in [each for each in examples if each.spans][::25]:
        longer = augment(example, rng)
        assert len(longer.text) >= len(example.text) and marked(longer) == marked(example)


def test_tokens_take_the_labels_of_their_characters(tokenizer):
    example = Example("@some_one is a 𝐟𝐨𝐨𝐥 today", "test", targets=((0, 9),), spans=((15, 19),))
    row = encode(example, tokenizer, window=254)
    for column, words in ((outputs.TARGET_TOKEN, "@user"), (outputs.TOXIC_TOKEN, "fool")):
        chosen = [i for i, label in zip(row.ids[1:-1], row.token_labels[:, column], strict=True) if label]
        assert chosen == tokenizer.tokenize(words).ids


def test_names_come_back_from_their_tags(tokenizer):
    rng = Random(0)
    words = ["Wolfeschlegel", "@some_one", "NASA", "北京", "मुंबई", "القاهرة", "Ana Lee", "&amp;"]
    for _ in range(200):
        text, entities = "", []
        for word in rng.choices(words, k=rng.randint(1, 6)):
            if word != "&amp;" and (kind := rng.choice([None, *outputs.ENTITY_TYPES])):
                entities.append((len(text), len(text) + len(word), kind))
            text += word + rng.choice([" and ", " , ", "  - "])
        row = encode(Example(text, "test", entities=tuple(entities)), tokenizer, window=254)
        assert tagged_entities(text, row.entity_tags.tolist(), row.offsets) == tuple(entities)


def test_what_a_set_does_not_label_gives_no_gradient(tokenizer):
    batch = collate([encode(Example("hello there", "test", categories={"threat": 0}), tokenizer, window=254)])
    text = torch.zeros(1, outputs.TEXT_OUTPUTS, requires_grad=True)
    tokens = torch.zeros(*batch.ids.shape, outputs.TOKEN_OUTPUTS, requires_grad=True)
    loss = detail_loss(StageOutput(None, text, tokens), batch.text_labels, batch.token_labels, Loss())
    (loss + toxicity_loss(text[:, 0], toxicity_labels(batch.text_labels, text), Loss())).sum().backward()
    assert text.grad[0].nonzero().flatten().tolist() == [outputs.CATEGORY.start + 1]
    assert not tokens.grad.any()


def test_not_hate_is_not_taken_as_clean():
    labels = torch.full((1, outputs.TEXT_OUTPUTS), math.nan)
    labels[0, outputs.CATEGORY.start + 2] = 0
    assert toxicity_labels(labels, torch.full_like(labels, 9.0)) > 0.99
    assert toxicity_labels(labels, torch.full_like(labels, -9.0)) < 0.01


def test_emoji_keep_the_marked_words():
    examples, rng = (
        [each for each in written_examples(draws=1, seed=0) if each.spans and each.targets],
        Random(0),
    )
    augment = Augmenter(examples, Augmentation(emoji=1), window=254)
    for example in examples[::50]:
        changed = augment(example, rng)
        assert changed.text != example.text
        assert [words.rstrip(". ") for words in marked(changed)] == [
            words.rstrip(". ") for words in marked(example)
        ]


def test_a_translation_takes_the_score_of_its_english_side(detector):
    insult, labelled = "You are a stupid idiot.", Example("hello", "set", toxic=False)
    rows = [
        Example("Olet typerä idiootti.", "pairs", translation=insult),
        Example("alone", "plain"),
        labelled,
    ]
    alone, kept, pair = with_english_opinions(rows, detector)
    assert not alone.is_labelled
    assert kept == labelled and pair.toxic and pair.toxic_share == detector.analyze(insult).score
