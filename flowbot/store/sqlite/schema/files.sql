-- The content comes last, so that the other columns are read without it.
CREATE TABLE files (
    namespace TEXT NOT NULL,
    id TEXT NOT NULL,
    owner TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    filename TEXT NOT NULL,
    content_type TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (namespace, id)
);

CREATE INDEX files_by_owner ON files (namespace, owner);

CREATE INDEX files_by_expiry ON files (namespace, expires_at);

CREATE TABLE link_secrets (namespace TEXT PRIMARY KEY, secret BLOB NOT NULL);
