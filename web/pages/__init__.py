"""Self-contained HTML pages for item audits and for model evaluations and comparisons."""
