"""Gender estimates from gait."""
