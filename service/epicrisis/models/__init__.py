"""ONNX models, and the cards that say what each takes, gives and is worth."""
