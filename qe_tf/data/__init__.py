"""Segments, file readers, the data set catalogue and HTER."""
