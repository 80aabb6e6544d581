-- Each id is made from what it stands for, so two copies that are upgraded apart still merge.
INSERT INTO change (id, act, subject, field, value, work)
SELECT id, id, student, 'score:' || dimension, points, work
FROM (SELECT *, student || '-' || hex(dimension) || '-' || points || '-' || hex(work) AS id FROM score);

DROP TABLE score;
ALTER TABLE student DROP COLUMN comment;
