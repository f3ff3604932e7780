collect_ignore = ["test_installs.py"]  # it reaches beyond loopback
