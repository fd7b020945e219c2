"""Compare this year's segments with last year's. These are plain functions, which need neither Spark nor a lake."""
