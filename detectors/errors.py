class DetectorError(ValueError):
    """A picture, an annotation file or a model that cannot be used. The message says why."""
