"""What the labels themselves show."""
