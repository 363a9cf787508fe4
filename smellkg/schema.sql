-- The first three tables are the truth. The others follow from them.

CREATE TABLE items (
    id TEXT PRIMARY KEY,
    origin TEXT NOT NULL,       -- the full path or URL, which is never published
    fingerprint TEXT NOT NULL,  -- of all that went into the findings
    catalogued TEXT NOT NULL,   -- what the catalogue said of its file, as JSON
    record TEXT NOT NULL,       -- records.Item as JSON
    text TEXT                   -- of a document: what the offsets refer to
);
CREATE INDEX items_by_origin ON items (origin);

CREATE TABLE findings (
    id INTEGER PRIMARY KEY,
    item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
    kind TEXT NOT NULL,
    language TEXT,
    record TEXT NOT NULL        -- records.Passage, Picture or Observation as JSON
);
CREATE INDEX findings_by_item ON findings (item);

CREATE TABLE embeddings (
    item TEXT PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    encoder TEXT NOT NULL,
    vector BLOB NOT NULL        -- little-endian float16, of unit length
);

-- The graph catches up from here.
CREATE TABLE changes (id INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT NOT NULL UNIQUE);

CREATE TABLE evidence (
    concept TEXT NOT NULL,
    finding INTEGER NOT NULL REFERENCES findings ON DELETE CASCADE,
    weight REAL NOT NULL,       -- for ranking: 1 or more, unless the concept is only mentioned
    PRIMARY KEY (concept, finding)
) WITHOUT ROWID;
CREATE INDEX evidence_by_finding ON evidence (finding);

CREATE TABLE facets (
    finding INTEGER NOT NULL REFERENCES findings ON DELETE CASCADE,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (finding, name, value)
) WITHOUT ROWID;

-- Its rowid is the finding's id.
CREATE VIRTUAL TABLE words USING fts5 (text);
CREATE TRIGGER forget_words AFTER DELETE ON findings BEGIN
    DELETE FROM words WHERE rowid = old.id;
END;
