"""Users' ratings tables: reading them in any layout, and checking them."""
