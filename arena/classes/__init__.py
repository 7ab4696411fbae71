"""A class contest: from a course platform's download to grades and feedback. See docs/classes.md."""
