"""The nightly schedule, the tick that advances a run, and monitors that wait for completion."""
