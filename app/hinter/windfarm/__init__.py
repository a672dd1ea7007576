"""Real wind farms: layouts, the curved earth, the sun, and where each turbine stands."""
