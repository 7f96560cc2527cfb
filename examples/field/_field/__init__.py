"""The field set: public bug reports, measured on the releases that have them."""
