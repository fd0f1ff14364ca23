"""Runs one ONNX model, and lets nothing implausible in or out."""

import hashlib
import os
from collections.abc import Sequence
from math import isfinite

import numpy as np
from numpy.typing import NDArray

from epicrisis.models.cards import ModelCard, ModelError, Output

Rows = Sequence[Sequence[float]] | NDArray[np.float64]

TOLERANCE = 1e-4


class Session:
    """An ONNX graph that takes one matrix, a row for each patient. Threads may share it."""

    def __init__(self, name: str, graph: bytes, output: Output) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # the same sums in the same order
        options.log_severity_level = 4
        self.name = name
        self._output = output
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(f"the model `{name}` does not load: {error}") from None
        tensors = self._session.get_inputs()
        if len(tensors) != 1:
            raise ModelError(f"the model `{name}` takes {len(tensors)} tensors, not one matrix")
        self._input = tensors[0].name
        self._dtype = np.float64 if tensors[0].type == "tensor(double)" else np.float32

    def all_columns(self, rows: Rows) -> NDArray[np.float64]:
        matrix = np.asarray(rows, dtype=self._dtype)
        # A model answers NaN and infinity with a plausible number.
        if not np.isfinite(matrix).all():
            raise ModelError(f"the model `{self.name}` was given a number that is not finite")
        try:
            (tensor,) = self._session.run([self._output.tensor], {self._input: matrix})
            return np.asarray(tensor, dtype=np.float64).reshape(len(matrix), -1)
        except Exception as error:  # its message may quote the patient's values
            raise ModelError(f"the model `{self.name}` failed with {type(error).__name__}") from None

    def run(self, rows: Rows) -> NDArray[np.float64]:
        """Return a row for each row: the one score, or each class's probability."""
        output, width = self._output, len(self._output.classes) or 1
        scores = self.all_columns(rows)[:, output.column : output.column + width]
        values = scores.ravel().tolist()  # for one patient, plain Python is several times quicker than numpy
        if scores.shape[1] != width or not all(map(isfinite, values)):
            raise ModelError(f"the model `{self.name}` gave no finite answer")
        excess = 0 if output.kind == "number" else max(-min(values), max(values) - 1)
        if excess > TOLERANCE:
            raise ModelError(f"the model `{self.name}` gave a probability outside 0 to 1")
        return scores.clip(0, 1) if excess > 0 else scores


class Model(Session):
    """A session held to its card: the same file, and the same answers as on the day it was exported."""

    def __init__(self, name: str, graph: bytes, card: ModelCard) -> None:
        if hashlib.sha256(graph).hexdigest() != card.sha256:
            raise ModelError(f"the model `{name}` is not the file that its card describes: the SHA-256 differs")
        super().__init__(name, graph, card.output)
        self.card = card
        for sample in card.samples:
            if len(sample.inputs) != sum(feature.length for feature in card.inputs):
                raise ModelError(f"a sample in the card of `{name}` does not have one number for each column")
            (found,) = self.run([sample.inputs])
            if len(found) != len(sample.outputs) or not np.allclose(found, sample.outputs, TOLERANCE, TOLERANCE):
                raise ModelError(f"the model `{name}` gives {found.tolist()} where its card has {list(sample.outputs)}")
