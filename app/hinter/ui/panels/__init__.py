"""The side panel's tabs, the timings and the bar under the picture."""
