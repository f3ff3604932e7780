from brokenly.cli.main import main

main()
