"""Tokenize as the encoder does, without the memory cost of indexing a multilingual vocabulary."""

from array import array
from pathlib import Path
from typing import NamedTuple

import msgspec
import tokenizers
from tokenizers.models import Unigram


class TokenizedText(NamedTuple):
    ids: list[int]
    is_complete: bool  # False if the text was truncated to the encoder's maximum length.


class _TokenizerModelConfig(msgspec.Struct):
    vocab: msgspec.Raw
    type: str = ""
    unk_id: int | None = None
    byte_fallback: bool = False


class _UnigramPiece(msgspec.Struct, array_like=True, gc=False):
    text: str
    score: float


class EncoderTokenizer:
    """A tokenizer that avoids the library's 280 MB index of a 250,000-piece unigram model.

    Only the pieces that occur in a text affect its segmentation, so each text is tokenized with a
    model of only those pieces. Other model types are loaded in full.
    """

    def __init__(self, path: Path) -> None:
        config = msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])
        model = msgspec.json.decode(config["model"], type=_TokenizerModelConfig)
        self._vocabulary = None
        if model.type == "Unigram" and model.unk_id is not None and not model.byte_fallback:
            pieces = msgspec.json.decode(model.vocab, type=list[_UnigramPiece])
            self._vocabulary = _UnigramVocabulary(pieces, model.unk_id)
            config["model"] = msgspec.Raw(b'{"type": "Unigram", "vocab": [["", 0.0]]}')
        self._tokenizer = tokenizers.Tokenizer.from_buffer(msgspec.json.encode(config))
        added_tokens = msgspec.json.decode(config["added_tokens"])
        self._added_token_ids: dict[str, int] = {
            token["content"]: token["id"] for token in added_tokens
        }

    def tokenize(self, text: str) -> TokenizedText:
        if not self._vocabulary:
            encoding = self._tokenizer.encode(text)
            return TokenizedText(encoding.ids, not encoding.overflowing)
        self._tokenizer.model = self._vocabulary.build_model(self._pre_tokenize(text))
        encoding = self._tokenizer.encode(text)
        # Map back to the full model's ids. An added token may include adjacent spaces.
        get_piece_id = self._vocabulary.get_piece_id
        ids = [
            self._added_token_ids.get(token.strip(), get_piece_id(token))
            for token in encoding.tokens
        ]
        return TokenizedText(ids, not encoding.overflowing)

    def _pre_tokenize(self, text: str) -> set[str]:
        """Return the normalized words of `text` that the unigram model will segment."""
        for token in self._added_token_ids:
            text = text.replace(token, " ")
        if normalizer := self._tokenizer.normalizer:
            text = normalizer.normalize_str(text)
        if pre_tokenizer := self._tokenizer.pre_tokenizer:
            return {word for word, _ in pre_tokenizer.pre_tokenize_str(text)}
        return {text}


class _UnigramVocabulary:
    def __init__(self, pieces: list[_UnigramPiece], unknown_id: int) -> None:
        self._piece_ids = {piece.text: piece_id for piece_id, piece in enumerate(pieces)}
        self._scores = array("d", [piece.score for piece in pieces])
        self._max_piece_length = max(map(len, self._piece_ids))
        self._unknown_id = unknown_id
        # The score of an unknown character is derived from the lowest-scoring piece.
        self._required_pieces = [
            pieces[unknown_id].text,
            pieces[self._scores.index(min(self._scores))].text,
        ]

    def get_piece_id(self, piece: str) -> int:
        return self._piece_ids.get(piece, self._unknown_id)

    def build_model(self, words: set[str]) -> Unigram:
        substrings = {
            word[start:end]
            for word in words
            for start in range(len(word))
            for end in range(start + 1, min(start + self._max_piece_length, len(word)) + 1)
        }
        pieces = dict.fromkeys([*self._required_pieces, *(substrings & self._piece_ids.keys())])
        return Unigram([(piece, self._scores[self._piece_ids[piece]]) for piece in pieces], 0)
