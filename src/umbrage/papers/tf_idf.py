"""XRBi-GAC's simplest baseline: logistic regression on the tf-idf of words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from umbrage.detection.cleaning.xrbi_gac import clean_as_xrbi_gac
from umbrage.errors import UmbrageError
from umbrage.extras import needs_extra


@dataclass(frozen=True, slots=True)
class TfIdfClassifier:
    pipeline: Any

    def predict(self, texts: Sequence[str]) -> list[bool]:
        return self.pipeline.predict(texts).tolist() if texts else []


def fit(texts: Sequence[str], labels: Sequence[bool]) -> TfIdfClassifier:
    """Texts are raw: they get the paper's cleaning here."""
    with needs_extra("papers"):
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
    if len(set(labels)) < 2:
        raise UmbrageError("Logistic regression needs both toxic and clean training rows.")
    pipeline = make_pipeline(
        TfidfVectorizer(preprocessor=lambda text: clean_as_xrbi_gac(text).text, token_pattern=r"\w+|[^\w\s]"),
        # Weighting equals the paper's upsampling, and changes nothing if the rows are already upsampled.
        LogisticRegression(class_weight="balanced", max_iter=1000),
    )
    return TfIdfClassifier(pipeline.fit(texts, [bool(label) for label in labels]))
