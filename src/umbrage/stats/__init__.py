"""Numbers in, numbers out: metrics, intervals, prevalence and thresholds."""
