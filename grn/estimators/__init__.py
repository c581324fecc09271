"""scikit-learn estimators on the solvers that the networks use."""
