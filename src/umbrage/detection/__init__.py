"""Text in, `Analysis` out. This package imports no other part of Umbrage."""
