"""Metrics, splits, calibration and head fitting."""
