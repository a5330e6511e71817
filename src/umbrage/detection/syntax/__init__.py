"""Dependency trees, which a bundle with graph attention reads beside the tokens."""
