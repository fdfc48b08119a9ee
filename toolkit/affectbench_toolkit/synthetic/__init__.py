"""Made-up data: demo labels, recordings that go with them, and the kit's practice sets."""
