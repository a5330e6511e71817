"""An `Analysis` in, a decision out. This package knows no platform."""
