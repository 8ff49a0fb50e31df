"""The API of studies. Each route calls the use case that its page does."""
