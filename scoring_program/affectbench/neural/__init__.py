"""Caption metrics that need a model. Their libraries are imported only on demand."""
