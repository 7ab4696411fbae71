from arena.report.charts import save_chart
from arena.results import Results

with Results("results/cup") as results:
    save_chart(results, "points.svg", kind="points", title="Points per deal", size="7x3in")
