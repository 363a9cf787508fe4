"""Plain pretrained features, for the methods of Shao et al."""
