"""Adapters for agent frameworks. Each module imports its framework, and this one imports none."""
