"""Classify psychological reports and quote the words that support each class."""
