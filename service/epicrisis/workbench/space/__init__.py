"""Drawing a classification space on a labelled table."""
