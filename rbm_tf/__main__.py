"""`python -m rbm_tf` is `rbm`."""

from rbm_tf.cli.main import main

main()
