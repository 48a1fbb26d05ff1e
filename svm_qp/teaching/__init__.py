"""Views of a problem made for learning: comparisons, feedback, traces and paths."""
