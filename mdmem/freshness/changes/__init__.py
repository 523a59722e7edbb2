"""Changes: the few edits to the code, since a memory was written, that bear on its words.

They are no warning. They are evidence for a reader, who can judge what no rule can prove.

- `tracker`: what the rest of mdmem calls. It caches the short marks that search hits carry.
- `seen`, `copies`, `recent_work`: what a write records of the code that its writer saw.
- `settled`: the lines that a fix was about, in a file that has other edits too.
- `starts`: that code, worked out again for any memory.
- `comparison`: which files differ from it now. `pieces`, `formatting` and `edits` find the edits in a file.
- `topic`, `relevance`: what a memory is about, and how much an edit bears on that.
- `finder` joins these. `excerpts` and `commits` make an edit ready to show.
- `described`: which of the definitions that a memory describes an agent has just edited.
"""
