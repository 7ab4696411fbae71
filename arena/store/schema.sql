-- Format 2 of results.db. A change that an earlier release cannot ignore needs a new user_version and a migration.

CREATE TABLE tournament (
    settings    TEXT NOT NULL,      -- JSON: see Settings
    first_pair  INTEGER NOT NULL    -- where the numbering of the present schedule starts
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
    benched_at  INTEGER,            -- the pair that decided it
    UNIQUE (name, version)
);

-- Two teams, whatever the game's seats: 0 and 2, and 1 and 3. See seating().
CREATE TABLE lineups (
    id          INTEGER PRIMARY KEY,
    seat0       INTEGER NOT NULL REFERENCES bots,
    seat1       INTEGER NOT NULL REFERENCES bots,
    seat2       INTEGER NOT NULL REFERENCES bots,
    seat3       INTEGER NOT NULL REFERENCES bots,
    UNIQUE (seat0, seat1, seat2, seat3)
);

-- All that ratings need, kept narrow so that they are quick. The "first team" is the lineup's 0 and 2.
CREATE TABLE pairs (
    id          INTEGER PRIMARY KEY,        -- the place in the schedule
    lineup      INTEGER NOT NULL REFERENCES lineups,
    number      INTEGER NOT NULL,           -- how many pairs of this lineup came before
    round       INTEGER NOT NULL,
    won_a       INTEGER NOT NULL,           -- 1 if the first team won the first match, and 0.5 for a draw
    won_b       INTEGER NOT NULL,
    blame_a     INTEGER REFERENCES bots,    -- who forfeited the first match
    blame_b     INTEGER REFERENCES bots,
    lead        INTEGER NOT NULL,           -- the first team's points less the second's; may be a fraction
    deals       INTEGER NOT NULL,           -- deals, or matches in a game without deals, played to their end
    UNIQUE (lineup, number)
);

-- Every pair that was stored, so that a deleted one can be noticed.
CREATE TABLE written_pairs (id INTEGER PRIMARY KEY);

CREATE TABLE matches (
    id          INTEGER PRIMARY KEY,        -- 2 * pair, plus 1 for the second match
    winner      INTEGER NOT NULL,           -- the side, or -1 for a draw
    score0      INTEGER NOT NULL,           -- may be a fraction
    score1      INTEGER NOT NULL,
    reason      TEXT NOT NULL,
    deals       BLOB NOT NULL               -- the plays, as the game packs them
);

CREATE TABLE faults (
    match       INTEGER PRIMARY KEY REFERENCES matches,
    seat        INTEGER NOT NULL,
    kind        TEXT NOT NULL,
    message     TEXT NOT NULL,
    stderr      TEXT NOT NULL,
    turn        TEXT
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
