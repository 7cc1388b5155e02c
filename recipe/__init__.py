"""How the bundled model is made and measured. docs/model-card.md describes it."""
