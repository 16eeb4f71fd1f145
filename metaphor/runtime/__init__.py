"""What the stages run on: Spark, compiled kernels and progress bars."""
