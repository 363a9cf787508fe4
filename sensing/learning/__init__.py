"""Estimators that work for any instrument.

scikit-learn helps to fit them, but they keep only plain arrays and predict with NumPy, so that a
saved model does not depend on scikit-learn's version. Importing it, or `scipy.stats`, takes longer
than a small study does, so each is imported only where it is called.
"""
