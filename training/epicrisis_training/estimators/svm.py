"""Support vector machines with a Gaussian kernel."""

from typing import Any

from sklearn.calibration import CalibratedClassifierCV
from sklearn.svm import SVC, SVR


class SupportVectorRegressor(SVR):  # type: ignore[misc]
    """A type of its own, so that it can be exported in double precision.

    ONNX's SVM operator adds up thousands of large terms in single precision, which costs the fourth decimal.
    """


def svm_regressor(cost: float, gamma: float, epsilon: float, random_state: int) -> Any:
    return SupportVectorRegressor(kernel="rbf", C=cost, gamma=gamma, epsilon=epsilon)


def svm_classifier(cost: float, gamma: float, epsilon: float, random_state: int) -> Any:
    # Sigmoid calibration exports exactly, and isotonic does not.
    machine = SVC(C=cost, gamma=gamma, class_weight="balanced", random_state=random_state)
    return CalibratedClassifierCV(machine, method="sigmoid", cv=3, ensemble=False)
