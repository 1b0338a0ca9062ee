"""Metrics, significance tests and calibration."""
