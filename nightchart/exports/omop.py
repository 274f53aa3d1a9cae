"""Evidence and facts as rows of NOTE_NLP, in the OMOP CDM 5.4. Concept 0 means unmapped."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import tzinfo
from itertools import chain

from nightchart.errors import NightchartError
from nightchart.exports.corrections import is_label_rejected
from nightchart.exports.omop_facts import (
    ASSERTION_MODIFIERS,
    FACT_IDS_PER_REPORT,
    FACT_LISTS,
    Term,
)
from nightchart.exports.rows import CurrentReport, decode_quotes, decode_verdict
from nightchart.exports.tables import FORMULA_PREFIXES, quote_csv_cell
from nightchart.results import MAX_QUOTES_PER_REPORT, Quote

HEADER = (
    b"note_nlp_id,note_id,section_concept_id,snippet,offset,lexical_variant,note_nlp_concept_id,"
    b"note_nlp_source_concept_id,nlp_system,nlp_date,nlp_datetime,term_exists,term_temporal,"
    b"term_modifiers\r\n"
)
MAX_NOTE_NLP_ID = 2**31 - 1
MAX_TEXT_LENGTH = 250

# Rejects 007, which would be stored as note 7. Accepts bigint ids, which some sites use.
_NOTE_ID_PATTERN = re.compile("0|-?[1-9][0-9]{0,17}")
# Bullet and formula prefixes. Stripping them avoids an escaping apostrophe in a snippet.
_STRIPPED_PREFIX_CHARS = FORMULA_PREFIXES + "".join(filter(str.isspace, map(chr, range(0x3001))))

type _Row = tuple[int, str, Term]  # A note_nlp_id, a snippet, and the other cells.


@dataclass
class NoteNlpWriter:
    """Writes NOTE_NLP rows, and counts the reports written and skipped.

    The ids of evidence ascend from `first_id`, and those of facts descend from `last_id`.
    """

    first_id: int
    time_zone: tzinfo
    last_id: int = MAX_NOTE_NLP_ID
    written_count: int = 0  # Counts reports, not rows.
    skipped_count: int = 0  # Counts reports whose id is not a valid note_id.
    omitted_fact_count: int = 0  # Counts facts beyond the ids that are reserved for their list.

    def iter_lines(
        self, reports: Iterable[tuple[int, CurrentReport]], list_name: str | None = None
    ) -> Iterator[bytes]:
        """Yield the rows of each report's list `list_name`, or of all its lists if that is None."""
        yield HEADER
        for ledger_id, report in reports:
            if _NOTE_ID_PATTERN.fullmatch(report.id):
                self.written_count += 1
                yield "".join(self._iter_rows(ledger_id, report, list_name)).encode()
            else:
                self.skipped_count += 1
        if self.skipped_count and not self.written_count:
            raise NightchartError(
                "NOTE_NLP needs each report's note_id, and no report's id is a plain integer. Map "
                "report_id to NOTE's note_id under [reports.columns] in nightchart.toml."
            )

    def _iter_rows(
        self, ledger_id: int, report: CurrentReport, list_name: str | None
    ) -> Iterator[str]:
        assert report.scored_at
        timestamp = report.scored_at.astimezone(self.time_zone).isoformat(" ")[:19]
        # Format the shared cells once per report: a million reports have ten million quotes.
        model = report.model_version or "without a model"
        nlp_system = f"nightchart {model}, reading {report.reading_revision}"
        provenance_cells = f"{quote_csv_cell(nlp_system)},{timestamp[:10]},{timestamp}"
        terms = self._iter_fact_terms(ledger_id, report, list_name)
        # Each passage names the label that it supports, so a rejected label has none.
        is_rejected = is_label_rejected(report, decode_verdict(report.verdict))
        if list_name in (None, "evidence") and not is_rejected:
            terms = chain(self._iter_evidence_terms(ledger_id, report), terms)
        for note_nlp_id, snippet, (offset, text, term_exists, term_temporal, modifiers) in terms:
            yield (
                f"{note_nlp_id},{report.id},0,{quote_csv_cell(snippet)},{offset},"
                f"{quote_csv_cell(_build_lexical_variant(text))},0,0,{provenance_cells},"
                f"{term_exists},{term_temporal},{quote_csv_cell(modifiers)}\r\n"
            )

    def _iter_evidence_terms(self, ledger_id: int, report: CurrentReport) -> Iterator[_Row]:
        if (last_id := self._get_last_evidence_id(ledger_id)) > MAX_NOTE_NLP_ID:
            raise NightchartError(
                f"note_nlp_id would exceed its column's maximum, {MAX_NOTE_NLP_ID:,}. Give a "
                f"lower --first-id than {self.first_id}."
            )
        for quote in decode_quotes(report.evidence):
            modifiers = (
                f"{ASSERTION_MODIFIERS[quote.assertion]},end_char={quote.end_char},rank={quote.rank},"
                f"contribution={quote.contribution:.4f},{_format_passage_modifiers(quote)}"
                f"supports={quote.supports[:MAX_TEXT_LENGTH]}"
            )
            term_exists = "Y" if quote.assertion == "present" else "N"
            term = Term(str(quote.start_char), quote.quote, term_exists, "", modifiers)
            yield last_id - MAX_QUOTES_PER_REPORT + quote.rank, build_snippet(quote), term

    def _iter_fact_terms(
        self, ledger_id: int, report: CurrentReport, list_name: str | None
    ) -> Iterator[_Row]:
        lowest_id = self.last_id + 1 - ledger_id * FACT_IDS_PER_REPORT
        list_start_id = lowest_id
        for fact_list in FACT_LISTS:
            if list_name in (None, fact_list.name) and (terms := fact_list.list_terms(report)):
                self._check_fact_ids(ledger_id, lowest_id)
                self.omitted_fact_count += len(terms[fact_list.id_count :])
                for note_nlp_id, term in enumerate(terms[: fact_list.id_count], list_start_id):
                    snippet = _build_lexical_variant(term.text) if term.offset else ""
                    yield note_nlp_id, snippet, term
            list_start_id += fact_list.id_count

    def _get_last_evidence_id(self, ledger_id: int) -> int:
        # Sites store these ids, so changing the maximum quote count requires an upgrade step.
        return self.first_id - 1 + ledger_id * MAX_QUOTES_PER_REPORT

    def _check_fact_ids(self, ledger_id: int, lowest_id: int) -> None:
        if lowest_id < 1 or (
            self.last_id >= self.first_id and lowest_id <= self._get_last_evidence_id(ledger_id)
        ):
            raise NightchartError(
                f"The facts need {ledger_id * FACT_IDS_PER_REPORT:,} or more ids below --last-id, "
                f"{self.last_id}, apart from those of the evidence, which start at --first-id, "
                f"{self.first_id}. Give another --last-id or a lower --first-id, or use "
                "--view evidence."
            )


def _build_lexical_variant(quote: str) -> str:
    return quote.lstrip(_STRIPPED_PREFIX_CHARS)[:MAX_TEXT_LENGTH]


def _format_passage_modifiers(quote: Quote) -> str:
    if quote.sentence_start is None:
        return ""
    bearing = f"bearing={quote.bearing}," if quote.bearing else ""
    if quote.diagnosis:
        bearing += f"diagnosis={quote.diagnosis},direction={quote.direction},"
    return f"sentence_start={quote.sentence_start},sentence_end={quote.sentence_end},{bearing}"


def build_snippet(quote: Quote) -> str:
    """Return up to MAX_TEXT_LENGTH characters of the sentence, centered on the quote."""
    sentence = quote.sentence
    if (excess_length := len(sentence) - MAX_TEXT_LENGTH) > 0:
        context_length = max(0, MAX_TEXT_LENGTH - len(quote.quote))
        start = max(0, min(sentence.find(quote.quote) - context_length // 2, excess_length))
        sentence = sentence[start : start + MAX_TEXT_LENGTH]
    return sentence.lstrip(_STRIPPED_PREFIX_CHARS)
