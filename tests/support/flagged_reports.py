"""Short fictional reports with known facts and flags."""


def build_report(fsiq, impression="No diagnosis is given at this time.", history=""):
    return (
        f"Background\nHe is in the third grade and lives with his parents. {history}\n"
        f"Test Results\nOn the WISC-V, his Full Scale IQ was {fsiq}.\n"
        f"Diagnostic Impression\n{impression}"
    )


LOW_IQ_REPORT = build_report(62)
ADHD_REPORT = build_report(101, "Attention-Deficit/Hyperactivity Disorder, combined presentation")
SELF_HARM_REPORT = build_report(99, history="He reported suicidal ideation last week.")
