"""What one log line says: its layout, time, level, service and message."""
