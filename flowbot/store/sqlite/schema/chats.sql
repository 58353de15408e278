-- A chat's key is its namespace, its flow's identifier and its id, joined by U+001F.
CREATE TABLE chats (
    key TEXT PRIMARY KEY,
    chat BLOB NOT NULL,
    recent BLOB,
    idle_at INTEGER NOT NULL,
    due INTEGER,
    waiting INTEGER
);

CREATE INDEX chats_due ON chats (due) WHERE due IS NOT NULL;

CREATE INDEX chats_waiting ON chats (waiting) WHERE waiting IS NOT NULL;

CREATE TABLE inbox (
    key TEXT NOT NULL,
    position INTEGER NOT NULL,
    event_id TEXT NOT NULL,
    event BLOB NOT NULL,
    owner TEXT NOT NULL,
    until INTEGER NOT NULL,
    runs INTEGER NOT NULL,
    PRIMARY KEY (key, position)
) WITHOUT ROWID;

CREATE TABLE turns (
    key TEXT NOT NULL,
    event_id TEXT NOT NULL,
    receipt_until INTEGER NOT NULL,
    in_history INTEGER NOT NULL,
    entry BLOB NOT NULL
);

CREATE INDEX turns_by_event ON turns (key, event_id);

CREATE INDEX turns_in_order ON turns (key) WHERE in_history;

CREATE TABLE outbox (key TEXT NOT NULL, queue TEXT NOT NULL, item BLOB NOT NULL);

CREATE INDEX outbox_in_order ON outbox (key, queue);

CREATE TABLE senders (
    key TEXT NOT NULL,
    queue TEXT NOT NULL,
    owner TEXT NOT NULL,
    until INTEGER NOT NULL,
    PRIMARY KEY (key, queue)
) WITHOUT ROWID;

CREATE INDEX senders_due ON senders (queue, until);

-- Inserting here commits a turn in one statement, which is cheaper than a transaction of several.
-- It changes nothing if the lease was lost. A `due` or `waiting` of -1 means none.
CREATE VIEW commits (
    key, owner, event_id, chat, recent, idle_at, due, waiting, receipt_until, in_history, entry
) AS SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 WHERE 0;

CREATE TRIGGER commit_turn INSTEAD OF INSERT ON commits BEGIN
    DELETE FROM inbox WHERE key = new.key AND event_id = new.event_id AND owner = new.owner;
    SELECT raise(IGNORE) WHERE changes() = 0;
    INSERT INTO chats VALUES
        (new.key, new.chat, new.recent, new.idle_at, nullif(new.due, -1), nullif(new.waiting, -1))
    ON CONFLICT DO UPDATE SET chat = excluded.chat, recent = excluded.recent,
        idle_at = excluded.idle_at, due = excluded.due, waiting = excluded.waiting;
    INSERT INTO turns VALUES (new.key, new.event_id, new.receipt_until, new.in_history, new.entry);
END;
