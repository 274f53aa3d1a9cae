"""Database access, grouped by domain: source, queue, results, worklist and model registry."""
