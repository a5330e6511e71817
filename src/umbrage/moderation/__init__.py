"""Applying a policy to a live community.

An adapter turns a platform's posts into `Post`s. The engine judges each by the policy and stores the decision
with its actions. The dispatcher takes due actions from the store and has the adapter carry them out. The
server's review queue works on the same store, so it needs no platform's token.
"""
