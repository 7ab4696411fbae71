-- Format 3 of results.db. A change that an earlier release cannot ignore needs a new user_version and a migration.

CREATE TABLE tournament (
    settings    TEXT NOT NULL,      -- JSON: see Settings
    first_rotation INTEGER NOT NULL -- where the numbering of the present schedule starts
);

-- One row per version of a bot. Rows are never deleted.
CREATE TABLE bots (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL,
    version     TEXT NOT NULL,      -- with +1, +2 and so on for another try after benching
    generation  INTEGER NOT NULL,   -- how many versions of this name came before
    source      TEXT NOT NULL,      -- a house bot's name or a path
    args        TEXT NOT NULL,      -- JSON list
    active      INTEGER NOT NULL,   -- 0 once removed or replaced
    benched     TEXT,               -- the reason
    benched_at  INTEGER,            -- the rotation that decided it
    bench_cause TEXT,               -- see BenchCause
    UNIQUE (name, version)
);

CREATE TABLE lineups (
    id          INTEGER PRIMARY KEY,
    bots        TEXT NOT NULL UNIQUE        -- JSON list of ids: see Lineup
);

-- A lineup's matches on one chance: as many as the game has sides.
CREATE TABLE rotations (
    id          INTEGER PRIMARY KEY,        -- the place in the schedule
    lineup      INTEGER NOT NULL REFERENCES lineups,
    number      INTEGER NOT NULL,           -- how many rotations of this lineup came before
    round       INTEGER NOT NULL,
    units       INTEGER NOT NULL,           -- deals, or matches in a game without deals, played to their end
    UNIQUE (lineup, number)
);

-- Every rotation that was stored, so that a deleted one can be noticed.
CREATE TABLE written_rotations (id INTEGER PRIMARY KEY);

CREATE TABLE matches (
    id          INTEGER PRIMARY KEY,        -- the rotation times the number of sides, plus the leg from 0
    reason      TEXT NOT NULL,
    plays       BLOB NOT NULL               -- as the game packs them
);

-- How each side finished. It is apart from the plays, so that the ratings are quick. seating() says who sat there.
CREATE TABLE results (
    match       INTEGER NOT NULL REFERENCES matches,
    side        INTEGER NOT NULL,
    place       INTEGER NOT NULL,           -- from 1, and equal for a tie
    score       INTEGER,                    -- may be a fraction
    PRIMARY KEY (match, side)
) WITHOUT ROWID;

CREATE TABLE faults (
    match       INTEGER NOT NULL REFERENCES matches,
    number      INTEGER NOT NULL,           -- how many faults of this match came before
    bot         INTEGER NOT NULL REFERENCES bots,
    seat        INTEGER NOT NULL,
    kind        TEXT NOT NULL,
    message     TEXT NOT NULL,
    stderr      TEXT NOT NULL,
    turn        TEXT,
    cause       TEXT,                       -- why it failed to start, where that is known
    PRIMARY KEY (match, number)
);

-- What a seat's replies said beside their plays. It is as private as the bot's log.
CREATE TABLE notes (
    match       INTEGER NOT NULL REFERENCES matches,
    seat        INTEGER NOT NULL,
    bot         INTEGER NOT NULL REFERENCES bots,
    notes       BLOB NOT NULL,      -- as Journal packs them
    PRIMARY KEY (match, seat)
);

-- A histogram of CPU time per move. A bucket starts at `nanoseconds` and is at most an eighth of that wide.
CREATE TABLE think_times (
    bot         INTEGER NOT NULL REFERENCES bots,
    nanoseconds INTEGER NOT NULL,
    moves       INTEGER NOT NULL,
    PRIMARY KEY (bot, nanoseconds)
) WITHOUT ROWID;

-- The meetings of a Swiss or knockout round: see Meeting.
CREATE TABLE meetings (
    round       INTEGER NOT NULL,
    slot        INTEGER NOT NULL,
    first       INTEGER NOT NULL REFERENCES bots,
    second      INTEGER REFERENCES bots,
    first_wins  INTEGER NOT NULL,   -- a draw counts as half
    second_wins INTEGER NOT NULL,
    winner      INTEGER REFERENCES bots,
    decided_by  TEXT,
    PRIMARY KEY (round, slot)
) WITHOUT ROWID;
