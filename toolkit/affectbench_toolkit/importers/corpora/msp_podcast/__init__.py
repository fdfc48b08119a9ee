"""MSP-Podcast: speaking turns with an emotion class and three attributes."""
