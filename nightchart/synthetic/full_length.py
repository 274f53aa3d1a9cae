"""Extend a synthetic report to the length of a real one."""

from nightchart.synthetic.patients import INDEX_SCORE_NAMES
from nightchart.synthetic.report_generator import ReportGenerator
from nightchart.synthetic.scores import choose_band_name, render_behavior_table

# Optional sentences are added until the sections have a character count drawn from this range.
# Headings and boilerplate add a few hundred characters.
_SECTION_LENGTH_RANGE = (3450, 4200)
_EXTRA_SIGN_COUNT = 2


class FullLengthReportGenerator(ReportGenerator):
    """Adds more signs, every index score, a behavior checklist, background and recommendations."""

    def _add_signs(self, section: str, count: int) -> None:
        super()._add_signs(section, count + _EXTRA_SIGN_COUNT)

    def _add_results(self) -> None:
        super()._add_results()
        details, renderer = self._phrases["details"], self._renderer
        if self.includes_fsiq:
            band_names = {
                f"{name}_band": choose_band_name(
                    self.scores[name], self._phrases["scores"], renderer
                )
                for name in INDEX_SCORE_NAMES
            }
            for phrase in details["index_scores"]:
                self._add_text("results", renderer.render_phrase([phrase], **band_names))
        if self._style["tables"]:
            levels = dict.fromkeys(self._incidental_traits, "mild")
            levels |= dict.fromkeys(self._traits, "raised")
            self._add_text("results", render_behavior_table(levels, details, self._random))

    def _add_conclusion(self) -> None:
        for condition in self.diagnosed_conditions:
            for phrase in self._phrases["details"]["recommendations"][condition]:
                self._add_text("plan", self._renderer.render_phrase([phrase]))
        super()._add_conclusion()
        self._add_optional_sentences()

    def _add_optional_sentences(self) -> None:
        sentences = [
            (section, self._renderer.render_phrase([phrase]))
            for section, phrases in self._phrases["details"]["optional"].items()
            for phrase in phrases
        ]
        missing_length = self._random.randint(*_SECTION_LENGTH_RANGE) - sum(
            len(part) + 1 for parts in self._sections.values() for part in parts
        )
        selected_indices = []
        for index in self._random.sample(range(len(sentences)), len(sentences)):
            if missing_length > 0:
                selected_indices.append(index)
                missing_length -= len(sentences[index][1]) + 1
        for index in sorted(selected_indices):
            self._add_text(*sentences[index])
