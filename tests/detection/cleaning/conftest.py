import pytest

from umbrage.detection.bundle import SHIPPED_BUNDLE
from umbrage.detection.tokenizer import Tokenizer


@pytest.fixture(scope="session")
def tokenizer():
    return Tokenizer(SHIPPED_BUNDLE)


@pytest.fixture(scope="session")
def cleaned(tokenizer):
    return lambda text: tokenizer.tokenize(text).cleaned
