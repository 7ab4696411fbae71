-- Format 2 of server.db: all that the site knows beyond the matches. Times are seconds since 1970.

CREATE TABLE contest (
    secret      TEXT NOT NULL,                  -- signs the cookies
    url         TEXT,                           -- where the site was last served
    file        TEXT,                           -- the contest file that it was last served with
    anonymous   INTEGER NOT NULL DEFAULT 0,
    paused      INTEGER NOT NULL DEFAULT 0,
    closed_at   REAL,                           -- by an organiser, or once the final has begun
    final       TEXT,                           -- 'playing' or 'over'
    finalists   TEXT,                           -- JSON: the final's settings, and its names and submissions by seeding
    final_left  REAL,                           -- about how many seconds the final still needs
    final_problem TEXT,                         -- what stopped the final, until it plays again
    finals_set_aside INTEGER NOT NULL DEFAULT 0,
    deadline    REAL,                           -- the contest file's, as it was when the contest was last open
    lifted_deadline REAL,                       -- one that had passed when an organiser opened the contest again
    retry_house INTEGER NOT NULL DEFAULT 0      -- as wants_retry below, for the house's bots
);

CREATE TABLE people (
    id           INTEGER PRIMARY KEY,
    name         TEXT NOT NULL,
    name_key     TEXT NOT NULL UNIQUE,          -- the same for names that look the same
    student_id   TEXT UNIQUE,
    is_organiser INTEGER NOT NULL,
    token_hash   TEXT NOT NULL UNIQUE,
    withdrawn    INTEGER NOT NULL DEFAULT 0,
    current      INTEGER REFERENCES submissions,
    wants_retry  INTEGER NOT NULL DEFAULT 0,    -- an organiser has asked to give a benched version another try
    entered_as   TEXT                           -- the name in results.db, if it was changed after an upload
);
CREATE UNIQUE INDEX people_by_entered_as ON people (entered_as);

CREATE TABLE submissions (
    id          INTEGER PRIMARY KEY,
    person      INTEGER NOT NULL REFERENCES people,
    arrived     REAL NOT NULL,
    file_name   TEXT NOT NULL,
    digest      TEXT NOT NULL,                  -- the file is uploads/DIGEST/FILE_NAME
    size        INTEGER NOT NULL,
    state       TEXT NOT NULL DEFAULT 'queued', -- then 'checking', and 'accepted' or 'rejected', or 'overtaken'
    version     TEXT,                           -- as in results.db
    pace        REAL,                           -- a first guess at the seconds that it takes of a rotation
    log         TEXT NOT NULL DEFAULT '',
    check_began REAL,
    problem     TEXT                            -- why this machine cannot check or start it, while that lasts
);
CREATE INDEX submissions_by_person ON submissions (person);
CREATE INDEX submissions_by_state ON submissions (state);
CREATE INDEX submissions_with_problem ON submissions (person) WHERE problem IS NOT NULL;

CREATE TABLE challenges (
    id          INTEGER PRIMARY KEY,
    person      INTEGER NOT NULL REFERENCES people,
    arrived     REAL NOT NULL,
    rival       TEXT NOT NULL,                  -- empty in a solo task
    pairs       INTEGER NOT NULL,               -- how many rotations were asked for
    state       TEXT NOT NULL DEFAULT 'queued', -- then 'over' or 'cancelled'
    played      TEXT NOT NULL DEFAULT '[]',     -- JSON: the ids of its rotations in results.db
    submission  INTEGER REFERENCES submissions  -- the one that plays it, which format 1 did not store
);
CREATE INDEX challenges_by_person ON challenges (person);
CREATE INDEX challenges_by_state ON challenges (state);

-- Each person's latest match against bots.
CREATE TABLE tables (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    person      INTEGER NOT NULL UNIQUE REFERENCES people,
    seats       TEXT NOT NULL,                  -- JSON: each bot's name, and null for the person
    state       TEXT NOT NULL DEFAULT 'queued', -- then 'playing' and 'over'
    position    TEXT NOT NULL DEFAULT '{}',     -- JSON: only what the person may see
    step        INTEGER NOT NULL DEFAULT 0,     -- counts the positions
    choice      INTEGER,                        -- the person's answer to this position
    ending      TEXT
);

-- The forms that have been acted on, so that one which is sent again gets the same answer.
CREATE TABLE sent_forms (
    digest      TEXT PRIMARY KEY,
    outcome     TEXT NOT NULL                   -- JSON
) WITHOUT ROWID;

CREATE TABLE actions (
    id          INTEGER PRIMARY KEY,
    time        REAL NOT NULL,
    who         TEXT NOT NULL,
    what        TEXT NOT NULL
);
