"""The review page, the worklist, and the base templates that all HTML pages share."""
