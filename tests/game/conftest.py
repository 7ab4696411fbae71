import pytest


@pytest.fixture
def no_charts(monkeypatch):
    """They would take much of the time of these runs and reports, and have tests of their own."""
    monkeypatch.setattr("arena.report.charts.save_chart", lambda *_: None)
    monkeypatch.setattr("arena.report.charts.Charts.render", lambda *_: b"")
