"""The symptom counts that DSM-5 requires for ADHD, of the nine in either domain."""

MIN_ADULT_AGE_YEARS = 17
CHILD_SYMPTOM_THRESHOLD, ADULT_SYMPTOM_THRESHOLD = 6, 5
DOMAINS_BY_PREFIX = {"IA": "inattention", "HI": "hyperactivity_impulsivity"}
