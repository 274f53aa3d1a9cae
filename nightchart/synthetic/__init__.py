"""Seeded generators of synthetic patients, reports and answers, for the demo and the tests."""
