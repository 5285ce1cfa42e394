"""Three example services, written as a user would write them."""
