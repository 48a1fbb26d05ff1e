"""The scikit-learn classifier, many classes, tuning and model files."""
