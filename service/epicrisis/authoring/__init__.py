"""Tools for the people who write packs."""
