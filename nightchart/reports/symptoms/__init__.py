"""Find the DSM-5 symptoms of ADHD and the adaptive deficits that a report describes."""
