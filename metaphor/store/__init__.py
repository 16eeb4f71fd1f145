"""Where things are kept: paths, Parquet files and the run folder."""
