UNWIND ['There is no walk to draw.'] AS note
WITH note WHERE false
RETURN note
