"""The catalogue of data sets, and one loader for them all."""
