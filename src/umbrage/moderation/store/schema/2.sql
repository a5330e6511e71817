-- From format 1 to format 2.

-- Standing warnings about what the platform makes impossible, as a JSON list.
ALTER TABLE sources ADD COLUMN notices TEXT NOT NULL DEFAULT '[]';

-- Every verdict from the desk, also those that were corrected or undone. `labels` holds what they teach.
CREATE TABLE verdicts (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,  -- chosen by the sender, so that sending it again does no harm
    decision INTEGER NOT NULL REFERENCES decisions ON DELETE CASCADE,
    finding TEXT NOT NULL CHECK (finding IN ('fine', 'toxic', 'helped')),
    approved TEXT NOT NULL,  -- JSON: the actions that may go ahead
    moderator TEXT NOT NULL,
    given_at REAL NOT NULL,
    undone_by TEXT,
    undone_at REAL
);
CREATE INDEX verdicts_by_decision ON verdicts (decision);
INSERT INTO verdicts (id, decision, finding, approved, moderator, given_at)
SELECT lower(hex(randomblob(16))), decision, iif(toxic, 'toxic', 'fine'),
       (SELECT json_group_array(id) FROM actions WHERE decision = l.decision AND state != 'cancelled' AND l.toxic),
       '', labelled_at
FROM labels AS l WHERE decision IS NOT NULL ORDER BY l.id;

-- The number of the verdict that stands. `queued` stays set under it, so that an undo finds its way back.
ALTER TABLE decisions ADD COLUMN verdict INTEGER;
UPDATE decisions SET queued = 1, verdict = (SELECT number FROM verdicts WHERE decision = decisions.id)
WHERE id IN (SELECT decision FROM verdicts);

ALTER TABLE decisions ADD COLUMN self_harm INTEGER NOT NULL DEFAULT 0;
-- JSON, where the policy counts offences: all that it takes to decide again.
ALTER TABLE decisions ADD COLUMN grounds TEXT;
-- These three come from triage.py.
ALTER TABLE decisions ADD COLUMN kinds TEXT NOT NULL DEFAULT '[]';
ALTER TABLE decisions ADD COLUMN urgency REAL NOT NULL DEFAULT 0;
ALTER TABLE decisions ADD COLUMN text_key TEXT;

DROP INDEX decisions_in_queue;
CREATE INDEX decisions_in_queue ON decisions (urgency DESC, id, kinds) WHERE queued AND verdict IS NULL;
CREATE INDEX decisions_by_verdict ON decisions (verdict, kinds) WHERE verdict IS NOT NULL;
CREATE INDEX decisions_by_text ON decisions (text_key) WHERE text_key IS NOT NULL;

-- An approved action is held until then, so that it can be undone.
ALTER TABLE actions ADD COLUMN due_at REAL NOT NULL DEFAULT 0;
-- The policy no longer asks for it, because the author's offences were counted anew.
ALTER TABLE actions ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0;

-- The posts that each open desk has, or will have next. A seat is one browser tab.
CREATE TABLE claims (
    decision INTEGER PRIMARY KEY REFERENCES decisions ON DELETE CASCADE,
    seat TEXT NOT NULL,
    moderator TEXT NOT NULL,
    claimed_at REAL NOT NULL
);
