"""Every feature beside its peer. Each part that `__main__` names has `rows(bench)`."""
