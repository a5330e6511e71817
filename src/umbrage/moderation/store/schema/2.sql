-- From format 1 to format 2.

-- Standing warnings about what the platform makes impossible, as a JSON list.
ALTER TABLE sources ADD COLUMN notices TEXT NOT NULL DEFAULT '[]';
