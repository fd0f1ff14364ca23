"""Trains models offline and exports them to ONNX."""
