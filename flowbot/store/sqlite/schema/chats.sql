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
