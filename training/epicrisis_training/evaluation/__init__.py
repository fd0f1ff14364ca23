"""How well predictions match the truth, as figures and as a page."""
