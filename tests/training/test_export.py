import joblib
import numpy as np
import pytest
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from epicrisis import Evidence, Status
from tests.support import answer, finding, run
from tests.training.clinic import visits

TABLE = visits().rename(columns={"kg": "weight"})
MATRIX = np.column_stack([TABLE.age, TABLE.sex == "female", TABLE.weight]).astype(float)
PATIENT = {"age": 70, "sex": "female", "weight": 60}
NAMED = ("--features", "age,sex,weight", "--codes", "sex:male=0,female=1")


def by_columns():
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["sex"]), (StandardScaler(), ["age", "weight"])
    )
    return make_pipeline(encoder, LogisticRegression())


def plain(labels=TABLE.ill == "yes"):
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(MATRIX, labels)


@pytest.fixture
def export(pack, tmp_path):
    pack.with_findings("it: {model: theirs}")

    def export(model, *options, table=TABLE):
        table.to_csv(tmp_path / "visits.csv", index=False)
        path = tmp_path / ("model.onnx" if isinstance(model, bytes) else "model.joblib")
        path.write_bytes(model) if isinstance(model, bytes) else joblib.dump(model, path)
        return run(
            "export",
            path,
            "--pack",
            pack.path,
            "--data",
            tmp_path / "visits.csv",
            "--out",
            pack.path / "models/theirs",
            *options,
        )

    return export


@pytest.mark.parametrize("table", [TABLE, TABLE.assign(sex=(TABLE.sex == "female") * 1)], ids=["words", "codes"])
def test_a_pipeline_on_a_matrix(export, pack, table):
    assert export(plain(), *NAMED, table=table).status == 0
    found = finding(pack.load(), "it", **PATIENT)
    assert (found.value, found.evidence) == (
        pytest.approx(plain().predict_proba([[70, 1, 60]])[0, 1], abs=1e-4),
        Evidence.LOCAL,
    )
    assert answer(pack.load(), "it", **PATIENT | {"age": 5}) is Status.NOT_APPLICABLE


def test_a_pipeline_that_reads_named_columns_and_words(export, pack):
    frame = TABLE[["age", "sex", "weight"]]
    model = by_columns().fit(frame, TABLE.grade)
    assert export(model).status == 0
    for row in (0, 7, 11):
        found = finding(pack.load(), "it", **frame.iloc[row].to_dict())
        expected = model.predict_proba(frame.iloc[[row]])[0]
        assert found.degrees == pytest.approx(dict(zip(model.classes_, expected, strict=True)), abs=1e-4)


def test_a_regressor(export, pack):
    model = GradientBoostingRegressor(n_estimators=10).fit(MATRIX, TABLE.level)
    assert export(model, *NAMED, "--clamp").status == 0
    assert answer(pack.load(), "it", **PATIENT | {"age": 5}) == pytest.approx(model.predict([[40, 1, 60]])[0], abs=1e-4)


def test_an_onnx_file_in_double_precision(export, pack):
    model = LinearRegression().fit(MATRIX, TABLE.level)
    assert (
        export(to_onnx(model, MATRIX[:1], target_opset=17).SerializeToString(), *NAMED, "--gives", "number").status == 0
    )
    assert answer(pack.load(), "it", **PATIENT) == pytest.approx(model.predict([[70, 1, 60]])[0], abs=1e-9)


def test_an_onnx_file_as_skl2onnx_writes_it(export, pack):
    graph = to_onnx(plain(), MATRIX[:1].astype(np.float32), target_opset=17).SerializeToString()
    assert "say what with --gives" in export(graph, *NAMED).err
    assert export(graph, *NAMED, "--gives", "probability").status == 0
    assert answer(pack.load(), "it", **PATIENT) == pytest.approx(plain().predict_proba([[70, 1, 60]])[0, 1], abs=1e-4)


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (plain(), NAMED[:2], "--codes sex:female=0,male=1"),
        (plain(), (), "give them in order with --features"),
        (plain(), ("--features", "age,wieght,sex"), "did you mean `weight`?"),
        (plain(), ("--features", "age"), "takes 3 columns"),
        (plain(), (*NAMED[:3], "sex:male=0"), "give each value a number"),
        (by_columns().fit(TABLE[["age", "sex", "weight"]].replace("female", "F"), TABLE.ill), (), "never learnt"),
        (SVC().fit(MATRIX, TABLE.ill), NAMED, "gives no probabilities"),
        (LogisticRegression(), NAMED, "does not hold a fitted"),
        (b"not onnx", NAMED, "cannot read"),
    ],
    ids=range(9),
)
def test_what_could_be_served_wrongly_is_refused(export, pack, model, options, words):
    result = export(model, *options)
    assert result.status == 1
    assert words in result.err
    assert not (pack.path / "models").exists()
