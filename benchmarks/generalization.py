"""Benchmark report models on writers whom they were not trained on, and on foreign text.

python -m benchmarks.generalization DATA_DIRECTORY [development]

Only counts are printed, so the held-out reports stay unseen.
"""

import sys
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

from benchmarks.clinical_data import Part, Record, read_fictional_reports
from benchmarks.data import format_table, read_dataset
from benchmarks.plain import PlainSvm
from cli.demo.run_demo import train_demo_model
from nightchart.reports.model import ReportModel
from nightchart.reports.training import train
from nightchart.results import Prediction

TRAINING_REPORT_COUNT = 100
TRIAL_COUNT = 5  # The fixed initial points of the search.
FOREIGN_TEXT_COUNT = 100  # Of each public set.
# Fictional reports in languages that no model was trained on, with scores that can be extracted.
OTHER_LANGUAGE_TEXTS = (
    "Der achtjährige Junge wurde wegen Unruhe im Unterricht vorgestellt. Er verliert häufig seine "
    "Sachen und kann nicht warten. WISC-V: FSIQ 98, VCI 102, WMI 84. Conners 3: Inattention T 74, "
    "Hyperactivity T 78. Die Befunde sprechen für eine Aufmerksamkeitsstörung (F90.0).",
    "La niña de nueve años fue remitida por dificultades escolares. No sabe leer ni manejar dinero "
    "y necesita ayuda para vestirse. WISC-V: FSIQ 58. Vineland-3: Adaptive Behavior Composite 61. "
    "Los resultados son compatibles con una discapacidad intelectual leve (F70).",
    "Мальчик семи лет направлен учителем. На уроках часто отвлекается, встаёт с места и перебивает "
    "других. WISC-V: FSIQ 104. ADHD-RS 36. Заключение: синдром дефицита внимания (F90.0).",
    "九歳の男児。授業中に席を立ち、忘れ物が多いため来院した。検査中も落ち着きがなく、質問の途中で答えた。"
    "WISC-V の FSIQ は 96、ADHD-RS は 34 点であった。以上より注意欠如・多動症と考えられる。",
)


def measure(data_directory: Path, part: Part = "held_out") -> str:
    training_reports, test_reports = map(read_fictional_reports, ("development", part))
    foreign_texts = _read_foreign_texts(data_directory)
    writer_counts: Counter[str] = Counter()
    for writer in sorted(set(map(_get_writer, training_reports))):
        others = [report for report in training_reports if _get_writer(report) != writer]
        sample = Random(0).sample(others, TRAINING_REPORT_COUNT)
        rows = [{"text": report["text"], "label": report["label"]} for report in sample]
        model = ReportModel(train(rows, "lr", trials=TRIAL_COUNT).file)
        reports = [report for report in test_reports if _get_writer(report) == writer]
        writer_counts.update(_count_outcomes(model, reports, foreign_texts))
        writer_counts["svm_errors"] += _count_svm_errors(sample, reports)
    demo_counts = _count_outcomes(ReportModel(train_demo_model().file), test_reports, foreign_texts)
    return format_table(
        [
            "Trained on",
            "Top label wrong",
            "Plain SVM wrong",
            "Labelled",
            "Wrong in those",
            "`unfamiliar`",
            "Foreign texts labelled",
        ],
        [
            _format_row(f"{TRAINING_REPORT_COUNT} reports of other writers", writer_counts),
            _format_row("The demo's synthetic reports", demo_counts),
        ],
    )


def _get_writer(report: Record) -> str:
    return str(report["id"]).partition("-")[0]


def _read_foreign_texts(data_directory: Path) -> list[str]:
    notes = read_dataset(data_directory, "en_mtsamples")
    surgical_notes = [row for row in notes if "PREOPERATIVE DIAGNOS" in row["text"]]
    texts = list(OTHER_LANGUAGE_TEXTS)
    for rows in (surgical_notes, read_dataset(data_directory, "ko_petitions")):
        texts += [row["text"] for row in Random(0).sample(rows, FOREIGN_TEXT_COUNT)]
    return texts


def _count_outcomes(
    model: ReportModel, reports: Sequence[Record], foreign_texts: Sequence[str]
) -> Counter[str]:
    counts = Counter(
        reports=len(reports),
        foreign_texts=len(foreign_texts),
        foreign_labeled=sum(bool(prediction.label) for prediction in model.score(foreign_texts)),
    )
    predictions = model.score([report["text"] for report in reports])
    for report, prediction in zip(reports, predictions, strict=True):
        is_wrong = _get_top_label(prediction) != report["label"]
        counts["errors"] += is_wrong
        counts["labeled"] += bool(prediction.label)
        counts["labeled_errors"] += bool(prediction.label) and is_wrong
        counts["unfamiliar"] += prediction.reason in ("unfamiliar", "unrecognised")
    return counts


def _get_top_label(prediction: Prediction) -> str | None:
    probabilities = prediction.probabilities or {}
    return max(probabilities, key=probabilities.__getitem__, default=None)


def _count_svm_errors(training_reports: Sequence[Record], reports: Sequence[Record]) -> int:
    texts, labels = ([report[key] for report in training_reports] for key in ("text", "label"))
    with warnings.catch_warnings(action="ignore"):
        predicted_labels = PlainSvm(texts, labels).predict([report["text"] for report in reports])
    return sum(
        label != report["label"] for label, report in zip(predicted_labels, reports, strict=True)
    )


def _format_row(name: str, counts: Counter[str]) -> list[object]:
    def format_fraction(key: str, total_key: str) -> str:
        return f"{counts[key]} of {counts[total_key]} ({counts[key] / counts[total_key]:.0%})"

    return [
        name,
        format_fraction("errors", "reports"),
        format_fraction("svm_errors", "reports") if "svm_errors" in counts else "",
        format_fraction("labeled", "reports"),
        format_fraction("labeled_errors", "labeled"),
        counts["unfamiliar"],
        f"{counts['foreign_labeled']} of {counts['foreign_texts']:,}",
    ]


if __name__ == "__main__":
    print(
        measure(Path(sys.argv[1]), "development" if "development" in sys.argv[2:] else "held_out")
    )
