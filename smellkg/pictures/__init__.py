"""From a picture to the concepts seen in it."""
