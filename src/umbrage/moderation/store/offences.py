"""Counting an author's offences, and deciding again when people's verdicts change the count."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import msgspec

from umbrage import Analysis, Decision, Policy
from umbrage.moderation.store.actions import BEGUN, add_action, align_actions
from umbrage.moderation.store.database import DAY, Database, to_json
from umbrage.policy.decision import Step
from umbrage.policy.rules import Name

# For `decisions` joined with its standing verdict. A person outranks the model, and self-harm never counts.
IS_OFFENCE = "NOT self_harm AND coalesce(finding = 'toxic', model_says_toxic)"


@dataclass(frozen=True, kw_only=True)
class Grounds:
    """All that a decision rests on beside the analysis. It is stored, so the desk needs no policy file."""

    policy: Policy
    channel: tuple[Name, ...] = ()
    roles: tuple[Name, ...] = ()
    earlier_offences: int = 0

    @property
    def counts_offences(self) -> bool:
        return any(rule.min_offences for rule in self.policy.rules)

    def decide(self, analysis: Analysis) -> Decision:
        return self.policy.decide(
            analysis, channel=self.channel, roles=self.roles, earlier_offences=self.earlier_offences
        )


class Offence(NamedTuple):
    decision: int
    post_id: str
    written_at: float


def offences_of(database: Database, offender: str) -> list[Offence]:
    rows = database.query(
        f"""SELECT d.id, post_id, written_at FROM decisions AS d LEFT JOIN verdicts ON number = verdict
            WHERE offender = ? AND {IS_OFFENCE}""",
        offender,
    )
    return [Offence(*row) for row in rows]


def count_others(offences: Iterable[Offence], post_id: str, written_at: float, days: int) -> int:
    """A post counts once, however often it is edited."""
    since = written_at - days * DAY
    return len({offence.post_id for offence in offences if offence.written_at >= since} - {post_id})


def recount(database: Database, offender: str, first: int) -> None:
    """Applies the policy again to the author's posts from decision `first` on, where the count differs."""
    offences = offences_of(database, offender)
    rows = database.query(
        """SELECT id, post_id, written_at, grounds, analysis, verdict FROM decisions
           WHERE offender = ? AND id >= ? AND grounds IS NOT NULL""",
        *(offender, first),
    )
    for row in rows:
        grounds = msgspec.json.decode(row["grounds"], type=Grounds)
        earlier = (offence for offence in offences if offence.decision < row["id"])
        count = count_others(earlier, row["post_id"], row["written_at"], grounds.policy.offence_days)
        if count == grounds.earlier_offences:
            continue
        grounds = replace(grounds, earlier_offences=count)
        decision = grounds.decide(msgspec.json.decode(row["analysis"], type=Analysis))
        needs_a_person = _revise_actions(database, row["id"], decision.steps) or decision.queued
        database.change(
            "UPDATE decisions SET why = ?, grounds = ?, queued = queued OR ? WHERE id = ?",
            *(decision.reason, to_json(grounds), needs_a_person, row["id"]),
        )


def _revise_actions(database: Database, decision: int, steps: tuple[Step, ...]) -> bool:
    """Withdraws what is no longer asked for. Returns whether any is new: that one waits for a person."""
    missing = set(steps)
    for id, text, state in database.query("SELECT id, step, state FROM actions WHERE decision = ?", decision):
        step = msgspec.json.decode(text, type=Step)
        database.change("UPDATE actions SET withdrawn = ? WHERE id = ?", step not in steps, id)
        missing -= {other for other in steps if other == step or (state in BEGUN and other.kind == step.kind)}
    for step in steps:
        if step in missing:
            add_action(database, decision, step, needs_approval=True)
    align_actions(database, decision)
    return bool(missing)
