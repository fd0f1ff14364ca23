"""The bundled models: one folder each, with its card."""
