// Which network the pushed results are for. It is null until a push has finished.
MATCH (note:HinkitPush) WHERE note.hinkit IS NOT NULL RETURN note.network
