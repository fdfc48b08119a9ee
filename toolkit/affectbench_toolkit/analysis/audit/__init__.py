"""The organizer's report on their own labels, to read before launch.

All of it follows from a track's kind and targets. A corpus may add alerts: see `AuditHooks`.
"""
