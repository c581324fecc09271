"""Files, plots and the report, made from a finished result."""
