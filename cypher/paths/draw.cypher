// Given walks as paths, which Neo4j Browser draws. It is pasted, so it takes no parameters.
UNWIND [
  <<walks>>
] AS walk
<<matches>>
RETURN <<names>>
