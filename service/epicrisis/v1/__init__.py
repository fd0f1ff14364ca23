"""Generated from protos/epicrisis/v1 by `make protos`."""
