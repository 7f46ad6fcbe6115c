"""What tracks mean to a kiosk or a shop: distance, motion, greetings, zones and the report."""
