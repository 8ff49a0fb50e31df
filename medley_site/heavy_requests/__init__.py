"""A large upload, or a change to a large study, is answered in a process of its own."""
