"""Index WordNet so that scoring needs no graph search. Usage: `index_wordnet DIRECTORY`."""

import sys
from pathlib import Path
from typing import Any

import msgspec
import nltk
import numpy as np
from nltk.corpus import stopwords, wordnet

from nightchart.items.wordnet import ANCESTORS_FILE, LEXICON_FILE, PARTS_OF_SPEECH, WordNetLexicon

_FILE_NAMES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_OTHER_LANGUAGES = ["dutch", "french", "german", "italian", "portuguese", "spanish", "swedish"]


def build_index(directory: Path) -> None:
    nltk.data.path.insert(0, str(directory.resolve()))
    synsets = [
        synset
        for part_of_speech in PARTS_OF_SPEECH
        for synset in wordnet.all_synsets(part_of_speech)
    ]
    synset_ids = {synset: synset_id for synset_id, synset in enumerate(synsets)}

    paths = list(map(_compute_ancestor_distances, synsets))
    np.savez(
        directory / ANCESTORS_FILE,
        starts=np.cumsum([0, *map(len, paths)], dtype=np.int32),
        ancestors=np.array([synset_ids[ancestor] for path in paths for ancestor in path], np.int32),
        steps=np.array([distance for path in paths for distance in path.values()], np.uint8),
    )

    senses: dict[str, dict[str, tuple[int, ...]]] = {}
    exceptions: dict[str, dict[str, tuple[str, ...]]] = {}
    for part_of_speech in PARTS_OF_SPEECH:
        name = _FILE_NAMES[part_of_speech]
        # An index line has the lemma, its part of speech, its synset count and, last, the offsets.
        senses[part_of_speech] = {
            fields[0]: tuple(
                synset_ids[wordnet.synset_from_pos_and_offset(part_of_speech, int(offset))]
                for offset in fields[-int(fields[2]) :]
            )
            for fields in _read_fields(f"index.{name}")
        }
        exceptions[part_of_speech] = {
            form: tuple(bases) for form, *bases in _read_fields(f"{name}.exc")
        }
    lexicon = WordNetLexicon(
        senses=senses,
        exceptions=exceptions,
        endings=wordnet.MORPHOLOGICAL_SUBSTITUTIONS,
        stop_words=frozenset(stopwords.words("english")),
        foreign_stop_words=frozenset(stopwords.words(_OTHER_LANGUAGES)),
    )
    (directory / LEXICON_FILE).write_bytes(msgspec.msgpack.encode(lexicon))


def _compute_ancestor_distances(synset: Any) -> dict[Any, int]:
    """Return the shortest distance from `synset` to itself and to each of its hypernyms."""
    distances, queue = {synset: 0}, [synset]
    for descendant in queue:
        for hypernym in descendant.hypernyms() + descendant.instance_hypernyms():
            if hypernym not in distances:
                distances[hypernym] = distances[descendant] + 1
                queue.append(hypernym)
    return distances


def _read_fields(file_name: str) -> list[list[str]]:
    """Split the lines of a WordNet database file, except the indented lines of its license."""
    with wordnet.open(file_name) as file:
        return [line.split() for line in file.read().splitlines() if line[:1].strip()]


if __name__ == "__main__":
    build_index(Path(sys.argv[1]))
