"""The code of a small project, before and after a change, and notes about it."""

FLAT = "def ship_fee(kilos):\n    return FLAT_RATE * kilos\n"
BY_ZONE = "def ship_fee(kilos, zone):\n    return ZONES[zone] * kilos\n"
FEE_NOTE, VERSION_NOTE = "ship_fee charges a flat rate for each kilo", "the version is in setup.py"
