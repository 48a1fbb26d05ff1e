"""Machinery for speed: compiling, threads and kernel tiles. No SVM mathematics lives here."""
