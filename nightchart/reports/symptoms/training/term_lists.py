"""Load `terms.txt`, and add the inflections of its English terms."""

from collections import defaultdict
from pathlib import Path

from nightchart.assets.paths import WORDNET_ASSET, locate_asset
from nightchart.items.wordnet import WordNet, WordNetLexicon

# Their terms are function words, or nouns that would change meaning as verbs.
_UNINFLECTED_GROUPS = ("negation", "patient", "possessive", "clause_start", "before", "hypothesis")


def load_terms() -> dict[str, list[str]]:
    """Return the terms of each group."""
    lexicon = WordNet(locate_asset(WORDNET_ASSET)).lexicon
    irregular_forms = defaultdict(list)
    for form, lemmas in lexicon.exceptions["v"].items():
        for lemma in lemmas:
            irregular_forms[lemma].append(form)
    terms_by_group = {}
    for line in Path(__file__).with_name("terms.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        group, _, field = line.partition("\t")
        terms = []
        for first_word, *other_words in (term.split("_") for term in field.split()):
            forms = [first_word]
            if group not in _UNINFLECTED_GROUPS and len(first_word) > 1:
                forms += _inflect_word(first_word, lexicon, irregular_forms[first_word])
            terms += [" ".join([form, *other_words]) for form in forms]
        terms_by_group[group] = sorted(set(terms))
    # Two more groups let every code's cues share a weight for negation.
    for valence in ("symptom", "ability"):
        groups = [terms for name, terms in terms_by_group.items() if name.endswith(f".{valence}")]
        terms_by_group[f"cues.{valence}"] = sorted({term for terms in groups for term in terms})
    return terms_by_group


def _inflect_word(word: str, lexicon: WordNetLexicon, irregular_forms: list[str]) -> list[str]:
    is_verb = word in lexicon.senses["v"]
    if not is_verb and (word not in lexicon.senses["n"] or word in lexicon.stop_words):
        return []
    if word[-1] == "y" and word[-2] not in "aeiou":
        forms = [f"{word[:-1]}ies"]
    else:
        forms = [f"{word}es" if word.endswith(("s", "sh", "ch", "x", "o")) else f"{word}s"]
    if is_verb:
        stem = word.removesuffix("e")
        forms += irregular_forms or [f"{stem}ed"]
        if not any(form.endswith("ing") for form in irregular_forms):
            forms.append(f"{word}ing" if word.endswith(("ee", "be")) else f"{stem}ing")
    return forms
