"""The Great Expectations suites, their kept results, and the Data Docs."""
