"""Other people's weights: fetching them, checking them and reading them."""
