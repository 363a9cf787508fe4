"""One blueprint for each kind of page, with its JSON twin."""
