# complete.zsh SHARE LINE: prints what zsh offers at the end of the line.
# Completion needs a terminal. In it, Tab inserts every match, and Return prints the line.
zmodload zsh/zpty
cat >$HOME/setup.zsh <<END
fpath=(${(q)1}/zsh/site-functions \$fpath)
autoload compinit && compinit -u
zle -C insert-all complete-word _generic
zstyle ':completion:insert-all:*' completer _all_matches _complete
zstyle ':completion:insert-all:*' insert true
finish() { print -r -- \$BUFFER >\$HOME/line; BUFFER=exit; zle accept-line }
zle -N finish
bindkey '^I' insert-all '^B' finish
print set''-up
END
zpty shell zsh -fi
zpty -w shell 'source $HOME/setup.zsh'
zpty -r shell output '*set-up*'
zpty -wn shell "$2"$'\t\C-b'
zpty -r shell >/dev/null
typed=(${=2})
line=(${=$(<$HOME/line)})
[[ $line == $typed ]] || print -rl -- $line[$#typed,-1]
