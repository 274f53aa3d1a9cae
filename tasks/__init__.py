"""The Celery task, the steps of a night, and the record type of each pool."""
