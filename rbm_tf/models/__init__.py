"""The generator and the evaluator, as Keras layers."""
