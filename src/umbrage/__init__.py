"""Self-hosted toxicity detection in 100 languages."""

from umbrage.detection.analysis import Analysis, Span
from umbrage.detection.detector import Detector
from umbrage.errors import BundleError, TextTooLongError, UmbrageError
from umbrage.policy.decision import Decision
from umbrage.policy.policy import Policy

__all__ = [
    "Analysis",
    "BundleError",
    "Decision",
    "Detector",
    "Policy",
    "Span",
    "TextTooLongError",
    "UmbrageError",
]
