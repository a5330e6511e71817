"""Which stages read a window: a clear one stops early, and one in doubt also goes to the second network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from umbrage.detection.bundle import Exit, Manifest
from umbrage.detection.engine import Distances, Engine, Floats, Mask, Stage, States
from umbrage.detection.outputs import (
    GRAVE,
    PRIORITY,
    SELF_HARM,
    TEXT_NAMES,
    TEXT_OUTPUTS,
    TOKEN_NAMES,
    TOKEN_OUTPUTS,
    TOXIC,
)
from umbrage.detection.token_pruning import kept_count

Counts = NDArray[np.intp]
Rows = NDArray[np.bool_]  # true for some of a batch's rows


class Opinion(NamedTuple):
    text: Floats  # [rows, TEXT_OUTPUTS]
    tokens: Floats  # [rows, tokens, TOKEN_OUTPUTS]
    settled: Rows  # an exit gave their toxicity
    finishers: Counts  # the rows that the last stage read


class Cascade:
    def __init__(self, engine: Engine, manifest: Manifest) -> None:
        self._engine, self._exits, self._second = engine, manifest.exits, manifest.second
        shares = manifest.second.shares if manifest.second else {}
        self._text_shares, self._token_shares = (
            np.array([shares.get(name, 0) for name in names], np.float32)
            for names in (TEXT_NAMES, TOKEN_NAMES)
        )

    def logits(
        self, vectors: States, lengths: Counts, distances: Distances | None, on_groups: Rows, *, details: bool
    ) -> tuple[Floats, Floats]:
        """Text and token logits. Without `details`, only the toxicity is meant for use."""
        text, tokens, settled, asked = run_stages(
            self._engine.first, self._exits, vectors, lengths, distances, details=details, held=on_groups
        )
        if self._second and len(asked):
            stages, exits, held = self._engine.second, self._second.exits, on_groups[asked]
            second = run_stages(stages, exits, vectors[asked], lengths[asked], details=details, held=held)
            shares = np.tile(self._text_shares, (len(asked), 1))
            shares[settled[asked], TOXIC] = 0
            if self._second.on_groups:
                shares[held, TOXIC] = self._second.on_groups.share
            text[asked] += shares * (second.text - text[asked])
            tokens[asked] += self._token_shares * (second.tokens - tokens[asked])
        return text, tokens


def run_stages(
    stages: Sequence[Stage],
    exits: Sequence[Exit],
    vectors: States,
    lengths: Counts,
    distances: Distances | None = None,
    *,
    details: bool,
    held: Rows | None = None,
) -> Opinion:
    """One network's logits for windows of these lengths, each from the last stage that read it.

    A clear window keeps the toxicity logit of the stage that settled it, even if it goes on for its details.
    So its score is the same whatever else was asked for. With `details`, a window stops early only where it
    is harmless and the exit gives every output, which those of format 1 do not. `held` rows never stop.
    """
    rows, length, _ = vectors.shape
    text = np.empty((rows, TEXT_OUTPUTS), np.float32)
    tokens = np.zeros((rows, length + 1, TOKEN_OUTPUTS), np.float32)  # padding writes to the last place
    settled = np.zeros(rows, bool)
    running, states = np.arange(rows), vectors
    places = np.broadcast_to(np.arange(length), (rows, length))
    for stage, bounds in zip(stages, [*exits, None], strict=True):
        mask = None if lengths.min() == places.shape[1] else np.arange(places.shape[1]) < lengths[:, None]
        among = (running[:, None, None], places[:, :, None], places[:, None])
        states, logits, *token_logits = stage(states, mask, None if distances is None else distances[among])
        toxic = logits[:, TOXIC] = np.where(settled[running], text[running, TOXIC], logits[:, TOXIC])
        text[running] = logits
        if token_logits and details:
            written = places if mask is None else np.where(mask, places, length)
            tokens[running[:, None], written] = token_logits[0][..., :TOKEN_OUTPUTS]
        if bounds is None:
            break
        is_clear = (toxic < bounds.clean_below) | (toxic > bounds.toxic_above)
        if held is not None:
            is_clear &= ~held[running]
        settled[running] |= is_clear & (logits[:, GRAVE].max(1) <= bounds.grave_above)
        finished = settled[running]
        if details:
            finished &= bool(token_logits) and np.maximum(toxic, logits[:, SELF_HARM]) < bounds.clean_below
        going_on = np.flatnonzero(~finished)
        running, lengths = running[going_on], lengths[going_on]
        if not len(running):
            break
        chosen: tuple[Counts, ...] = (going_on,)
        if token_logits and kept_count(lengths.max(), bounds.keep) < places.shape[1]:
            lengths = kept_count(lengths, bounds.keep)
            chosen = (going_on[:, None], _foremost(token_logits[0][..., PRIORITY], mask, going_on, lengths))
        states, places = states[chosen], places[chosen]
    return Opinion(text, tokens[:, :length], settled, running)


def _foremost(priorities: Floats, mask: Mask | None, rows: Counts, counts: Counts) -> Counts:
    """The places of these rows' highest priorities, in the text's order. Padding comes last."""
    if mask is not None:
        priorities = np.where(mask, priorities, -np.inf)
    best = np.argsort(-priorities[rows], kind="stable")[:, : counts.max()]
    return np.sort(np.where(np.arange(best.shape[1]) < counts[:, None], best, priorities.shape[1] - 1))
