from mdmem.cli import main

main(prog_name="mdmem")
