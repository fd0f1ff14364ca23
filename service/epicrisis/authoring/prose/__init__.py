"""A pack's definitions in words, for the review page and for saying what an edit changed."""
