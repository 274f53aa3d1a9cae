"""Map questionnaire items to the DSM-5 ADHD symptoms."""
