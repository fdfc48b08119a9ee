"""What every import shares: finding and reading files, phases, the report and the writing."""
