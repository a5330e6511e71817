"""Recipes, the one trainer, and export to a bundle."""
