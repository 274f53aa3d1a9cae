"""Benchmarks of nightchart, and the baselines that they compare it with."""
