from edgegait.cli.main import main

main()
