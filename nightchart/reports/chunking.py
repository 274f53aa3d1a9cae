"""Select the texts that can be analyzed, and split them into chunks."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from nightchart.results import Prediction

MAX_TEXT_CHARACTERS = 500_000
# Each chunk has a fixed cost of about 10,000 NumPy calls, and needs 100 bytes for each character.
MAX_CHUNK_CHARACTERS = 1_000_000
MAX_CHUNK_TEXTS = 1_000


def get_skip_reason(text: str | None) -> str | None:
    """Return the reason code for skipping `text` without analysis, or None."""
    if not text or text.isspace():
        return "empty"
    return "too_long" if len(text) > MAX_TEXT_CHARACTERS else None


def iter_chunks(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """Split `texts` into chunks bounded by `MAX_CHUNK_TEXTS` and `MAX_CHUNK_CHARACTERS`."""
    total_length = sum(map(len, texts))
    chunk_length = total_length / (total_length // MAX_CHUNK_CHARACTERS + 1)  # Equal chunks.
    start = character_count = 0
    for end, text in enumerate(texts, start=1):
        character_count += len(text)
        if character_count > chunk_length or end - start == MAX_CHUNK_TEXTS or end == len(texts):
            yield texts[start:end]
            start, character_count = end, 0


def predict_in_chunks(
    texts: Sequence[str | None], predict_chunk: Callable[[Sequence[str]], Iterable[Prediction]]
) -> list[Prediction]:
    """Return one prediction per text. `predict_chunk` receives only texts that are not skipped."""
    skip_reasons = [get_skip_reason(text) for text in texts]
    scorable_texts = [
        text or "" for text, reason in zip(texts, skip_reasons, strict=True) if not reason
    ]
    predictions = (
        prediction for chunk in iter_chunks(scorable_texts) for prediction in predict_chunk(chunk)
    )
    return [
        Prediction("skipped", reason) if reason else next(predictions) for reason in skip_reasons
    ]
