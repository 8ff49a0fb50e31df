"""Talking to models: providers, the openai client, and the built-in scripted models."""
