"""Measuring a model: on data sets, on a user's labelled file, and against the project's targets."""
