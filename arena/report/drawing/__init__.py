"""The charts, drawn with matplotlib from `arena.report.chart_data`."""
