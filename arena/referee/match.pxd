cimport cython
from arena.referee.bot_process cimport BotProcess

@cython.locals(bot=BotProcess, seat=int, turn=bytes, line=bytes)
cdef _play(session, dict bots, limits, journal)
