"""What the command line, the web and the API do, and what runs unattended."""
