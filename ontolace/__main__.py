from ontolace.cli.main import main

main()
