"""Every feature beside its peer. Each module but `measuring` and `table` has `rows(bench)`."""
