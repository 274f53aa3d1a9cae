"""The worker node: its process pool, heartbeat, model cache, logging and metrics."""
