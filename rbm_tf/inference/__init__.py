"""Text in, text out: the module behind the command line, the API and the export."""
