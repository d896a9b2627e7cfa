-- Each table that is read is a view that first sleeps as long as `delays` says. Queries then take
-- as long as on a large database, without the CPU, and the recorder can make one of them slow.
CREATE TABLE delays (name text PRIMARY KEY, ms real);
INSERT INTO delays VALUES ('bikes', 6), ('photos', 3), ('specifications', 30), ('reviews', 18),
    ('tariffs', 16), ('disputes', 70), ('invoices', 8), ('lines', 4);

CREATE FUNCTION delay(text) RETURNS boolean LANGUAGE sql
    RETURN (SELECT pg_sleep(ms * (0.7 + 0.6 * random()) / 1000) IS NOT NULL FROM delays WHERE name = $1);

CREATE VIEW bikes AS SELECT id, id % 5 AS station, 'Roadster ' || id AS model, 150 + id AS cents
    FROM generate_series(0, 59) id WHERE (SELECT delay('bikes'));
CREATE VIEW photos AS SELECT id, id % 60 AS bike
    FROM generate_series(0, 119) id WHERE (SELECT delay('photos'));
CREATE VIEW specifications AS SELECT id, 3 + id % 8 AS gears
    FROM generate_series(0, 59) id WHERE (SELECT delay('specifications'));
CREATE VIEW reviews AS SELECT id % 60 AS bike, repeat(md5(id::text), 4) AS body
    FROM generate_series(0, 299) id WHERE (SELECT delay('reviews'));
CREATE VIEW tariffs AS SELECT bike, 150 + bike AS cents
    FROM generate_series(0, 59) bike WHERE (SELECT delay('tariffs'));
CREATE VIEW disputes AS SELECT rider
    FROM generate_series(0, 49, 7) rider WHERE (SELECT delay('disputes'));
CREATE VIEW invoices AS SELECT id, id % 50 AS rider
    FROM generate_series(0, 479) id WHERE (SELECT delay('invoices'));
CREATE VIEW lines AS SELECT id, id % 480 AS invoice
    FROM generate_series(0, 959) id WHERE (SELECT delay('lines'));
CREATE UNLOGGED TABLE charges (id serial, rider integer);
