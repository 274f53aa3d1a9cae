"""Report classification, item mapping and questionnaire scoring, usable without any server."""
