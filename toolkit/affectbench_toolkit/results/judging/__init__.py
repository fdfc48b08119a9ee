"""Human judging of a text track: the judges' pages, the private key, and their ratings."""
