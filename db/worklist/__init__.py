"""Worklist storage: users, scopes, sessions, verdicts and the access log."""
