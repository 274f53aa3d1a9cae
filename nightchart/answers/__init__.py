"""Scoring keys, and the scoring of patients', parents' and teachers' questionnaire responses."""
