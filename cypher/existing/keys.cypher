// The properties in a sample, to choose from when one is misspelt.
MATCH <<pattern>>
WITH <<part>> AS part LIMIT 1000
UNWIND keys(part) AS key
RETURN DISTINCT key ORDER BY key
