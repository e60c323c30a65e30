from sitesweep.cli.main import main

main()
