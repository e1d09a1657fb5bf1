"""Thread pools, worker processes and Dask clusters."""
