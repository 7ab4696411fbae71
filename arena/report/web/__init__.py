"""The static web report and its replay viewer."""
