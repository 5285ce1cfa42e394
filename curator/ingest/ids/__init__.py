"""Makes steps and entities from the ids in log lines, by the user's `[[links]]` rules."""
