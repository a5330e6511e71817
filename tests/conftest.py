import pytest

from umbrage import Detector


@pytest.fixture(scope="session")
def detector():
    return Detector()
