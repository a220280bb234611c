-- The event log is the truth. A session's row holds its head, and what can be derived from the log again.
CREATE TABLE sessions (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    name    TEXT NOT NULL UNIQUE COLLATE NOCASE,
    seq     INTEGER NOT NULL DEFAULT 0,
    hash    BLOB NOT NULL DEFAULT x'',
    summary TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE TABLE events (
    id      INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    seq     INTEGER NOT NULL,
    hash    BLOB NOT NULL, -- SHA-256 of the hash before it, then `entry`
    entry   TEXT NOT NULL,
    UNIQUE (session, seq)
) STRICT;

-- A session's state at some point, so that opening it replays only what came after.
CREATE TABLE states (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    version TEXT NOT NULL,
    state   TEXT NOT NULL
) STRICT;

CREATE TABLE revisions (
    session  INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    seq      INTEGER NOT NULL,
    at       INTEGER NOT NULL, -- milliseconds since 1970
    hash     TEXT NOT NULL,
    title    TEXT NOT NULL,
    diagrams INTEGER NOT NULL,
    PRIMARY KEY (session, revision)
) STRICT, WITHOUT ROWID;

-- This key is what makes a revision run once, whatever the code above it does.
CREATE TABLE runs (
    session  INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (session, revision),
    FOREIGN KEY (session, revision) REFERENCES revisions ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE TABLE people (
    name  TEXT PRIMARY KEY COLLATE NOCASE,
    role  TEXT NOT NULL,
    email TEXT
) STRICT;

CREATE TABLE keys (
    fingerprint TEXT PRIMARY KEY,
    person      TEXT NOT NULL COLLATE NOCASE REFERENCES people ON DELETE CASCADE,
    line        TEXT NOT NULL
) STRICT;

CREATE TABLE invitations (
    login_hash BLOB PRIMARY KEY,
    person     TEXT NOT NULL COLLATE NOCASE,
    role       TEXT NOT NULL,
    expires    INTEGER NOT NULL,
    inviter    TEXT NOT NULL COLLATE NOCASE
) STRICT;

-- Their sessions stay closed when the configuration no longer lists them.
CREATE TABLE limited_workspaces (
    path BLOB PRIMARY KEY
) STRICT, WITHOUT ROWID;

-- How far each person has read.
CREATE TABLE bookmarks (
    session  INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    person   TEXT NOT NULL COLLATE NOCASE,
    seq      INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (session, person)
) STRICT, WITHOUT ROWID;

-- Saved prompts. One with no session is its workspace's.
CREATE TABLE shelves (
    workspace TEXT NOT NULL,
    session   INTEGER REFERENCES sessions ON DELETE CASCADE,
    shelf     TEXT NOT NULL,
    person    TEXT NOT NULL,
    prompt    TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX one_prompt_a_shelf ON shelves (workspace, shelf, ifnull(session, 0));

-- One chain for the whole server. It outlives sessions and people. AUTOINCREMENT remembers its length.
CREATE TABLE audit (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    hash   BLOB NOT NULL,
    record TEXT NOT NULL
) STRICT;

-- The words of what people and the agent wrote, for `search`. A row's id is its event's.
CREATE VIRTUAL TABLE words USING fts5 (
    text, workspace,
    content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
