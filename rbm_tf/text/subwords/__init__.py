"""The tokenizers of pretrained models, read from Transformers' files and run inside the graph."""
