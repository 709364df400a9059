// A few of a node's neighbours by one step.
COLLECT { MATCH hop = (<<node>>)<<arrow>>(:<<label>>) RETURN hop LIMIT 3 } AS <<name>>
