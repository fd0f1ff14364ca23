import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, brier_score_loss, roc_auc_score

from epicrisis_training.evaluation.measures import YES_OR_NO, Prediction, Truth
from epicrisis_training.evaluation.page import verdict
from epicrisis_training.evaluation.results import evaluate
from tests.support import run
from tests.training.clinic import visits

FINDINGS = """
score: {formula: (age - 65) / 12 - (plain - 75) / 12}
plain: {formula: 1 * weight}
chance: {formula: 1 / (1 + exp(1 - 2 * score)), unit: probability, label: "<b>the chance</b> $x^$"}
flag: {formula: score > 0.5}
band: {classify: score, bands: {low: below -0.8, middle: at least -0.8 and below 0.9, high: at least 0.9}}
"""
TABLE = visits().rename(columns={"kg": "weight"})
SCORE = (TABLE.age - 65) / 12 - (TABLE.weight - 75) / 12


def judged(scores, cases, patients):
    truth = Truth("probability", cases * 1.0, YES_OR_NO, cases * 1, patients, np.full(len(cases), ""))
    return evaluate(truth, [Prediction(title, each, (each > 0.5) * 1, True) for title, each in scores.items()], 0)


def test_measures_match_scikit_learns_and_a_verdict_allows_for_chance():
    random = np.random.RandomState(0)
    scores = random.uniform(size=400).round(1)
    cases = random.uniform(size=400) < scores
    partial = np.where(np.arange(400) < 300, scores, np.nan)
    evaluation = judged({"ours": scores, "twin": partial, "noise": random.uniform(size=400)}, cases, np.arange(400))
    ours, twin, _ = evaluation.overall.scores.values()
    assert ours.measures["auc"].value == pytest.approx(roc_auc_score(cases, scores), abs=1e-4)
    assert ours.measures["brier"].value == pytest.approx(brier_score_loss(cases, scores), abs=1e-4)
    both = ours.measures["sensitivity"].value + ours.measures["specificity"].value
    assert both / 2 == pytest.approx(balanced_accuracy_score(cases, scores > 0.5), abs=1e-4)
    assert (twin.rows, twin.lead) == (300, (0, 0, 0))
    assert (
        verdict(evaluation, ["twin", "noise"])
        == "Allowing for chance, it does no better than twin, and better than noise."
    )


def test_repeating_a_patients_row_does_not_narrow_an_interval():
    random = np.random.RandomState(0)
    scores, cases = random.uniform(size=60), random.uniform(size=60) < 0.5
    once, often = (judged({"it": scores.repeat(n)}, cases.repeat(n), np.arange(60).repeat(n)) for n in (1, 9))
    assert once.overall.scores["it"].measures == often.overall.scores["it"].measures


@pytest.fixture
def command(pack, tmp_path):
    pack.with_findings(FINDINGS)

    def command(finding, label, *options, table=TABLE):
        table.to_csv(tmp_path / "visits.csv", index=False)
        return run(
            "evaluate",
            pack.path,
            tmp_path / "visits.csv",
            "--finding",
            finding,
            "--label",
            label,
            "--out",
            command.out,
            *options,
        )

    command.out = tmp_path / "report.html"
    return command


@pytest.mark.parametrize(
    ("finding", "label", "words"),
    [
        ("chance", "ill", f"AUC was {roc_auc_score(TABLE.ill, SCORE):.2f}"),
        ("score", "ill", f"AUC was {roc_auc_score(TABLE.ill, SCORE):.2f}"),
        ("plain", "ill", f"AUC was {roc_auc_score(TABLE.ill, -TABLE.weight):.2f}"),
        ("flag", "ill", f"AUC was {roc_auc_score(TABLE.ill, SCORE.round(9) > 0.5):.2f}"),
        ("score", "level", f"mean error was {(SCORE - TABLE.level).abs().mean():.2g}"),
        ("band", "grade", "better than guessing low"),
    ],
)
def test_a_finding_of_each_type_gets_a_report(command, finding, label, words):
    result = command(finding, label)
    assert result.status == 0
    assert words in result.out
    assert "Female: " in command.out.read_text()
    assert "<b>" not in command.out.read_text()


def test_patients_without_an_answer_or_a_label_are_counted(command):
    table = TABLE.reset_index(drop=True)
    table.loc[:4, "weight"], table.loc[10:11, "ill"] = None, None
    result = command("chance", "ill", "--baseline", "flag", table=table)
    assert "Left out: 2 rows with no label and 5 rows with no answer" in result.out
    assert "better than flag and guessing the prevalence" in result.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("chanse", "ill"), "did you mean `chance`?"),
        (("chance", "il"), "has no column `il`"),
        (("chance", "grade"), 'line 2: the label "'),
        (("chance", "age"), "is worked out from `age`"),
        (("chance", "ill", "--baseline", "band"), "cannot be set against this label"),
    ],
)
def test_a_request_that_cannot_be_met(command, arguments, words):
    result = command(*arguments)
    assert (result.status, command.out.exists()) == (1, False)
    assert words in result.err
