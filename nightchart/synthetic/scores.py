"""Render the test scores of a synthetic report as sentences and tables."""

from random import Random
from statistics import NormalDist
from typing import Any

from nightchart.synthetic.patients import INDEX_SCORE_NAMES
from nightchart.synthetic.phrase_renderer import PhraseRenderer

_T_SCORE_RANGES = {"normal": (42, 58), "mild": (61, 66), "raised": (70, 86)}
_MIN_SYNDROME_T_SCORE = 50  # The CBCL truncates its syndrome scales here.


def format_percentile(score: int) -> str:
    percentile = 100 * NormalDist(100, 15).cdf(score)
    return (
        "<0.1"
        if percentile < 0.1
        else f"{percentile:.1f}"
        if percentile < 1
        else str(min(99, round(percentile)))
    )


def choose_band_name(score: int, phrases: dict[str, Any], renderer: PhraseRenderer) -> str:
    names = [name for min_score, name in phrases["bands"].items() if score >= int(min_score)]
    return renderer.expand_choices(names[-1])


def render_rating_scale(level: str, phrases: dict[str, Any], renderer: PhraseRenderer) -> str:
    """Render an ADHD rating. The raw K-ARS score reaches its cutoff of 19 only at "raised"."""
    t_score = renderer.random.randint(*_T_SCORE_RANGES[level])
    raw_score = t_score - {"normal": 42, "mild": 48, "raised": 45}[level]
    raw_score = raw_score * 2 // 3 if level == "normal" else raw_score
    return renderer.render_phrase(phrases["rating"][level], t_score=t_score, ars=raw_score)


def render_score_table(
    scores: dict[str, int], phrases: dict[str, Any], renderer: PhraseRenderer
) -> str:
    """Render the index scores and FSIQ with a random orientation and column separator."""
    random = renderer.random
    names = map(
        renderer.expand_choices,
        random.choice([phrases["long_names"], [*INDEX_SCORE_NAMES, "FSIQ"]]),
    )
    rows = [[renderer.expand_choices(column) for column in phrases["columns"]]]
    for name, key in zip(names, [*INDEX_SCORE_NAMES, "fsiq"], strict=True):
        score = scores[key]
        rows.append(
            [name, str(score), format_percentile(score), choose_band_name(score, phrases, renderer)]
        )
    if random.random() < 0.4:
        rows = [list(column) for column in zip(*rows, strict=True)][: random.randint(2, 3)]
    else:
        column_count = random.randint(2, 4)
        rows = [row[:column_count] for row in rows]
    return _format_table(rows, random)


def render_behavior_table(levels: dict[str, str], phrases: dict[str, Any], random: Random) -> str:
    """Render a behavior checklist's T scores. A trait that is not in `levels` is "normal"."""
    rows = [
        [
            name,
            str(
                max(
                    _MIN_SYNDROME_T_SCORE,
                    random.randint(*_T_SCORE_RANGES[levels.get(trait, "normal")]),
                )
            ),
        ]
        for trait, name in phrases["behavior_scales"].items()
    ]
    table = _format_table([phrases["behavior_columns"], *rows], random)
    return f"{phrases['behavior_title']}\n{table}"


def _format_table(rows: list[list[str]], random: Random) -> str:
    separator = random.choice(("spaces", "pipes", "tabs"))
    if separator == "pipes":
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    if separator == "tabs":
        return "\n".join("\t".join(row) for row in rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
