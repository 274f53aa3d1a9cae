"""Split normalized text into lines, headings, passages, clauses and table cells."""
