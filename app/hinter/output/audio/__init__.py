"""Reads, records and plays sound."""
