"""Tournaments: their configuration, their schedules, and playing them on one machine or many."""
