"""Writes pictures and videos."""
