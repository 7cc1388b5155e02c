"""What a record says about its own wording: tokens, tags, offsets and marked copies."""
