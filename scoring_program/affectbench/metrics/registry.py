"""The metrics that a score may name, in the order in which pages explain them."""

from affectbench.metrics import classes, distributions, intervals, numbers, sets, texts

METRICS = {
    metric.name: metric
    for family in (intervals, classes, distributions, sets, numbers, texts)
    for metric in family.METRICS
}
MODELS = {metric.model.name: metric.model for metric in METRICS.values() if metric.model}
