from mdlzip.cli import main

main()
