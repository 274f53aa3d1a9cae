-- A claim writes a second version of every row on a page. If they all fit there, it touches no
-- index, and takes half the time. This holds for new pages, and rewrites nothing.
ALTER TABLE nightchart.ledger SET (fillfactor = 48);

-- For the monitor, which may not read `content`, even to see whether it is null.
ALTER TABLE nightchart.models ADD is_removed boolean GENERATED ALWAYS AS (content IS NULL) STORED;
