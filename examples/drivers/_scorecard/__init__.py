"""The parts of scorecard.py."""
