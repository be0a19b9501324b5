#compdef pdu dcu
# Completion for zsh. The program itself says what may follow.

local -a lines whole starts
local line word result=1

lines=("${(@f)$(${~${(Q)words[1]}} --complete "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null </dev/null)}")
for line in $lines[2,-1]; do
    word=${line%%$'\t'*}
    line=${${word//\\/\\\\}//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}
    if [[ $word = *[:/] ]]; then starts+=($line); else whole+=($line); fi
done

_describe word whole -- starts -S '' && result=0
if [[ $lines[1] = <-> ]]; then
    compset -p $lines[1]
    _files && result=0
fi
return result
