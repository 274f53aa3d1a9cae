"""The `demo` command: train a model and run a night on synthetic records."""
