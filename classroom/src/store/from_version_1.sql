-- Each id is made from what it stands for, so two copies that are upgraded apart still merge.
INSERT INTO change (id, act, subject, field, value, work, scale)
SELECT id, id, student, 'score:' || dimension, points, work, '{"points":[0,1,2]}'
FROM (SELECT *, student || '-' || hex(dimension) || '-' || points || '-' || hex(work) AS id FROM score);

DROP TABLE score;
ALTER TABLE student DROP COLUMN comment;
