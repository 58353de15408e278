-- A space is a namespace, percent-encoded, a colon and a collection's name.
-- `position` is the write order. AUTOINCREMENT never gives a number twice, even after a delete.
-- `written_at` is the engine's time at the write: a restored row's `updated_at` is not.
CREATE TABLE records (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    space TEXT NOT NULL,
    key TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    history INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    id TEXT NOT NULL,
    writer TEXT NOT NULL,
    written_at INTEGER NOT NULL,
    verbatim INTEGER NOT NULL,
    tags TEXT NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (space, key)
);

CREATE INDEX records_by_position ON records (space);

CREATE INDEX records_by_time ON records (space, updated_at);

CREATE INDEX records_by_expiry ON records (space, expires_at);

CREATE TABLE record_versions (
    position INTEGER PRIMARY KEY,
    space TEXT NOT NULL,
    key TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    tags TEXT NOT NULL,
    data BLOB NOT NULL
);

CREATE INDEX record_versions_by_key ON record_versions (space, key);

CREATE INDEX record_versions_by_time ON record_versions (space, updated_at);

CREATE TABLE record_tags (
    space TEXT NOT NULL,
    tag TEXT NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (space, tag, key)
) WITHOUT ROWID;

CREATE TABLE record_tag_counts (
    space TEXT NOT NULL,
    tag TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (space, tag)
) WITHOUT ROWID;

CREATE TABLE record_receipts (
    space TEXT NOT NULL,
    token TEXT NOT NULL,
    namespace TEXT NOT NULL,
    until INTEGER NOT NULL,
    receipt BLOB NOT NULL,
    UNIQUE (space, token)
);

CREATE INDEX record_receipts_by_expiry ON record_receipts (namespace, until);

-- The triggers let one statement be a whole write.
CREATE TRIGGER tag_new_record AFTER INSERT ON records WHEN new.tags != '[]' BEGIN
    INSERT INTO record_tags SELECT new.space, value, new.key FROM json_each(new.tags);
END;

CREATE TRIGGER retag_record AFTER UPDATE ON records WHEN new.tags != old.tags BEGIN
    DELETE FROM record_tags
    WHERE space = old.space AND key = old.key AND tag IN (SELECT value FROM json_each(old.tags));
    INSERT INTO record_tags SELECT new.space, value, new.key FROM json_each(new.tags);
END;

CREATE TRIGGER keep_version AFTER UPDATE ON records WHEN new.history OR old.history BEGIN
    INSERT INTO record_versions
    SELECT old.position, old.space, old.key, old.updated_at, old.tags, old.data
    WHERE new.verbatim OR (new.updated_at, new.writer, new.tags, new.data)
        != (old.updated_at, old.writer, old.tags, old.data);
    DELETE FROM record_versions WHERE position IN (
        SELECT position FROM record_versions WHERE space = old.space AND key = old.key
        ORDER BY position DESC
        LIMIT -1 OFFSET iif(old.expires_at > new.written_at, new.history, 0)
    );
END;

CREATE TRIGGER forget_record AFTER DELETE ON records WHEN old.history OR old.tags != '[]' BEGIN
    DELETE FROM record_tags
    WHERE space = old.space AND key = old.key AND tag IN (SELECT value FROM json_each(old.tags));
    DELETE FROM record_versions WHERE space = old.space AND key = old.key;
END;

CREATE TRIGGER count_tag AFTER INSERT ON record_tags BEGIN
    INSERT INTO record_tag_counts VALUES (new.space, new.tag, 1)
    ON CONFLICT DO UPDATE SET count = count + 1;
END;

CREATE TRIGGER uncount_tag AFTER DELETE ON record_tags BEGIN
    DELETE FROM record_tag_counts WHERE space = old.space AND tag = old.tag AND count = 1;
    UPDATE record_tag_counts SET count = count - 1 WHERE space = old.space AND tag = old.tag;
END;

-- So a store that nobody sweeps stays in bounds.
CREATE TRIGGER reap_records AFTER INSERT ON records WHEN random() & 15 = 0 BEGIN
    DELETE FROM records WHERE position IN (
        SELECT position FROM records
        WHERE space = new.space AND expires_at <= new.written_at LIMIT 64
    );
END;
