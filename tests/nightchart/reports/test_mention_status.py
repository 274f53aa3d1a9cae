import pytest

from tests.support.report_facts import batch_facts

# No rule decides these, or a rule decides them wrongly.
CASES = {
    "I would characterize the whole picture as ADHD.": ["affirmed"],
    "Her poor grades are a manifestation of ADHD.": ["affirmed"],
    "산만함의 뿌리에는 ADHD가 자리 잡고 있다.": ["affirmed"],
    "I am reserving judgment on ADHD for another term.": ["deferred"],
    "The ADHD of her early years has fully resolved.": ["historical"],
    "Strategies developed for ADHD may be useful.": [],
    "It is hard to argue that he has ADHD.": ["excluded"],
    "What he shows is really part of ADHD, they say. ADHD was ruled out.": ["excluded"],
}
get_facts = batch_facts(f"Impression\n{conclusion}" for conclusion in CASES)


@pytest.mark.parametrize("conclusion", CASES)
def test_classifier_decides_wordings_that_the_rules_lack(conclusion):
    diagnoses = get_facts(f"Impression\n{conclusion}").diagnoses
    assert [entry.status for entry in diagnoses] == CASES[conclusion]
