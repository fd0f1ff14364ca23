"""MLServer with one of our ONNX models and nothing else. It runs in an environment of its own, from `services.py`."""

import json
import os
import sys
from pathlib import Path

import numpy as np
from mlserver import MLModel
from mlserver.cli.main import main
from mlserver.codecs import NumpyCodec
from mlserver.grpc.converters import ModelInferRequestConverter
from mlserver.types import InferenceRequest, InferenceResponse


class OnnxModel(MLModel):
    async def load(self):
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        folder = Path(self.settings.parameters.uri)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(folder / "model.onnx", options)
        self.wanted = [json.loads((folder / "card.json").read_text())["output"]["tensor"]]
        self.takes = self.session.get_inputs()[0].name
        return True

    async def predict(self, payload):
        (scores,) = self.session.run(self.wanted, {self.takes: NumpyCodec.decode_input(payload.inputs[0])})
        return InferenceResponse(model_name=self.name, outputs=[NumpyCodec.encode_output("scores", scores)])


def serve(model, folder, grpc_port, http_port):
    """Tuned: no worker pool, no metrics and no log of requests. It leaves a request to send in `request.bin`."""
    settings = {"host": "127.0.0.1", "grpc_port": int(grpc_port), "http_port": int(http_port)}
    settings |= {"parallel_workers": 0, "metrics_endpoint": None, "debug": False}
    (folder / "settings.json").write_text(json.dumps(settings))
    model_settings = {"name": "model", "implementation": "model_server.OnnxModel", "parameters": {"uri": str(model)}}
    (folder / "model-settings.json").write_text(json.dumps(model_settings))
    row = np.array([json.loads((model / "card.json").read_text())["samples"][0]["inputs"]], np.float32)
    request = InferenceRequest(inputs=[NumpyCodec.encode_input("row", row)])
    (folder / "request.bin").write_bytes(ModelInferRequestConverter.from_types(request, "model").SerializeToString())
    sys.argv[1:] = ["start", str(folder)]
    main()


if __name__ == "__main__":
    serve(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
