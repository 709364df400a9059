// A hop that may find a pair of nodes twice: by parallel relationships, or a loop walked both ways.
MATCH (<<start>>)<<arrow>>(<<end>><<label>>)
WITH DISTINCT <<start>>, <<end>>, walks
WITH <<end>>, sum(walks) AS walks
