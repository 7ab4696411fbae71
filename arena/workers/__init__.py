"""Where matches are played: in local workers, or on a Dask cluster."""
