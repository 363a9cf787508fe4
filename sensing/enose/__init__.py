"""Electronic noses: their files, their faults and the features of their curves."""
