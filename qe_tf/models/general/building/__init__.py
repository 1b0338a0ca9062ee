"""Rebuilds the ready-made model's weights from openly licensed data."""
