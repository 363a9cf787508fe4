"""Spectra and hyperspectral cubes."""
