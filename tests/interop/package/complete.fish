# complete.fish SHARE LINE: prints what fish offers at the end of the line.
source $argv[1]/fish/vendor_completions.d/spanfire.fish
# Fish also offers words that merely contain the typed letters.
complete --do-complete $argv[2] | string match -- (string split ' ' $argv[2])[-1]'*'
true
