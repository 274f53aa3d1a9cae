"""The worklist: a web application in which physicians read reports and record verdicts."""
