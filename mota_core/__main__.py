from mota_core.cli import main

main()
