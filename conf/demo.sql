-- The database that ./rowgate makes and serves when it is given no command.
CREATE TABLE user_scores (
  user_id       INTEGER PRIMARY KEY,
  score         INTEGER NOT NULL DEFAULT 0,
  updated_at_ms INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER))
);

WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < 100)
INSERT INTO user_scores (user_id, score) SELECT id, (id * 37 + 45) % 100 FROM ids;
