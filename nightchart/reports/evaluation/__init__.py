"""Evaluate predictions against confirmed diagnoses, for one deployed model or a pair of models."""
