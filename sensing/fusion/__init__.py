"""The CNN and GE-ELM of Shi et al. (2021), which join an e-nose and a spectrum."""
