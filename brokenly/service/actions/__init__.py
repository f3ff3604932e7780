"""What users can ask for, alike on the command line, the web and the API."""
