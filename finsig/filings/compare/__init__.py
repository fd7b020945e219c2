"""This year's segments against last year's. Plain functions: no Spark, no lake."""
