"""Self-hosted toxicity detection in 100 languages."""

from umbrage.detection.analysis import Analysis, Span
from umbrage.detection.detector import Detector
from umbrage.errors import BundleError, TextTooLongError, UmbrageError

__all__ = ["Analysis", "BundleError", "Detector", "Span", "TextTooLongError", "UmbrageError"]
