from goldcase.cli.main import main

main()
