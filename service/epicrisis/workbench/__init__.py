"""The rule authors' web page."""
