from finsig.cli import console_script

console_script()
