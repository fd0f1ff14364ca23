"""What an edit changes: in the meaning of a pack, and for patients."""
