"""A pack and a patient give a decision. Nothing here reads a file or knows of protobuf."""
