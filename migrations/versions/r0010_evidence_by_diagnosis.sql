SET LOCAL search_path = nightchart;

CREATE OR REPLACE VIEW current_evidence AS
SELECT id AS report_id, quotes.*
FROM report_results, json_to_recordset(evidence) AS quotes (
    rank int, supports text, contribution float, ngram text, start_char int, end_char int,
    quote text, sentence text, assertion text, sentence_start int, sentence_end int, section text,
    bearing text, diagnosis text, direction text
)
WHERE is_current;
