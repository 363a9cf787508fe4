-- The truth.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO settings VALUES
    ('era', hex(randomblob(8))),      -- renewed when all that follows from the truth is out of date
    ('secret', hex(randomblob(32)));  -- keys the pseudonyms

CREATE TABLE items (
    id TEXT PRIMARY KEY,
    origin TEXT NOT NULL,       -- the full path or URL, which is never published
    fingerprint TEXT NOT NULL,  -- of all that went into the findings
    catalogued TEXT NOT NULL,   -- what the catalogue said of its file, as JSON
    record TEXT NOT NULL        -- records.Item as JSON
);
CREATE INDEX items_by_origin ON items (origin);

CREATE TABLE texts (
    item TEXT PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    text TEXT NOT NULL          -- of a document: what the offsets refer to
);

CREATE TABLE findings (
    id INTEGER PRIMARY KEY,
    item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
    record TEXT NOT NULL,       -- records.Passage, Picture or Observation as JSON
    uncorrected TEXT            -- the same as the models gave it, if a correction applies
);
CREATE INDEX findings_by_item ON findings (item);

CREATE TABLE embeddings (
    item TEXT PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    encoder TEXT NOT NULL,
    vector BLOB NOT NULL        -- of a picture: little-endian float16, of unit length
);

CREATE TABLE meanings (
    finding INTEGER PRIMARY KEY REFERENCES findings ON DELETE CASCADE,
    vector BLOB NOT NULL        -- of a passage, likewise, by the 'sentence encoder' of the settings
);

CREATE TABLE imports (
    origin TEXT PRIMARY KEY,
    digest TEXT NOT NULL,       -- of the RDF file as it was given
    file TEXT NOT NULL,         -- its statements among the files, as gzipped N-Quads
    concepts TEXT NOT NULL      -- what it says of SKOS concepts, as N-Triples
);

-- The items of other collections that imports describe, with a digest of what they say.
CREATE TABLE claims (
    iri TEXT NOT NULL,
    origin TEXT NOT NULL REFERENCES imports ON DELETE CASCADE,
    digest INTEGER NOT NULL,
    PRIMARY KEY (iri, origin)
);

-- Corrections and entries do not cascade: they outlive a changed file, and a new model.
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item TEXT NOT NULL,
    record TEXT NOT NULL        -- curation.applying.Correction as JSON
);
CREATE INDEX corrections_by_item ON corrections (item);

CREATE TABLE lists (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, note TEXT NOT NULL);

CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    list INTEGER NOT NULL REFERENCES lists ON DELETE CASCADE,
    position INTEGER NOT NULL,
    item TEXT NOT NULL,
    quotation TEXT NOT NULL,    -- a passage's text; empty for a picture or an observation
    note TEXT NOT NULL,
    UNIQUE (item, quotation, list)
);

-- What follows from it.

-- The graph catches up from here.
CREATE TABLE changes (id INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT NOT NULL UNIQUE);

-- An item's rows of the search index, packed as storage.indexing says, so that it loads at once.
CREATE TABLE summaries (
    first_finding INTEGER PRIMARY KEY REFERENCES findings ON DELETE CASCADE,
    findings BLOB NOT NULL,
    evidence BLOB NOT NULL,
    phrases BLOB NOT NULL
);

-- The strings that those rows name by number.
CREATE TABLE labels (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (kind, text)
);

-- Its rowid is the finding's id.
CREATE VIRTUAL TABLE words USING fts5 (text);
CREATE TRIGGER forget_words AFTER DELETE ON findings BEGIN
    DELETE FROM words WHERE rowid = old.id;
END;
