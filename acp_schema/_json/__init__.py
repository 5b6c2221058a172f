"""Bytes to plain data and back, safely and exactly. Only this part knows the flaws of orjson and json."""
