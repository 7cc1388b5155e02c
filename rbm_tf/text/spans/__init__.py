"""Protected spans: what a paraphrase holds as typed, whichever codec the generator has."""
