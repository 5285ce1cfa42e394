"""Describes what a process ran: its code, its packages and its environment."""
