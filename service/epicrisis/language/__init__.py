"""Reads a folder of YAML into a checked, typed Pack. Nothing here evaluates a patient."""
