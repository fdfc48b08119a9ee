"""How numbers and users' texts appear in sentences, spreadsheets and plots."""
