class SensingError(ValueError):
    """A recording, a table or a model that cannot be used. The message says why."""
