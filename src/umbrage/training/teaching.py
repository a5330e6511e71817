"""Distillation: a student learns a larger network's outputs and inner states."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from umbrage.detection import outputs
from umbrage.nn.network import Network, Shape, StageOutput
from umbrage.training.data.encoding import Batch
from umbrage.training.objective import detail_loss, toxicity_loss
from umbrage.training.recipe import Loss, Teaching

_SWAPPED_SHARE = 0.15
_NEIGHBOURS = 24
_COMMON_TOKENS = 1000  # ids are in order of frequency; these are marks, punctuation and function words


class Teacher(nn.Module):
    def __init__(self, network: Network, embeddings: Tensor, student: Shape, settings: Teaching) -> None:
        super().__init__()
        self.network = network.requires_grad_(False)
        self.embeddings = nn.Buffer(embeddings.bfloat16(), persistent=False)
        directions = functional.normalize(embeddings - embeddings.mean(0))
        self.directions = nn.Buffer(directions.bfloat16(), persistent=False)
        self.settings = settings
        # Each of the student's stages ends on the teacher's layer of the same relative depth.
        ends = (*student.exits, student.layers)
        self._own_layers = [round(end * network.shape.layers / student.layers) - 1 for end in ends]
        self.bridges = nn.ModuleList(nn.Linear(student.width, network.shape.width) for _ in ends)
        for parameter in self.bridges.parameters():
            nn.init.zeros_(parameter)  # or their first, random guesses would shake the student

    @torch.no_grad()
    def with_other_words(self, batch: Batch) -> Batch:
        """In unlabelled rows, swap some tokens for neighbours: often inflections and translations.

        The data uses only part of the vocabulary. This passes on what the teacher knows of the rest.
        """
        unlabelled = batch.text_labels.isnan().all(1, keepdim=True)
        chance = torch.rand(batch.ids.shape, device=batch.ids.device) < _SWAPPED_SHARE
        places = (unlabelled & chance & (batch.ids >= _COMMON_TOKENS)).nonzero(as_tuple=True)
        similarity = self.directions[batch.ids[places]] @ self.directions[_COMMON_TOKENS:].T
        neighbours = similarity.topk(_NEIGHBOURS, sorted=False).indices + _COMMON_TOKENS
        choice = torch.randint(_NEIGHBOURS, (len(neighbours), 1), device=neighbours.device)
        return batch._replace(ids=batch.ids.index_put(places, neighbours.gather(1, choice)[:, 0]))

    def joined(
        self, losses: list[Tensor], batch: Batch, stages: list[StageOutput], weights: Loss
    ) -> list[Tensor]:
        """For each of the student's stages, each row's loss on its labels and the teacher's opinion."""
        (rows,) = batch.taught.nonzero(as_tuple=True)
        if not len(rows):
            return losses
        taught = self._losses(batch.ids[rows], batch.mask[rows], [each.of(rows) for each in stages], weights)
        return [
            own.index_put((rows,), self.settings.labels * own[rows] + added)
            for own, added in zip(losses, taught, strict=True)
        ]

    def _losses(self, ids: Tensor, mask: Tensor, stages: list[StageOutput], weights: Loss) -> list[Tensor]:
        with torch.no_grad():
            (*_, opinion), own_states = self.network.eval()(self.embeddings[ids].float(), mask)
            assert opinion.tokens is not None
            text = opinion.text.sigmoid()
            text[:, outputs.TARGET_TYPE] = opinion.text[:, outputs.TARGET_TYPE].softmax(1)
            tokens = opinion.tokens[..., : outputs.TOKEN_OUTPUTS].sigmoid()
            tokens = tokens.masked_fill(~mask[..., None], torch.nan)
        toxic, losses = text[:, outputs.TOXIC], []
        for stage, bridge, layer in zip(stages, self.bridges, self._own_layers, strict=True):
            logits = stage.text[:, outputs.TOXIC]
            agreement = toxicity_loss(logits, toxic, weights)
            # Probabilities hide the order among clear cases, and AUC depends on it.
            agreement = agreement + 0.1 * (logits - opinion.text[:, outputs.TOXIC]).square()
            agreement = agreement + detail_loss(stage, text, tokens, weights, if_toxic=toxic)
            loss = self.settings.outputs * agreement
            if self.settings.states:
                states = stage.aligned(_standardised(own_states[layer], mask))
                loss = loss + self.settings.states * _distance(bridge(stage.hidden), states)
            losses.append(loss)
        return losses


def _standardised(states: Tensor, mask: Tensor) -> Tensor:
    """Each channel to variance 1, or XLM-R's few huge ones would drown the rest. Padding becomes NaN."""
    weights = mask[..., None] / mask.sum()
    centred = states - (states * weights).sum((0, 1))
    standard = centred * ((centred.square() * weights).sum((0, 1)) + 1e-6).rsqrt()
    return standard.masked_fill_(~mask[..., None], torch.nan)


def _distance(guess: Tensor, states: Tensor) -> Tensor:
    real = ~states[..., 0].isnan()
    return ((guess - states.nan_to_num()).square().mean(2) * real).sum(1) / real.sum(1)
