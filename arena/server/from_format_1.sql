-- Brings a server.db of format 1 to the format of schema.sql.

ALTER TABLE contest ADD final_left REAL;
ALTER TABLE contest ADD final_problem TEXT;
ALTER TABLE contest ADD finals_set_aside INTEGER NOT NULL DEFAULT 0;
ALTER TABLE contest ADD deadline REAL;
ALTER TABLE contest ADD lifted_deadline REAL;
ALTER TABLE contest ADD retry_house INTEGER NOT NULL DEFAULT 0;
UPDATE contest SET deadline = closed_at WHERE NOT EXISTS (SELECT 1 FROM actions WHERE what = 'closed the contest');

ALTER TABLE people ADD entered_as TEXT;
CREATE UNIQUE INDEX people_by_entered_as ON people (entered_as);

ALTER TABLE submissions ADD check_began REAL;
ALTER TABLE submissions ADD problem TEXT;
CREATE INDEX submissions_with_problem ON submissions (person) WHERE problem IS NOT NULL;

ALTER TABLE challenges ADD submission INTEGER REFERENCES submissions;
UPDATE challenges SET submission = (SELECT current FROM people WHERE people.id = person) WHERE state = 'queued';

CREATE TABLE sent_forms (digest TEXT PRIMARY KEY, outcome TEXT NOT NULL) WITHOUT ROWID;
