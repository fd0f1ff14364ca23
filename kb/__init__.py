"""The bundled packs: one folder a clinical topic."""
