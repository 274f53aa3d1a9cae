"""Decide whether words are asserted, about whom, and of what time."""
