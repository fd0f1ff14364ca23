"""The papers' models, with scikit-learn's interface."""
