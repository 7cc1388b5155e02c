"""Human evaluation: blind rating sheets, and statistics from the filled ones."""
