"""Trained networks rebuilt for fast inference: int8 products, merged adapters, fused layers."""
