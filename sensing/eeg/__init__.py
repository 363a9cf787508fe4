"""EEG: its files, its classical features, and the methods of three papers."""
